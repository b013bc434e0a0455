"""The stored state of a log's subjects, of which a change loads only those that it concerns.

Subjects are spread over a fixed number of rows by a hash. A judgement then rewrites a hundred subjects of the
largest set, and importing that set writes two thousand rows, where a row a subject would be 250,000.
Subjects and hashes rest on `spelling`, so a release that changes it needs a migration.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from operator import itemgetter
from zlib import crc32

import orjson
from sqlalchemy import Text, bindparam, cast, delete, insert, select
from sqlalchemy.orm import Session

from termloom_shared.collecting import gc_paused
from termloom_shared.plain import Json
from termloom_shared.records.judgements import SubjectBucket
from termloom_shared.spelling import fold

# What one change says of one subject: the change's number, the edit's place in it, the change's kind and
# round, and the edit. A plain tuple, as a set stores 250,000 of them.
Judgement = tuple[int, int, str, int | None, Json | None]

_BUCKETS = 2048
_OF_LOG = SubjectBucket.log_id == bindparam("log")
_NUMBERED = _OF_LOG & SubjectBucket.number.in_(bindparam("numbers", expanding=True))
_STATES = select(cast(SubjectBucket.states, Text)).where(_OF_LOG)


def fold_subject(subject: str) -> str:
    """What the casings of a subject have in common. Tabs part the terms of a pair."""
    return subject if subject.isascii() and subject.islower() else "\t".join(map(fold, subject.split("\t")))


@gc_paused()
def read_states(session: Session, log_id: str) -> dict[str, Json]:
    """Every subject's state, in the order of lists."""
    lists = session.connection().execute(_STATES, {"log": log_id}).scalars()
    rows = orjson.loads(f"[{','.join(text[1:-1] for text in lists if text != '[]')}]")
    rows.sort(key=itemgetter(0))
    return {subject: state for _, subject, state in rows}


@dataclass
class _Bucket:
    """A `SubjectBucket` in memory."""

    states: dict[str, tuple[int, str, Json]] = field(default_factory=dict)
    judgements: dict[str, list[Judgement]] = field(default_factory=dict)
    children: dict[str, dict[str, None]] = field(default_factory=dict)


class LoadedSubjects:
    """A subject comes with its other casings, its `parent` and its children, so that groups are whole."""

    def __init__(self, session: Session, log_id: str) -> None:
        self._session, self._log_id = session, log_id
        self.states: dict[str, Json] = {}
        self.judgements: dict[str, list[Judgement]] = {}
        self._buckets: dict[int, _Bucket] = defaultdict(_Bucket)
        self._asked: set[str] = set()
        self._has_all = False

    def load(self, subjects: Collection[str]) -> None:
        if self._has_all or len(subjects) > _BUCKETS:
            return self.load_all()
        while wanted := set(map(fold_subject, subjects)) - self._asked:
            self._asked |= wanted
            subjects = []
            for bucket in self._fetch(set(map(_bucket_number, wanted))):
                self._show(bucket, [one for one in bucket.judgements if fold_subject(one) in wanted])
                subjects += (
                    one for key, own in bucket.children.items() if fold_subject(key) in wanted for one in own
                )
            subjects += (state["parent"] for state in self.states.values() if state.get("parent"))

    def load_all(self) -> None:
        if not self._has_all:
            for bucket in self._fetch(range(_BUCKETS)):
                self._show(bucket, bucket.judgements)
            self._has_all = True

    def store(
        self,
        judgements: dict[str, list[Judgement]],
        states: dict[str, Json],
        position: Callable[[list[Judgement]], int],
    ) -> None:
        """Replaces subjects that are loaded, as are their parents. One without judgements goes."""
        changed = set()
        for subject, state in states.items():
            changed.add(number := _bucket_number(subject))
            bucket, own = self._buckets[number], judgements[subject]
            if subject in bucket.judgements:
                del bucket.judgements[subject]
                bucket.states.pop(subject, None)
                if parent := self.states[subject].get("parent"):
                    changed.add(number := _bucket_number(parent))
                    del self._buckets[number].children[parent][subject]
            if own:
                bucket.judgements[subject] = own
            if state:
                bucket.states[subject] = position(own), subject, state
            if parent := state.get("parent"):
                changed.add(number := _bucket_number(parent))
                self._buckets[number].children.setdefault(parent, {})[subject] = None
        self.judgements |= judgements
        self.states |= states
        self._write(changed)

    def _show(self, bucket: _Bucket, subjects: Iterable[str]) -> None:
        for subject in subjects:
            self.judgements[subject] = bucket.judgements[subject]
            self.states[subject] = bucket.states[subject][-1] if subject in bucket.states else {}

    def _fetch(self, numbers: Collection[int]) -> list[_Bucket]:
        if missing := [number for number in numbers if number not in self._buckets]:
            stored = select(SubjectBucket).where(_NUMBERED)
            for row in self._session.connection().execute(stored, {"log": self._log_id, "numbers": missing}):
                states = {one[1]: one for one in row.states}
                self._buckets[row.number] = _Bucket(states, row.judgements, row.children)
        return [self._buckets[number] for number in numbers]

    def _write(self, numbers: set[int]) -> None:
        rows = []
        for number in numbers:
            bucket = self._buckets[number]
            children = {parent: own for parent, own in bucket.children.items() if own}
            content = {
                "states": [*bucket.states.values()],
                "judgements": bucket.judgements,
                "children": children,
            }
            if bucket.judgements or children:
                rows.append({"log_id": self._log_id, "number": number, **content})
        connection = self._session.connection()
        connection.execute(
            delete(SubjectBucket).where(_NUMBERED), {"log": self._log_id, "numbers": [*numbers]}
        )
        if rows:
            connection.execute(insert(SubjectBucket), rows)


def _bucket_number(subject: str) -> int:
    return crc32(fold_subject(subject).encode()) % _BUCKETS
