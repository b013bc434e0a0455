"""The services of docker-compose.yml as processes on loopback.

Commands, settings, health checks and the order of starting are the file's. Only addresses, ports and the
volumes' paths are replaced, and each replica has volumes of its own.
"""

import os
import random
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from graphlib import TopologicalSorter
from pathlib import Path
from urllib.parse import urlsplit

import psutil

from termloom_shared.backends import Backends
from termloom_shared.settings import Settings
from tests.cluster.compose import DOWNLOADS, IS_ROOT, new_secrets, programs_of, read_services
from tests.cluster.links import Link

_PORTS = ("5432", "6379", "8080", "8333", "8642", "8888", "9333")
_ADDRESS_SETTINGS = {
    "postgres": "TERMLOOM_DATABASE_URL",
    "valkey": "TERMLOOM_REDIS_URL",
    "s3": "AWS_ENDPOINT",
}
_GRPC_OFFSET = 10_000  # SeaweedFS takes a second port beside each of its own.
_START_SECONDS = 180
_NOBODY = 65534


class Container:
    """One replica of a service."""

    def __init__(self, name, service, folder, addresses, settings):
        self.name, self.log, self._addresses = name, folder / f"{name}.log", addresses
        self.volume = folder / name
        self._service, self._process, self._log_start = service, None, 0
        self._user = _NOBODY if IS_ROOT and name == "postgres" else None
        self._paths = {"/tmp": str(self.volume)}
        for volume in service.get("volumes", ()):
            self._paths[volume["target"]] = str(DOWNLOADS if volume["source"] == "downloads" else self.volume)
        inherited = {
            key: value for key, value in os.environ.items() if not key.startswith(("TERMLOOM_", "AWS_"))
        }
        self.environment = {
            **({} if "image" in service else inherited),
            "PATH": f"{programs_of(service)}{os.pathsep}{os.environ['PATH']}",
            **{key: self._local(value) for key, value in service["environment"].items()},
            **({} if "image" in service else settings),
        }
        self.command = [self._local(word) for word in service["command"]]
        self.links = {}
        self.volume.mkdir()

    def connect_through_links(self):
        """Before it starts. `links` then has one for each service that it uses."""
        for service, setting in _ADDRESS_SETTINGS.items():
            address = self.environment[setting]
            port = urlsplit(address).port
            link = self.links[service] = Link(port)
            self.environment[setting] = address.replace(f"127.0.0.1:{port}", f"127.0.0.1:{link.port}")

    def start(self):
        (self.volume / "alive").unlink(missing_ok=True)  # A container starts with an empty /tmp.
        entrypoint = {"postgres": self._enter_postgres, "s3": self._enter_seaweedfs}.get(self.name, list)
        command = entrypoint() or self.command
        with self.log.open("a") as log:
            self._log_start = log.tell()
            self._process = self._popen(command, stdout=log, stderr=log, start_new_session=True)

    def log_since_start(self):
        with self.log.open("rb") as log:
            log.seek(self._log_start)
            return log.read()

    def await_healthy(self):
        """A service without a health check has to exit with 0."""
        if "healthcheck" not in self._service:
            assert self._process.wait(_START_SECONDS) == 0, self.log.read_text()
            return
        check = [self._local(word) for word in self._service["healthcheck"]["test"][1:]]
        deadline = time.monotonic() + _START_SECONDS
        while self._popen(check, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).wait():
            assert self.is_running and time.monotonic() < deadline, self.log.read_text()[-3000:]
            time.sleep(0.5)

    @property
    def is_running(self):
        return self._process is not None and self._process.poll() is None

    @property
    def pid(self):
        return self._process.pid

    def processes(self):
        """The main one first."""
        if not self.is_running:
            return []
        with suppress(psutil.NoSuchProcess):
            main = psutil.Process(self.pid)
            return [main, *main.children(recursive=True)]
        return []

    def send(self, number):
        """To all of its processes."""
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                process.send_signal(number)

    def kill(self):
        self.send(signal.SIGSTOP)  # Or one might start another in between.
        self.send(signal.SIGKILL)
        if self._process:
            self._process.wait()

    def terminate(self, timeout=30):
        """As Docker stops a container: only its main process is told. Gives the exit status."""
        self._process.terminate()
        return self._process.wait(timeout)

    def _local(self, text):
        for target, path in self._paths.items():
            if (text := re.sub(rf"(?<![\w/.-]){target}\b", path, text)).count(path):
                return text
        text = re.sub(r"(?<=[@/])(postgres|valkey|s3)(?=:\d)|0\.0\.0\.0", "127.0.0.1", text)
        return re.sub(rf"\b({'|'.join(_PORTS)})\b", lambda port: self._addresses[port[0]], text)

    def _popen(self, command, **options):
        return subprocess.Popen(
            command,
            env=self.environment,
            cwd=self.volume,
            user=self._user,
            stdin=subprocess.DEVNULL,
            **options,
        )

    def _enter_postgres(self):
        """What the image's entry point does. The user's database is the template's copy, as there."""
        data, user = self.volume / "data", self.environment["POSTGRES_USER"]
        if not data.exists():
            (self.volume / "password").write_text(self.environment["POSTGRES_PASSWORD"])
            (self.volume / "create.sql").write_text(f"CREATE DATABASE {user}\n")
            os.chown(self.volume, self._user or -1, -1)
            options = self.environment["POSTGRES_INITDB_ARGS"]
            script = f"initdb --no-sync -D data -U {user} --pwfile=password {options}"
            script += " && postgres --single -F -D data postgres < create.sql"
            assert (
                self._popen(["sh", "-c", script], stdout=subprocess.DEVNULL, stderr=subprocess.STDOUT).wait()
                == 0
            )
        return [*self.command, "-D", data, "-c", "unix_socket_directories="]

    def _enter_seaweedfs(self):
        sockets = [f"-{part}.localSocket={self.volume / part}.sock" for part in ("filer", "s3")]
        return ["weed", *self.command, *sockets]


