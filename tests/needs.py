import os

import pytest


def need(present, what):
    """Gives `present` back. What is missing fails a test in CI, and skips it elsewhere."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            f"This test needs {what}; .ci/run installs it."
        )
    return present
