"""Reads a corpus archive, which anyone may have made."""

from termloom_shared.errors import InvalidInput


def invalid(cause: str) -> InvalidInput:
    return InvalidInput(
        "invalid_archive",
        f"The file is not a whole Termloom archive: {cause.rstrip('.')}. "
        "Make one with `termloom archive export`.",
    )