class Cluster:
    """A context manager. By default it has every service, and two batch workers of one slot each."""

    def __init__(self, settings=None, replicas=None, only=None):
        self.folder = Path(tempfile.mkdtemp(prefix="termloom-cluster-"))
        self.folder.chmod(0o711)
        self._secrets = new_secrets()
        self._services = {
            name: service
            for name, service in read_services(self._secrets).items()
            if name in (only or [name])
        }
        addresses = dict(zip(_PORTS, map(str, _free_ports(len(_PORTS))), strict=True))
        settings = {"TERMLOOM_BATCH_SLOTS": "1", "TERMLOOM_INTERACTIVE_SLOTS": "1", **(settings or {})}
        self._replicas = {
            name: [
                Container(
                    name if count == 1 else f"{name}-{number + 1}", service, self.folder, addresses, settings
                )
                for number in range(count)
            ]
            for name, service in self._services.items()
            for count in [(replicas or {"batch": 2}).get(name, 1)]
        }
        self.containers = {each.name: each for group in self._replicas.values() for each in group}
        self.url, self.key = f"http://127.0.0.1:{addresses['8642']}", self._secrets["TERMLOOM_API_KEY"]
        password = self._secrets["POSTGRES_PASSWORD"]
        self.database_url = f"postgresql://termloom:{password}@127.0.0.1:{addresses['5432']}/termloom"

    def __getitem__(self, name):
        return self.containers[name]

    def backends(self):
        """Connections as a worker has them. The store's credentials have to go through the environment."""
        given = self["migrate"].environment
        os.environ.update({key: value for key, value in given.items() if key.startswith("AWS_")})
        urls = {
            name: given[f"TERMLOOM_{name.upper()}"] for name in ("database_url", "redis_url", "store_url")
        }
        return Backends(Settings(**urls, cache_dir=self.folder / "own-cache"))

    def __enter__(self):
        needs = {name: service.get("depends_on", {}) for name, service in self._services.items()}
        started = {}

        def start(name):
            for needed in needs[name]:
                started[needed].result()
            for container in self._replicas[name]:
                container.start()
            for container in self._replicas[name]:
                container.await_healthy()

        try:
            with ThreadPoolExecutor(len(needs)) as pool:
                for name in TopologicalSorter(needs).static_order():
                    started[name] = pool.submit(start, name)
            for outcome in started.values():
                outcome.result()
        except BaseException:
            self.__exit__(*sys.exc_info())
            raise
        return self

    def __exit__(self, kind, *_):
        """The logs are kept in TERMLOOM_TEST_LOGS, and after an error in any case."""
        for container in self.containers.values():
            container.kill()
            for link in container.links.values():
                link.close()
        if kept := os.environ.get("TERMLOOM_TEST_LOGS") or (kind and f"{self.folder}-logs"):
            print(f"The cluster's logs are in {kept}", file=sys.stderr)
            Path(kept).mkdir(parents=True, exist_ok=True)
            for log in self.folder.glob("*.log"):
                shutil.copy(log, kept)
        shutil.rmtree(self.folder, ignore_errors=True)


def _free_ports(count):
    """Below the range that outgoing connections draw from, so that a restarted service finds its own free."""
    for port in random.sample(range(12_000, 22_000), 1000):
        with suppress(OSError):
            for candidate in (port, port + _GRPC_OFFSET):
                socket.create_server(("127.0.0.1", candidate)).close()
            yield port
            if not (count := count - 1):
                return
