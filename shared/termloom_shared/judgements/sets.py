"""The log of an entity set, whose subjects are terms and single mentions."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from termloom_shared.collecting import gc_paused
from termloom_shared.database import now
from termloom_shared.documents import among
from termloom_shared.errors import LimitExceeded
from termloom_shared.judgements import mention_edits, term_edits
from termloom_shared.judgements.log import ACCEPT, VERDICTS, Edits, Log
from termloom_shared.judgements.subjects import Judgement
from termloom_shared.judgements.terms import JudgedTerms, is_answer, listed_edit, term_state, tidy_term
from termloom_shared.plain import Json
from termloom_shared.records.corpora import inputs_moved, synonyms_moved
from termloom_shared.records.judgements import Change, ChangeKind, VerdictConflict
from termloom_shared.records.sets import SetRecord, closed_set, find_set
from termloom_shared.spelling import term_key

MAX_JUDGED_TERMS = 250_000
UNATTENDED = (ChangeKind.GROWTH, ChangeKind.TRANSLATION)


class SetLog(Log[SetRecord]):
    _find = staticmethod(find_set)
    shown = ("term", "label", "document", "start", "end", "text")
    _listed_by = 0
    resolve = staticmethod(term_state)

    @classmethod
    def ensure(cls, session: Session, corpus_id: str, name: str, open: bool = False) -> "SetLog":
        """The log of a set, which is created if need be. Only then does `open` count."""
        if not (record := SetRecord.named(session, corpus_id, name)):
            record = SetRecord(
                corpus_id=corpus_id, name=name, open=open, created_at=now(session), updated_at=now(session)
            )
            session.add(record)
            session.flush()
        return cls(session, record)

    @property
    def term_count(self) -> int:
        return sum(self.counts[verdict] for verdict in VERDICTS)

    @property
    def has_synonyms(self) -> bool:
        """Whether terms were merged or kept apart in it."""
        counts = self.counts
        return counts["members"] < counts[ACCEPT] or counts["apart"] > 0

    def other_casings(self, request: Json) -> dict[str, str]:
        """For the terms that a request would add, the casing that the set has and the request leaves out."""
        terms = list(term_edits.named_terms(request))
        self.loaded.load(set(map(term_key, terms)))
        current = JudgedTerms(self.loaded.states)
        named = set(map(current.subject_of, terms))
        keys = {term: current.referred_to(term) for term in terms}
        return {term: current.entries[key]["term"] for term, key in keys.items() if key not in named}

    def judge(self, request: Json, same_as: dict[str, str] | None = None) -> int | None:
        """Takes a loaded `SetJudgements`, and those of its `other_casings` that are no other term."""
        terms = term_edits.named_terms(request, (*VERDICTS, "forget", "split", "weights"))
        self.loaded.load(set(map(term_key, terms)))
        edits = term_edits.judging(JudgedTerms(self.loaded.states, same_as), request)
        round = request.get("round")
        if not round and any(map(is_answer, edits.values())):
            latest = select(func.max(Change.round)).where(
                Change.log_id == self.id, Change.undone_in.is_(None)
            )
            round = (self.session.scalar(latest) or 0) + 1
        return self.record(edits, judge=request.get("by"), round=round, seen=request.get("seen"))

    def judge_mentions(self, request: Json, places: Mapping[str, Json]) -> int | None:
        """Takes a loaded `SetMentionJudgements`, and where its spans are, by their subjects."""
        if not self.owner.open:
            raise closed_set(self.owner.name)
        edits = mention_edits.judging(request, places)
        self.loaded.load(edits)
        edits = {subject: edit for subject, edit in edits.items() if edit or self.loaded.states.get(subject)}
        return self.record(edits, judge=request.get("by"), seen=request.get("seen"))

    def configure(self, request: Json) -> None:
        """Takes a loaded `SetSettings`."""
        self.owner.description = request.get("description", self.owner.description)
        self.owner.open = request.get("open", self.owner.open)
        self.owner.label = tidy_term(request.get("label", self.owner.label) or "") or None
        self.owner.place_under(self.session, request.get("broader", self.owner.broader) or None)
        inputs_moved(self.session, self.owner.corpus_id)

    @gc_paused()
    def replace_list(self, request: Json) -> None:
        """Takes a loaded `SetContent`."""
        self.configure(request)
        self.loaded.load_all()
        before: Edits = {
            key: edit for key, own in self.loaded.judgements.items() if (edit := listed_edit(own))
        }
        self.record(term_edits.listing(before, request), ChangeKind.LIST)

    @gc_paused()
    def add(self, kind: ChangeKind, request: Json) -> Json:
        """Adds what a job has found, and gives the job's result."""
        wanted = term_edits.judging(JudgedTerms({}), request)
        self.loaded.load(wanted)
        current = JudgedTerms(self.loaded.states)
        edits, overruled = term_edits.adding(current, wanted, kind)
        change = self.record(edits, kind)
        new = sum(
            bool(edit and edit["verdict"] == ACCEPT != current.verdict(key)) for key, edit in edits.items()
        )
        return {
            "set": self.owner.name,
            "size": self.owner.size,
            "new": new,
            "overruled": overruled,
            "change": change,
        }

    def grown_terms(self) -> dict[str, str]:
        """By subject, the terms that a job took from the text and that no person has said anything of."""
        growths = select(Change.edits).where(Change.log_id == self.id, Change.kind.in_(UNATTENDED))
        grown = {
            subject: self._name(subject, edit)
            for edits in self.session.scalars(growths)
            for subject, edit in edits.items()
        }
        self.loaded.load(grown)
        known = self.loaded.judgements
        return {
            subject: term
            for subject, term in grown.items()
            if all(kind in UNATTENDED for _, _, kind, _, _ in known.get(subject, ()))
        }

    def forget_grown(self, terms: Container[str]) -> None:
        """Takes those of its `grown_terms` out of the set and out of its history."""
        if gone := {subject for subject, term in self.grown_terms().items() if term in terms}:
            self.rewrite(
                lambda change, edits: (
                    {subject: edit for subject, edit in edits.items() if subject not in gone}
                    if change and change.kind in UNATTENDED
                    else edits
                )
            )

    def quoted_mentions(self) -> list[tuple[str, Json]]:
        """Every verdict on a mention after its subject, undone and held back ones too."""
        changes = select(Change.edits).filter_by(log_id=self.id, kind=ChangeKind.JUDGEMENT)
        held = select(VerdictConflict.subject, VerdictConflict.edit).filter_by(log_id=self.id)
        edits = [one for edits in self.session.scalars(changes) for one in edits.items()]
        edits += [(subject, edit) for subject, edit in self.session.execute(held)]
        return [(subject, edit) for subject, edit in edits if mention_edits.is_mention(edit)]

    def move_mentions(self, places: Mapping[str, Json | None]) -> None:
        """By their subjects. One without a place leaves the set and its history."""

        def follow(_: Change | None, edits: Edits) -> Edits:
            followed = {subject: edit for subject, edit in edits.items() if subject not in places}
            if len(followed) == len(edits):
                return edits
            for subject, edit in edits.items():
                if place := places.get(subject):
                    followed[mention_edits.subject_of(place)] = edit and edit | place
            return followed

        for gone in among(
            VerdictConflict.subject, [subject for subject, place in places.items() if not place]
        ):
            self.session.execute(delete(VerdictConflict).filter_by(log_id=self.id).where(gone))
        self.rewrite(follow)

    @staticmethod
    def _name(subject: str, edit: Json | None) -> str:
        """A mention goes by its id, since nothing takes deleted text out of a change's summary at once."""
        return (edit or {}).get("term", subject.replace("\t", " "))

    def _agrees(self, one: Json, other: Json) -> bool:
        parents = {one.get("parent"), other.get("parent")} - {None}
        return super()._agrees(one, other) and len(parents) < 2

    def _implied(self, edits: Edits, held: Edits) -> Edits:
        implied = term_edits.following(JudgedTerms(self.loaded.states), edits, held)
        if documents := {
            edit["parent"] for edit in edits.values() if edit and mention_edits.is_mention(edit)
        }:
            self.loaded.load(documents)
            implied |= mention_edits.displaced(self.loaded.states, edits)
        return implied

    def _count(self, states: dict[str, Json]) -> Counter[str]:
        terms = JudgedTerms(states)
        counts = super()._count(terms.entries)
        counts["mentions"] = len(terms.mentions())
        counts["apart"] = len(terms.pairs_apart())
        accepted = (key for key, entry in terms.entries.items() if entry["verdict"] == ACCEPT)
        counts["members"] = len(set(map(terms.group_of, accepted)))
        return counts

    def _store(self, judgements: dict[str, list[Judgement]]) -> None:
        had_synonyms = _name_synonyms(self.loaded.states.values())
        super()._store(judgements)
        if had_synonyms or _name_synonyms(self.loaded.states.values()):
            synonyms_moved(self.session, self.owner.corpus_id)

    def _stored(self) -> None:
        if self.term_count + self.counts["mentions"] > MAX_JUDGED_TERMS:
            raise LimitExceeded(
                "set_too_large",
                f"A set holds up to {MAX_JUDGED_TERMS:,} judged terms and mentions. Split it.",
            )
        self.owner.size = self.counts["members"]


def _name_synonyms(states: Iterable[Json]) -> bool:
    return any(state.get("label") or "apart" in state for state in states)


def judged_terms(session: Session, record: SetRecord) -> JudgedTerms:
    """All of a set's terms, oldest first."""
    return JudgedTerms(SetLog(session, record).states())
