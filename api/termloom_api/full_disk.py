"""On a full disk, the requests that free room get the reserve, and other changes are refused."""

import math

from flask import request

from termloom_api.context import backends
from termloom_shared.backends import Backends
from termloom_shared.errors import Unavailable
from termloom_shared.settings import MIB
from termloom_shared.storage.reserve import lacking_bytes

_FREEING_ROUTES = ("/cancel", "/deletions")


def guard_full_disk() -> None:
    reserve = backends().reserve
    if reserve is None or request.url_rule is None or request.method in ("GET", "HEAD", "OPTIONS"):
        return
    if request.method == "DELETE" or request.url_rule.rule.endswith(_FREEING_ROUTES):
        reserve.draw()
    elif lacking := reserve.lacking_bytes():
        raise Unavailable("storage_unavailable", _describe("The server's disk", lacking), retry_after=1)


def describe_full_disk(parts: Backends, with_path: bool = False) -> str | None:
    """Of the disks that this process writes to."""
    folders = filter(None, (parts.store.folder, parts.cache.folder))
    disks = [(parts.reserve.folder, parts.reserve.lacking_bytes())] if parts.reserve else []
    for folder, lacking in disks + [(folder, lacking_bytes(folder)) for folder in folders]:
        if lacking:
            return _describe(f"The disk of {folder}" if with_path else "The server's disk", lacking)
    return None


def _describe(disk: str, lacking: int) -> str:
    return (
        f"{disk} is full. Free {math.ceil(lacking / MIB)} MiB or more, for example by deleting a corpus. "
        "Reading, deleting and cancelling still work."
    )
