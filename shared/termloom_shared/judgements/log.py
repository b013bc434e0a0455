"""The judgement log: numbered changes, their undoing, and conflicts between judges.

A change is a number of edits, each on one subject. A subject's state follows from those of its edits that
stand, so undoing a change leaves whatever anyone did afterwards as it is. Whatever changes a log runs inside
the caller's write transaction.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import islice
from typing import Any, Generic, Self, TypeVar

from sqlalchemy import ColumnElement, Select, delete, func, insert, select
from sqlalchemy.orm import Session, undefer

from termloom_shared.collecting import gc_paused
from termloom_shared.database import now
from termloom_shared.errors import Conflict, InvalidInput
from termloom_shared.judgements.subjects import Judgement, LoadedSubjects, read_states
from termloom_shared.plain import Json
from termloom_shared.records.base import new_id
from termloom_shared.records.corpora import inputs_moved
from termloom_shared.records.judgements import (
    IS_OPEN,
    Change,
    ChangeKind,
    JudgementLog,
    LogOwner,
    SubjectBucket,
    VerdictConflict,
    log_of,
)

ACCEPT, REJECT, UNDECIDED = VERDICTS = ("accept", "reject", "undecided")

Edits = dict[str, Json | None]
Owner = TypeVar("Owner", bound=LogOwner)

_SHOWN_SUBJECTS = 20
_PLACE_BITS = 24
_MOST_NAMED = 1000  # In one statement.


class Log(Generic[Owner]):
    """One owner's log. The latest verdict holds, unless a subclass fills in the private hooks otherwise."""

    _find: Callable[[Session, str, str], Owner]
    # The fields of an edit that say what was judged.
    shown: tuple[str, ...] = ()
    # Lists have a subject where its first judgement (0) or its latest (-1) puts it.
    _listed_by = -1

    def __init__(self, session: Session, owner: Owner) -> None:
        self.session, self.owner = session, owner
        # A log is stored with its first change.
        self._record = session.scalar(select(JudgementLog).where(log_of(owner))) or JudgementLog(
            id=new_id(), corpus_id=owner.corpus_id, counts={}, **{f"{owner.noun}_id": owner.id}
        )
        self.id = self._record.id
        self.loaded = LoadedSubjects(session, self.id)

    @classmethod
    def named(cls, session: Session, corpus_id: str, name: str) -> Self:
        return cls(session, cls._find(session, corpus_id, name))

    @property
    def counts(self) -> Counter[str]:
        """How many subjects have each verdict."""
        return Counter(self._record.counts)

    def states(self) -> dict[str, Json]:
        return read_states(self.session, self.id)

    def changes(self) -> Select[Change]:
        return select(Change).where(Change.log_id == self.id)

    def conflicts(self) -> Select[VerdictConflict]:
        """Those that nobody has settled."""
        return select(VerdictConflict).where(VerdictConflict.log_id == self.id, IS_OPEN)

    def record(
        self,
        edits: Edits,
        kind: ChangeKind = ChangeKind.JUDGEMENT,
        judge: str | None = None,
        round: int | None = None,
        seen: int | None = None,
        settles: Sequence[VerdictConflict] = (),
    ) -> int | None:
        """Gives the change's number, or None if there is nothing to change.

        `seen` is the last version that the judge knows. An edit that goes against what someone else has
        judged since is held back as a conflict.
        """
        if seen is not None and seen > self.owner.version:
            detail = f"{self._title()} has only reached version {self.owner.version}, not {seen}."
            raise InvalidInput("unknown_change", f"{detail} Read it again, and send its version as seen.")
        if not edits and not settles:
            return None
        self.loaded.load(edits)
        held: Edits = {}
        if kind == ChangeKind.JUDGEMENT:
            edits = self._uncontested(edits, judge, seen, held)
            edits |= self._uncontested(self._implied(edits, held), judge, seen, held)
            settles = list(dict.fromkeys([*settles, *self._conceded(edits)]))
        change = Change(
            log_id=self.id,
            number=self.owner.version + 1,
            kind=kind,
            judge=judge,
            round=round,
            created_at=now(self.session),
            summary=self.summarize(edits, held, settles),
            edits=edits,
        )
        self.session.add(self._record)
        self.session.flush()
        self.session.add(change)
        self._hold(change, held)
        for conflict in settles:
            conflict.settled_in = change.number
        return self._advance(change)

    def undo(self, number: int | None = None, judge: str | None = None) -> int:
        """Without a number, takes back the latest change, or `judge`'s, but never the first list."""
        standing: ColumnElement[bool] = Change.undone_in.is_(None)
        if not number:
            standing &= (Change.number > 1) | (Change.kind != ChangeKind.LIST)
        change = self._chosen("undo", number, judge, standing, Change.number)
        change.undone_in = self.owner.version + 1
        return self._advance(change)

    def redo(self, number: int | None = None, judge: str | None = None) -> int:
        change = self._chosen("redo", number, judge, Change.undone_in.is_not(None), Change.undone_in)
        change.undone_in, change.redone_in = None, self.owner.version + 1
        return self._advance(change)

    def settle(self, standing: Collection[int], proposed: Collection[int], judge: str | None) -> int | None:
        """Settles conflicts, by their ids, for the verdict that stands or for the one that was held back."""
        found = {one.id: one for one in self.session.scalars(self.conflicts())}
        if unknown := {*standing, *proposed} - found.keys():
            detail = f"{self._title()} has no open conflict {min(unknown)}, so nothing was settled."
            raise Conflict("no_such_conflict", f"{detail} List its conflicts again.")
        edits: Edits = {}
        for conflict in (found[one] for one in proposed):
            taken = edits.setdefault(conflict.subject, conflict.edit)
            if conflict.id in standing or not self._concurs(taken, conflict.edit):
                name = self._name(conflict.subject, conflict.edit)
                raise InvalidInput("conflicting_judgements", f"{name!r} is settled in two ways. Choose one.")
        return self.record(edits, judge=judge, settles=[found[one] for one in (*standing, *proposed)])

    def describe_conflict(self, conflict: VerdictConflict) -> Json:
        def side(edit: Json | None, number: int) -> Json:
            change = self.session.get_one(Change, (self.id, number))
            details = {name: edit[name] for name in self.shown if edit.get(name)} if edit else {}
            return describe_change(change) | {
                "change": number,
                "verdict": edit and edit["verdict"],
                "details": details,
            }

        self.loaded.load([conflict.subject])
        state, deciding = self.loaded.states.get(conflict.subject), self._deciding(conflict.subject)
        return {
            "id": conflict.id,
            "subject": self._name(conflict.subject, conflict.edit or state),
            "standing": deciding and side(state, deciding[0]),
            "proposed": side(conflict.edit, conflict.change),
        }

    @gc_paused()
    def rebuild(self) -> None:
        """Works every subject out again from the changes."""
        self.session.execute(delete(SubjectBucket).where(SubjectBucket.log_id == self.id))
        self.loaded, self._record.counts = LoadedSubjects(self.session, self.id), {}
        self.loaded.load_all()
        judgements: dict[str, list[Judgement]] = defaultdict(list)
        changes = self.changes().order_by(Change.number).options(undefer(Change.edits))
        for change in self.session.scalars(changes):
            self.owner.version = max(self.owner.version, change.number)
            for subject, judgement in _judgements_of(change) if change.undone_in is None else ():
                judgements[subject].append(judgement)
        self._store(judgements)

    def rewrite(self, edited: Callable[[Change | None, Edits], Edits]) -> None:
        """Alters the history, which only a purge may. `edited` gets None for a conflict's edit."""
        altered = False
        for change in self.session.scalars(self.changes().options(undefer(Change.edits))).all():
            if (edits := edited(change, change.edits)) != change.edits:
                if edits.keys() != change.edits.keys():
                    change.summary = self.summarize(edits)
                change.edits, altered = edits, True
        for conflict in self.session.scalars(select(VerdictConflict).filter_by(log_id=self.id)).all():
            [(conflict.subject, conflict.edit)] = edited(None, {conflict.subject: conflict.edit}).items()
        if altered:
            self.rebuild()
            self._raise_version()

    @classmethod
    def summarize(
        cls, edits: Edits, held: Edits | None = None, settled: Sequence[VerdictConflict] = ()
    ) -> Json:
        """A change's line in the history."""
        held = held or {}
        verdicts = Counter(edit and edit.get("verdict") for edit in edits.values())
        named = dict(islice(edits.items(), _SHOWN_SUBJECTS)) | held
        named |= {one.subject: one.edit for one in settled}
        return {
            "accepted": verdicts.total() - verdicts[REJECT] - verdicts[UNDECIDED] - verdicts[None],
            "rejected": verdicts[REJECT],
            "undecided": verdicts[UNDECIDED],
            "other": verdicts[None],
            "conflicts": len(held),
            "settled": len(settled),
            "terms": [cls._name(*one) for one in islice(named.items(), _SHOWN_SUBJECTS)],
        }

    @staticmethod
    def resolve(judgements: list[Judgement]) -> Json:
        """The state that a subject's judgements add up to."""
        return (judgements and judgements[-1][-1]) or {}

    @staticmethod
    def _name(subject: str, edit: Json | None) -> str:
        return subject

    def _agrees(self, one: Json, other: Json) -> bool:
        """Whether two verdicts on a subject can both be right."""
        return one["verdict"] == other["verdict"]

    def _implied(self, edits: Edits, held: Edits) -> Edits:
        """What a judge's edits mean for other subjects."""
        return {}

    def _count(self, states: dict[str, Json]) -> Counter[str]:
        """It must add up over whole groups of subjects."""
        return Counter(state["verdict"] for state in states.values() if "verdict" in state)

    def _stored(self) -> None:
        """Called whenever subjects have been stored."""

    def _advance(self, change: Change) -> int:
        """Makes the subjects follow a change that has just been made, undone or redone."""
        self.loaded.load(change.edits)
        known, number, stands = self.loaded.judgements, change.number, change.undone_in is None
        judgements = {}
        for subject, judgement in _judgements_of(change):
            own = [one for one in known[subject] if one[0] != number] if subject in known else []
            if stands:
                own.insert(sum(one[0] < number for one in own) if own else 0, judgement)
            judgements[subject] = own
        self._store(judgements)
        self._raise_version()
        # Lets go of what may be a whole set, before the garbage collector searches it.
        self.session.flush()
        self.loaded = LoadedSubjects(self.session, self.id)
        return number

    def _raise_version(self) -> None:
        self.owner.version += 1
        if hasattr(self.owner, "updated_at"):
            self.owner.updated_at = now(self.session)
        inputs_moved(self.session, self.owner.corpus_id)

    def _store(self, judgements: dict[str, list[Judgement]]) -> None:
        def position(own: list[Judgement]) -> int:
            number, place, _, _, edit = own[self._listed_by]
            return number << _PLACE_BITS | place if edit else position([one for one in own if one[-1]])

        states = {subject: self.resolve(own) for subject, own in judgements.items()}
        self.loaded.load({state["parent"] for state in states.values() if state.get("parent")})
        counts = self.counts
        counts.subtract(self._count(self.loaded.states))
        self.loaded.store(judgements, states, position)
        counts.update(self._count(self.loaded.states))
        self._record.counts = dict(+counts)
        self._stored()

    def _chosen(
        self, verb: str, number: int | None, judge: str | None, eligible: ColumnElement[bool], order: Any
    ) -> Change:
        changes = self.changes().where(eligible)
        if number or judge:
            changes = changes.where(Change.number == number if number else Change.judge == judge)
        if change := self.session.scalar(changes.order_by(order.desc()).limit(1)):
            return change
        which = f"change {number}" if number else f"change by {judge}" if judge else "change"
        raise Conflict(
            f"nothing_to_{verb}", f"{self._title()} has no {which} to {verb}. Its history lists its changes."
        )

    def _uncontested(self, edits: Edits, judge: str | None, seen: int | None, held: Edits) -> Edits:
        """Moves the others to `held`. Judges without a name count as different people."""
        rivals = {
            subject: deciding[0]
            for subject, edit in (edits.items() if seen is not None else ())
            if (deciding := self._deciding(subject))
            and _decides(edit)
            and not self._concurs(deciding[-1], edit)
        }
        if rivals:
            since = select(Change.number, Change.judge).where(
                Change.log_id == self.id,
                Change.number.between(min(rivals.values()), max(rivals.values())),
                Change.kind == ChangeKind.JUDGEMENT,
                func.coalesce(Change.redone_in, Change.number) > seen,
            )
            unseen = {number for number, by in self.session.execute(since) if not judge or by != judge}
            held |= {subject: edits[subject] for subject, number in rivals.items() if number in unseen}
        return {subject: edit for subject, edit in edits.items() if subject not in held}

    def _deciding(self, subject: str) -> Judgement | None:
        """The judgement that gave a subject the verdict that it has."""
        state = self.loaded.states.get(subject, {})
        for judgement in reversed(self.loaded.judgements[subject]) if "verdict" in state else ():
            _, _, kind, _, edit = judgement
            if edit and "verdict" in edit and kind == state.get("source", kind):
                return judgement
        return None

    def _conceded(self, edits: Edits) -> list[VerdictConflict]:
        """The conflicts whose held verdict these edits give after all."""
        conflicts = self.conflicts()
        if len(edits) <= _MOST_NAMED:
            conflicts = conflicts.where(VerdictConflict.subject.in_(edits))
        return [
            one
            for one in self.session.scalars(conflicts)
            if one.subject in edits and _decides(edit := edits[one.subject]) and self._concurs(edit, one.edit)
        ]

    def _concurs(self, one: Json | None, other: Json | None) -> bool:
        return self._agrees(one, other) if one and other else one == other

    def _hold(self, change: Change, held: Edits) -> None:
        if held:
            last = self.session.scalar(select(func.max(VerdictConflict.id)).filter_by(log_id=self.id)) or 0
            rows = [
                {"log_id": self.id, "id": number, "change": change.number, "subject": subject, "edit": edit}
                for number, (subject, edit) in enumerate(held.items(), last + 1)
            ]
            self.session.execute(insert(VerdictConflict), rows)

    def _title(self) -> str:
        return f"{self.owner.noun.capitalize()} {self.owner.name}"


def describe_change(change: Change) -> Json:
    fields = {name: getattr(change, name) for name in ("number", "kind", "round", "created_at")}
    return change.summary | fields | {"by": change.judge, "undone": change.undone_in is not None}


def _decides(edit: Json | None) -> bool:
    """Whether it gives a verdict or takes one back, unlike a weight."""
    return edit is None or "verdict" in edit


def _judgements_of(change: Change) -> Iterable[tuple[str, Judgement]]:
    number, kind, round = change.number, str(change.kind), change.round
    return (
        (subject, (number, place, kind, round, edit))
        for place, (subject, edit) in enumerate(change.edits.items())
    )
