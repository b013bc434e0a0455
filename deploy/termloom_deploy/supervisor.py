"""Runs the queue server, the API and the workers, restarts those that die, and stops them all at the end."""

import http.client
import json
import os
import select
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
import traceback
from contextlib import closing, suppress
from pathlib import Path

from filelock import Timeout

from termloom_deploy.data_folder import DataFolder
from termloom_deploy.launcher import LaunchError
from termloom_shared.storage.reserve import Reserve

_START_SECONDS = 300
_DRAIN_SECONDS = 12
# A command waits so long for its deletions to leave the disk, and its server then goes on alone.
_CLEANUP_SECONDS, _LONE_CLEANUP_SECONDS = 10, 600
_EARLY_DEATH_SECONDS, _EARLY_DEATHS = 10, 5
_CLEANING = """
    SELECT 1 FROM jobs WHERE finished_at IS NULL AND (
        kind IN ('deletion', 'cleanup')
        OR kind = 'refresh' AND corpus_id IN (SELECT corpus_id FROM tombstones)
    )
"""
_PYTHON = (sys.executable, "-P", "-m")


class Child:
    def __init__(
        self, name: str, command: list[str], environment: dict[str, str], files: tuple[int, ...] = ()
    ) -> None:
        self._name, self._command, self._environment, self._files = name, command, environment, files
        self._early_deaths = 0
        self._start()

    def _start(self) -> None:
        self._started_at = time.monotonic()
        self.process = subprocess.Popen(
            self._command,
            env=self._environment,
            stdin=subprocess.DEVNULL,
            stdout=sys.stderr,
            pass_fds=self._files,
        )

    def revive(self) -> None:
        if self.process.poll() is None:
            return
        early = time.monotonic() - self._started_at < _EARLY_DEATH_SECONDS
        self._early_deaths = self._early_deaths + 1 if early else 0
        if self._early_deaths >= _EARLY_DEATHS:
            raise LaunchError(
                f"The {self._name} keeps exiting with status {self.process.returncode}. See the log."
            )
        self._start()


def tell(event: str, text: str) -> None:
    with suppress(BrokenPipeError):
        os.write(sys.stdout.fileno(), f"{json.dumps([event, text])}\n".encode())


def supervise(folder: DataFolder, host: str, port: int, on_demand: bool) -> None:
    with (
        # A server that has withdrawn its address is draining, and gone soon.
        folder.server_lock(1 if folder.url_file.exists() else _DRAIN_SECONDS + 3),
        _listen(host, port) as listener,
        tempfile.TemporaryDirectory(prefix="termloom-") as private,
    ):
        folder.url_file.unlink(missing_ok=True)
        Reserve(folder.path).draw()  # A full disk is freed through a server that runs.
        redis_socket = Path(private) / "queue.sock"
        environment = folder.environment(redis_socket)
        children: list[Child] = []
        try:
            if str(redis_socket) in environment["TERMLOOM_REDIS_URL"]:
                children.append(Child("queue server", _queue_command(redis_socket), environment))
            _run_step("prepare", environment)
            api = [*_PYTHON, "termloom_api", "--bind", f"fd://{listener.fileno()}"]
            children.append(Child("API", api, environment, (listener.fileno(),)))
            for queue in ("interactive", "batch"):
                children.append(Child(f"{queue} worker", [*_PYTHON, "termloom_worker", queue], environment))
            _watch(folder, children, listener)
            if on_demand and folder.url_file.exists():
                _linger(folder, children)
        finally:
            folder.url_file.unlink(missing_ok=True)
            _stop(children)


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise LaunchError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another with --port."
        ) from error


def _queue_command(redis_socket: Path) -> list[str]:
    program = (
        shutil.which("valkey-server") or shutil.which("redis-server") or _run_step("valkey", dict(os.environ))
    )
    private = ["--port", "0", "--unixsocket", str(redis_socket), "--unixsocketperm", "600"]
    volatile = ["--save", "", "--maxmemory", "256mb", "--maxmemory-policy", "volatile-lru"]
    return [program, *private, *volatile, "--dir", str(redis_socket.parent), "--logfile", os.devnull]


def _run_step(step: str, environment: dict[str, str]) -> str:
    """In a process of its own, so that this one stays small."""
    answer = ""
    with subprocess.Popen(
        [*_PYTHON, "termloom_deploy.steps", step],
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
    ) as process:
        for event, answer in map(json.loads, process.stdout or ()):
            if event == "note":
                tell(event, answer)
    if process.returncode:
        raise LaunchError(answer or f"The server could not start ({step}). See the log.")
    return answer


def _watch(folder: DataFolder, children: list[Child], listener: socket.socket) -> None:
    """Returns when the launcher has written to its pipe, closed it or died."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    ready, deadline = False, time.monotonic() + _START_SECONDS
    while not select.select([sys.stdin], [], [], 0.5 if ready else 0.05)[0]:
        for child in children:
            child.revive()
        folder.rotate_log()
        if not ready and (ready := _is_healthy(host, port)):
            url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
            folder.url_file.write_text(url)
            tell("ready", url)
        if not ready and time.monotonic() > deadline:
            raise LaunchError(f"The server was not ready after {_START_SECONDS} s. See the log.")


def _linger(folder: DataFolder, children: list[Child]) -> None:
    started = time.monotonic()
    while True:
        waited = time.monotonic() - started
        is_cleaning = waited < _LONE_CLEANUP_SECONDS and _is_cleaning(folder)
        if not is_cleaning and folder.shut_out_users():
            return
        if not is_cleaning or waited > _CLEANUP_SECONDS:
            tell("lingering", "")
        time.sleep(0.1)
        for child in children:
            child.revive()


def _is_cleaning(folder: DataFolder) -> bool:
    address = f"{folder.database_file.as_uri()}?mode=ro"
    with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as connection:
        return connection.execute(_CLEANING).fetchone() is not None
    return False


def _is_healthy(host: str, port: int) -> bool:
    with (
        suppress(OSError, http.client.HTTPException),
        closing(http.client.HTTPConnection(host, port, 1)) as connection,
    ):
        connection.request("GET", "/v1/health")
        response = connection.getresponse()
        return response.status == 200 or b'"disk_full"' in response.read()
    return False


def _stop(children: list[Child]) -> None:
    """The queue server goes last, with the process group: the others need it to hand their jobs back."""
    ours = [child.process for child in children if child.process.args[0] == sys.executable]  # type: ignore[index]
    for process in ours:
        process.terminate()
    deadline = time.monotonic() + _DRAIN_SECONDS
    for process in ours:
        with suppress(subprocess.TimeoutExpired):
            process.wait(max(0, deadline - time.monotonic()))


def main() -> None:
    path, host, port, on_demand = sys.argv[1:]
    os.umask(0o077)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        supervise(DataFolder(Path(path)), host, int(port), on_demand == "1")
    except Timeout:
        tell("failed", f"Another server is using {path}. Stop it, or choose another folder with --data.")
    except LaunchError as error:
        tell("failed", str(error))
    except Exception:
        traceback.print_exc()
    finally:
        os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    main()
