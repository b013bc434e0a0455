"""Starts the Chromium on PATH."""

import shutil
from contextlib import closing, contextmanager

from playwright.sync_api import sync_playwright

_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def find_chromium():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@contextmanager
def chromium(path):
    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=path, args=_QUIET)) as browser,
    ):
        yield browser
