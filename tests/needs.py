"""For tests with the marker `extras`."""

import os
from importlib.util import find_spec
from pathlib import Path

import pytest


def need(present, what):
    """Gives `present` back. What is missing fails a test in CI, and skips it elsewhere."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            f"This test needs {what}; .ci/run installs it."
        )
    return present


def need_encoder():
    need(find_spec("onnxruntime"), "the extra `encoder`")


def need_bench_data():
    """The folder of third-party data. CI cannot install it, so its absence skips a test there too."""
    if not (folder := os.environ.get("TERMLOOM_BENCH_DATA")):
        pytest.skip("This test reads third-party data from TERMLOOM_BENCH_DATA.")
    return Path(folder)
