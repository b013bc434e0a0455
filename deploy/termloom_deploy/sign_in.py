"""The link that signs the local user in to the workbench."""

import html
import os
from urllib.parse import quote

from termloom_deploy.data_folder import DataFolder


def sign_in_link(url: str, folder: DataFolder, on_terminal: bool) -> str:
    """Only a terminal gets to see the key, and only the key that the data folder holds anyway."""
    if os.environ.get("TERMLOOM_API_KEY"):
        return f"{url}/ (sign in with the key in TERMLOOM_API_KEY)"
    link = f"{url}/#key={quote(folder.api_key(), safe='')}"  # Browsers send no fragment to a server.
    if on_terminal:
        return link
    # Others may read a log, so it names a private file that forwards to the link.
    page = folder.path / "sign-in.html"
    page.touch(mode=0o600)
    page.write_text(f'<!doctype html><meta http-equiv="refresh" content="0; url={html.escape(link)}">\n')
    return page.as_uri()
