from collections.abc import Iterable, Iterator
from typing import Self

from termloom.transport import Json, Transport, segment


class JudgedResource:
    """A set, a relation or a thesaurus, with the log of its judgements.

    `fields` is the resource as the server last described it. A change adds its number, as `change`.
    """

    def __init__(self, transport: Transport, collection: str, fields: Json) -> None:
        self._transport, self._collection = transport, collection
        self._adopt(fields)

    @property
    def version(self) -> int:
        """Pass it to `judge` as `seen`, so as not to overrule what someone else has judged meanwhile."""
        return self.fields["version"]

    def reload(self) -> Self:
        return self._adopt(self._transport.call("GET", self.path))

    def rename(self, name: str) -> Self:
        return self._adopt(self._transport.call("POST", f"{self.path}/rename", {"name": name}))

    def delete(self) -> None:
        self._transport.call("DELETE", self.path)

    def history(self) -> Iterator[Json]:
        """Newest first."""
        return self._transport.items(f"{self.path}/history")

    def undo(self, change: int | None = None, by: str | None = None) -> Self:
        """Takes back the change with that number, or else the latest, or the latest `by` one judge."""
        return self._change("undo", {"change": change, "by": by})

    def redo(self, change: int | None = None, by: str | None = None) -> Self:
        return self._change("redo", {"change": change, "by": by})

    def conflicts(self) -> Iterator[Json]:
        """Those that nobody has settled, each with its `standing` verdict and the `proposed` one."""
        return self._transport.items(f"{self.path}/conflicts")

    def settle(
        self, standing: Iterable[int] = (), proposed: Iterable[int] = (), by: str | None = None
    ) -> Self:
        """Takes the ids of conflicts, by the verdict that is right."""
        return self._change("settlements", {"standing": list(standing), "proposed": list(proposed), "by": by})

    def _change(self, route: str, body: Json) -> Self:
        return self._adopt(self._transport.call("POST", f"{self.path}/{route}", body))

    def _adopt(self, fields: Json) -> Self:
        self.fields: Json = fields
        self.name: str = fields["name"]
        self.path = f"{self._collection}/{segment(self.name)}"
        return self
