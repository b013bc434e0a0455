"""The released commits, and running their own code on this environment's libraries."""

import io
import os
import subprocess
import tarfile
import tempfile
import tomllib
from pathlib import Path

from filelock import FileLock

from tests.cluster.compose import DOWNLOADS, ROOT

RELEASES = {
    "0.1.0": "ba121ce",
}


def checkout(release):
    """The release's files, or None without git's history. They are kept, along with what numba compiles."""
    folder = DOWNLOADS / "releases" / RELEASES[release]
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            packed = subprocess.run(f"git archive {folder.name}", shell=True, cwd=ROOT, capture_output=True)
            if packed.returncode:
                return None
            with tarfile.open(fileobj=io.BytesIO(packed.stdout)) as archive:
                archive.extractall(unpacked := tempfile.mkdtemp(dir=folder.parent))
            Path(unpacked).rename(folder)
    return folder


def python_path(released, *others):
    """Puts the release's packages before the installed ones, in a process and in all that it starts."""
    project = tomllib.loads((released / "pyproject.toml").read_text("utf-8"))
    packages = project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    return os.pathsep.join(map(str, [*((released / package).parent for package in packages), *others]))
