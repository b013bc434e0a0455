"""Keys, workspaces and webhooks. Each is given as the server describes it."""

from collections.abc import Iterator, Sequence

from termloom.transport import Json, Transport, segment


class _Collection:
    def __init__(self, transport: Transport, path: str) -> None:
        self._transport, self._path = transport, path

    def get(self, key: str) -> Json:
        return self._transport.call("GET", f"{self._path}/{segment(key)}")

    def delete(self, key: str) -> None:
        self._transport.call("DELETE", f"{self._path}/{segment(key)}")

    def list(self) -> Iterator[Json]:
        return self._transport.items(self._path)


class Workspaces(_Collection):
    """For the server's own key. A workspace begins with its first key."""

    def __init__(self, transport: Transport) -> None:
        super().__init__(transport, "/workspaces")

    def delete(self, key: str, confirm: str | None = None) -> None:
        """A workspace that holds any corpus needs its name again as `confirm`."""
        self._transport.call("DELETE", f"{self._path}/{segment(key)}", params={"confirm": confirm})


class Keys(_Collection):
    def __init__(self, transport: Transport) -> None:
        super().__init__(transport, "/keys")

    def create(self, name: str, role: str, workspace: str | None = None) -> Json:
        """The answer's `secret` cannot be read again."""
        return self._transport.call("POST", self._path, {"name": name, "role": role, "workspace": workspace})

    def list(self, workspace: str | None = None) -> Iterator[Json]:
        return self._transport.items(self._path, {"workspace": workspace})


class Webhooks(_Collection):
    def __init__(self, transport: Transport) -> None:
        super().__init__(transport, "/webhooks")

    def create(self, url: str, kinds: Sequence[str] | None = None) -> Json:
        """The answer's `secret` verifies signatures, and cannot be read again."""
        return self._transport.call("POST", self._path, {"url": url, "kinds": kinds})

    def deliveries(self, webhook_id: str) -> Iterator[Json]:
        """Newest first."""
        return self._transport.items(f"{self._path}/{segment(webhook_id)}/deliveries")
