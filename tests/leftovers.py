"""Looks for what should have left the disk."""

import os
from contextlib import suppress
from pathlib import Path

import psutil


def files_holding(folder, marker):
    found = []
    # Unlike rglob, the walk passes over a folder that vanishes.
    for path in (Path(parent, name) for parent, _, names in os.walk(folder) for name in names):
        with suppress(FileNotFoundError):
            if marker.encode() in path.read_bytes():
                found.append(path)
    return found


def deleted_but_mapped(folder):
    """Among the processes that this one has started."""
    found = set()
    for process in psutil.Process().children(recursive=True):
        with suppress(OSError):
            lines = Path(f"/proc/{process.pid}/maps").read_text().splitlines()
            found |= {
                line.split(maxsplit=5)[5] for line in lines if str(folder) in line and "(deleted)" in line
            }
    return found
