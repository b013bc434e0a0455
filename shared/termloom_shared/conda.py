"""Programs and data packages from conda-forge. Any number of processes may ask for the same one at once."""

import asyncio
import shutil
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any

from filelock import FileLock

from termloom_shared.errors import Unavailable

CHANNEL = "conda-forge"

# Written last, so a folder without it is the rest of an interrupted attempt.
_COMPLETE = ".complete"


def fetch_package(name: str, cache: Path, version: str | None = None) -> Path:
    """The unpacked noarch package, without its dependencies.

    `version` may be partial, such as "3.8". The newest match is fetched once and then kept.
    """
    folder = cache / "packages" / f"{name}-{version or 'latest'}"
    return _once(
        name, folder, lambda: _unpack_newest(f"{name}={version}" if version else name, folder, cache)
    )


def install_program(package: str, cache: Path) -> Path:
    """A prefix that holds the package and its dependencies, with programs under bin/."""
    prefix = cache / "programs" / package
    return _once(package, prefix, lambda: _install(package, prefix, cache))


def _once(name: str, folder: Path, fill: Callable[[], Coroutine[Any, Any, None]]) -> Path:
    """Fills the folder in place, because installed programs have their prefix written into them."""
    if (folder / _COMPLETE).exists():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not (folder / _COMPLETE).exists():
                shutil.rmtree(folder, ignore_errors=True)
                asyncio.run(fill())
                (folder / _COMPLETE).touch()
    except Exception as error:  # rattler's errors share no base class.
        cause = next(iter(str(error).splitlines()), type(error).__name__).rstrip(".")
        raise Unavailable("download_failed", f"Could not get {name} from {CHANNEL}: {cause}.") from error
    return folder


async def _unpack_newest(spec: str, folder: Path, cache: Path) -> None:
    from rattler import Client, Gateway
    from rattler.package_streaming import download_and_extract

    found = await Gateway(cache / "index").query([CHANNEL], ["noarch"], [spec], recursive=False)
    records = [record for source in found for record in source]
    if not records:
        raise LookupError(f"the channel offers nothing that matches {spec}")
    newest = max(records, key=lambda record: (record.version, record.build_number))
    await download_and_extract(Client(), newest.url, folder, newest.sha256)


async def _install(package: str, prefix: Path, cache: Path) -> None:
    from rattler import Gateway, VirtualPackage, install, solve

    gateway = Gateway(cache / "index")
    records = await solve([CHANNEL], [package], gateway=gateway, virtual_packages=VirtualPackage.detect())
    await install(records, prefix, cache_dir=cache / "archives", show_progress=False)
