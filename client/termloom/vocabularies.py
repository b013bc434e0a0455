from collections.abc import Iterable, Mapping
from typing import Any

from termloom.jobs import Job, submit
from termloom.resources import Resources
from termloom.transport import Json, Transport, segment


class Vocabularies(Resources):
    """A company's own vocabularies. `put` takes language, code_field, name_field and encoding."""

    def __init__(self, transport: Transport, corpus_path: str) -> None:
        super().__init__(transport, f"{corpus_path}/vocabularies")

    def link(
        self, name: str, terms: Iterable[str] | None = None, set: str | None = None, **options: Any
    ) -> Job:
        """Suggests codes for terms, or for a set's members. Takes limit and min_score."""
        listed = None if terms is None else [terms] if isinstance(terms, str) else [*terms]
        return self._submit(name, "links", {"terms": listed, "set": set, **options}, wait=1)

    def store_codes(self, name: str, set: str, codes: Mapping[str, str] | None = None, **options: Any) -> Job:
        """Gives members without a code the chosen `codes`, or else sure ones. Takes min_score and by."""
        return self._submit(
            name, "codings", {"set": set, "codes": None if codes is None else dict(codes), **options}
        )

    def gaps(self, name: str, set: str | None = None, **options: Any) -> Job:
        """The key phrases, or the set's members, that it lacks. Takes limit, max_score and where."""
        return self._submit(name, "gaps", {"set": set, **options})

    def _submit(self, name: str, action: str, body: Json, wait: float = 0) -> Job:
        return submit(self._transport, f"{self._path}/{segment(name)}/{action}", body, wait=wait)
