"""Starts a one-machine server, as seen from the command that wants one.

The supervisor leads a process group of its own and reads a pipe from here. Whichever of the two dies,
even by kill -9, the other stops everything.
"""

import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing import connection
from types import TracebackType

from filelock import FileLock

from termloom_deploy.data_folder import DataFolder

_STOP_SECONDS = 20


class LaunchError(Exception):
    pass


class LocalServer:
    """A context manager that is entered once jobs can run."""

    def __init__(
        self, folder: DataFolder, host: str, port: int, say: Callable[[str], None], on_demand: bool = False
    ) -> None:
        """A server started `on_demand` outlives its starter while other commands use it."""
        self.folder, self.url = folder, ""
        self._arguments = [str(folder.path), host, str(port), str(int(on_demand))]
        self._say = say
        # A line for every request would bury what a person at a terminal needs to see.
        self._logs_to_file = on_demand or sys.stderr.isatty()

    def __enter__(self) -> "LocalServer":
        with self.folder.log_file.open("a") as log:
            self._process = subprocess.Popen(
                # -P: files in the user's working folder must not be mistaken for our modules.
                [sys.executable, "-P", "-m", "termloom_deploy.supervisor", *self._arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log if self._logs_to_file else None,
                start_new_session=True,
            )
        try:
            self.url = self._listen_until("ready")
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.stop()

    @contextmanager
    def stopped_by_signals(self) -> Iterator[None]:
        """A signal goes straight down the supervisor's pipe.

        Python's handler alone can be lost: inside a finalizer, or just before a read begins.
        """
        assert self._process.stdin
        os.set_blocking(self._process.stdin.fileno(), False)
        earlier = signal.set_wakeup_fd(self._process.stdin.fileno())
        try:
            yield
        finally:
            signal.set_wakeup_fd(earlier)

    def wait(self) -> None:
        """Returns only by raising, when the server has failed."""
        self._listen_until("never")

    def stop(self) -> None:
        assert self._process.stdin and self._process.stdout
        self._process.stdin.close()
        lingering = False
        try:  # Not with select(), which fails in a program that has over 1,024 files open.
            if connection.wait([self._process.stdout.fileno()], _STOP_SECONDS):
                lingering = b"lingering" in self._process.stdout.readline()
        finally:
            self._process.stdout.close()
            if not lingering:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(self._process.pid, signal.SIGKILL)
                self._process.wait()

    def _listen_until(self, awaited: str) -> str:
        for line in self._process.stdout or ():
            event, text = json.loads(line)
            if event == awaited:
                return text
            if event == "failed":
                raise LaunchError(text)
            self._say(text)
        where = f"in {self.folder.log_file}" if self._logs_to_file else "above"
        raise LaunchError(f"The server stopped unexpectedly. Its log is {where}.")


@contextmanager
def local_url(folder: DataFolder, say: Callable[[str], None]) -> Iterator[str]:
    """The address of the folder's server, which is started for the length of the block if none is running."""
    with ExitStack() as server, folder.join():
        with FileLock(folder.path / "start.lock"):
            url = (
                _running_url(folder)
                or server.enter_context(LocalServer(folder, "127.0.0.1", 0, say, True)).url
            )
        yield url


def _running_url(folder: DataFolder) -> str | None:
    while folder.is_served():
        with suppress(FileNotFoundError):
            if url := folder.url_file.read_text():
                return url
        time.sleep(0.1)  # It is starting or stopping.
    return None
