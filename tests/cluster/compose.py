"""Reads docker-compose.yml with docker-compose itself, and installs the programs that its images hold."""

import json
import os
import secrets
import subprocess
import sys
from functools import cache
from pathlib import Path

import platformdirs

from termloom_shared.conda import install_program

ROOT = Path(__file__).parents[2]
SECRETS = ("TERMLOOM_API_KEY", "POSTGRES_PASSWORD", "VALKEY_PASSWORD", "S3_PASSWORD")
DOWNLOADS = platformdirs.user_cache_path("termloom")
IS_ROOT = os.geteuid() == 0

_PACKAGES = {"postgres": "postgresql", "valkey/valkey": "valkey-server", "chrislusf/seaweedfs": "seaweedfs"}


def new_secrets():
    return {name: secrets.token_hex(24) for name in SECRETS}


def compose_config(variables):
    """The finished `docker-compose config`. A developer's own .env and termloom.env play no part."""
    program = _bin("docker-compose") / "docker-compose"
    command = [program, "--env-file", os.devnull, "config", "--no-env-resolution", "--format", "json"]
    return subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)


def read_services(variables):
    finished = compose_config(variables)
    assert finished.returncode == 0, finished.stderr
    return json.loads(finished.stdout)["services"]


def programs_of(service):
    """The folder that stands in for the service's image."""
    if "image" not in service:
        return Path(sys.executable).parent
    return _bin(_PACKAGES[service["image"].partition(":")[0]])


@cache
def _bin(package):
    # PostgreSQL does not run as root, and other users cannot read root's home.
    folder = Path("/var/cache/termloom-tests") if IS_ROOT and package == "postgresql" else DOWNLOADS
    return install_program(package, folder) / "bin"
