import os

from termloom.administration import Keys, Webhooks, Workspaces
from termloom.corpora import Corpora
from termloom.jobs import Jobs
from termloom.transport import Json, Transport

DEFAULT_URL = "http://127.0.0.1:8642"


class Client:
    """A connection to a Termloom server; by default to TERMLOOM_URL, with TERMLOOM_API_KEY."""

    def __init__(
        self, url: str | None = None, api_key: str | None = None, retries: int = 5, timeout: float = 120
    ):
        url = url or os.environ.get("TERMLOOM_URL") or DEFAULT_URL
        self.transport = Transport(url, api_key or os.environ.get("TERMLOOM_API_KEY", ""), retries, timeout)
        self.corpora = Corpora(self.transport)
        self.jobs = Jobs(self.transport)
        self.keys = Keys(self.transport)
        self.workspaces = Workspaces(self.transport)
        self.webhooks = Webhooks(self.transport)

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.transport.close()

    def health(self) -> Json:
        return self.transport.call("GET", "/health")

    def identity(self) -> Json:
        """The key's `workspace` and `role`."""
        return self.transport.call("GET", "/identity")

    def diagnose(self) -> list[Json]:
        """A `check`, `status` and `detail` for each part of the server. It needs the server's own key."""
        return self.transport.call("GET", "/diagnosis")["findings"]
