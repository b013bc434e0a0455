"""Runs a command against a cluster on loopback: `python -m tests.cluster pytest tests/api`."""

import os
import signal
import subprocess
import sys

from tests.cluster.loopback import Cluster

signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
with Cluster() as cluster:
    settings = {"TERMLOOM_TEST_URL": cluster.url, "TERMLOOM_TEST_KEY": cluster.key}
    if status := subprocess.run(sys.argv[1:], env={**os.environ, **settings}).returncode:
        sys.exit(status)  # From within, so that the cluster keeps its logs.
