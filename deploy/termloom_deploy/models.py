"""Installs analyzers' models ahead of their first use."""

from collections.abc import Callable
from pathlib import Path

from termloom_services.analysis.choice import candidates
from termloom_shared.errors import DomainError
from termloom_shared.settings import downloads_folder
from termloom_worker.analyzer_models import is_at_hand, local_model


class InstallError(Exception):
    pass


def install_model(
    language: str, analyzer: str | None, downloads: Path | None, note: Callable[[str], None]
) -> str:
    """Installs what a new corpus in the language would use, and says what that is."""
    downloads = downloads or downloads_folder()
    try:
        pin = candidates(language, analyzer)[0]
        if not pin.package:
            return f"{pin.language}: the analyzer {pin.name} needs no model."
        if not is_at_hand(pin, downloads):
            note(f"Installing {pin.model} into {downloads}...")
        return f"{pin.language}: {pin.model} {pin.version} is in {local_model(pin, downloads)}"
    except DomainError as error:
        raise InstallError(error.detail) from error
