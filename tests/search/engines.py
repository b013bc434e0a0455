"""Real search engines from conda-forge, on loopback."""

import os
import random
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from termloom_shared.conda import fetch_package, install_program
from tests.cluster.compose import DOWNLOADS, IS_ROOT

# Neither runs as root, and other users cannot read root's home.
_CACHE = Path("/var/cache/termloom-tests") if IS_ROOT else DOWNLOADS
_USER = 65534 if IS_ROOT else None
_PORTS = range(9210, 9290)
_JAVA = "-Xms512m -Xmx512m -XX:+UseSerialGC -XX:TieredStopAtLevel=1"
_START_SECONDS = 240


def install():
    """The prefix of OpenSearch and its Java, and Solr's home."""
    prefix = install_program("opensearch", _CACHE)
    return prefix, fetch_package("apache-solr", _CACHE, "10") / "libexec/apache-solr"


@contextmanager
def opensearch():
    """A client, and the folder that a `synonyms_path` starts from."""
    prefix = install()[0]
    home = prefix / "libexec/opensearch"
    with _scratch() as folder:
        port = _free_port()
        config = shutil.copytree(home / "config", folder / "config")
        options = [
            *_JAVA.split(),
            f"-Djava.io.tmpdir={folder}",
            f"-javaagent:{home}/agent/opensearch-agent.jar",
        ]
        (config / "jvm.options").write_text("\n".join(options))
        settings = {
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "http.port": port,
            "transport.port": 0,
            "path.data": folder / "data",
            "path.logs": folder / "logs",
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        (config / "opensearch.yml").write_text(
            "".join(f"{key}: {value}\n" for key, value in settings.items())
        )
        environment = {"OPENSEARCH_PATH_CONF": config, "OPENSEARCH_TMPDIR": folder}
        (home / "plugins").mkdir(exist_ok=True)  # A package cannot hold an empty folder.
        with _serving([home / "bin/opensearch"], environment, folder, port, "/_cluster/health") as client:
            yield client, config


@contextmanager
def solr():
    """A client, and the folder of the cores."""
    home = install()[1]
    with _scratch() as folder:
        port = _free_port()
        environment = {
            "SOLR_JETTY_HOST": "127.0.0.1",
            "SOLR_HOME": folder,
            "SOLR_LOGS_DIR": folder / "logs",
            "SOLR_PID_DIR": folder,
            "SOLR_SECURITY_MANAGER_ENABLED": "false",  # Java 24 has dropped it.
            "SOLR_ULIMIT_CHECKS": "false",
            "SOLR_OPTS": "-DSTOP.PORT=-1",
            "GC_TUNE": _JAVA,
        }
        command = [home / "bin/solr", "start", "--foreground", "--user-managed", "--port", port]
        with _serving(command, environment, folder, port, "/solr/admin/cores") as client:
            yield client, folder


@contextmanager
def _scratch():
    with tempfile.TemporaryDirectory(prefix="termloom-search-") as folder:
        yield Path(folder)


def _free_port():
    """Not in order, since another engine may be about to take the first."""
    for port in random.sample(_PORTS, len(_PORTS)):
        with suppress(OSError):
            socket.create_server(("127.0.0.1", port)).close()
            return port
    raise OSError(f"No port in {_PORTS} is free.")


@contextmanager
def _serving(command, environment, folder, port, health):
    for path in (folder, *folder.rglob("*")):
        os.chown(path, _USER or -1, -1)
    environment = {"PATH": os.defpath, "JAVA_HOME": install()[0] / "lib/jvm", **environment}
    log = folder / "output.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            list(map(str, command)),
            env={key: str(value) for key, value in environment.items()},
            cwd=folder,
            user=_USER,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120, trust_env=False) as client:
            deadline = time.monotonic() + _START_SECONDS
            while not _answers(client, health):
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()[-3000:]
                time.sleep(0.3)
            yield client
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _answers(client, path):
    try:
        return client.get(path).is_success
    except httpx.TransportError:
        return False
