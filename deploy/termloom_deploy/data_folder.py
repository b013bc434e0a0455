"""The folder in which a one-machine server keeps everything."""

import fcntl
import os
import secrets
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO
from urllib.parse import quote

import platformdirs
from filelock import FileLock, Timeout

_LOG_BYTES = 20 * 2**20


@dataclass(frozen=True)
class DataFolder:
    path: Path

    @staticmethod
    def at(path: Path | None) -> "DataFolder":
        chosen = path or os.environ.get("TERMLOOM_DATA") or platformdirs.user_data_path("termloom")
        folder = Path(chosen).expanduser().resolve()
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return DataFolder(folder)

    @property
    def log_file(self) -> Path:
        return self.path / "server.log"

    @property
    def database_file(self) -> Path:
        return self.path / "records.db"

    @property
    def url_file(self) -> Path:
        """Present while the server is ready."""
        return self.path / "url"

    def rotate_log(self) -> None:
        """By copying, since several processes have it open."""
        with suppress(OSError):
            if self.log_file.stat().st_size > _LOG_BYTES:
                shutil.copyfile(self.log_file, f"{self.log_file}.1")
                os.truncate(self.log_file, 0)

    def server_lock(self, timeout: float) -> FileLock:
        return FileLock(self.path / "server.lock", timeout=timeout)

    def is_served(self) -> bool:
        try:
            with self.server_lock(0):
                return False
        except Timeout:
            return True

    def join(self) -> IO[str]:
        """While the file stays open, a server that some command started for itself keeps running."""
        file = (self.path / "users.lock").open("a")
        fcntl.flock(file, fcntl.LOCK_SH)
        return file

    def shut_out_users(self) -> bool:
        """False if a command has joined. Otherwise none can until this process has ended."""
        descriptor = os.open(self.path / "users.lock", os.O_CREAT | os.O_WRONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(descriptor)
            return False
        return True

    def api_key(self) -> str:
        if given := os.environ.get("TERMLOOM_API_KEY"):
            return given
        file = self.path / "api-key"
        with FileLock(self.path / "api-key.lock"):
            if not file.exists():
                file.touch(mode=0o600)
            if not file.read_text().strip():
                file.write_text(f"tl_{secrets.token_urlsafe(32)}\n")
            return file.read_text().strip()

    def environment(self, redis_socket: Path) -> dict[str, str]:
        """For the API and the workers. Settings that the user has given win."""
        defaults = {
            "TERMLOOM_DATABASE_URL": f"sqlite:///{quote(str(self.database_file))}",
            "TERMLOOM_STORE_URL": (self.path / "store").as_uri(),
            "TERMLOOM_CACHE_DIR": str(self.path / "cache"),
            "TERMLOOM_REDIS_URL": f"unix://{redis_socket}",
        }
        given = {name: value for name, value in os.environ.items() if value or name not in defaults}
        return {**defaults, **given, "TERMLOOM_API_KEY": self.api_key()}
