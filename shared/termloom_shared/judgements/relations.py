"""The log of a relation, whose subjects are the ids of mentions and patterns."""

from collections.abc import Container

from sqlalchemy import select
from sqlalchemy.orm import undefer

from termloom_shared.errors import InvalidInput
from termloom_shared.judgements.log import ACCEPT, REJECT, UNDECIDED, Edits, Log
from termloom_shared.plain import Json
from termloom_shared.records.judgements import Change, VerdictConflict
from termloom_shared.records.relations import RelationRecord, find_relation


class RelationLog(Log[RelationRecord]):
    _find = staticmethod(find_relation)
    # Kept to report a judgement by, once it no longer matches.
    shown = ("document", "head", "tail", "phrase")

    def judge(self, request: Json, described: dict[str, Json]) -> int | None:
        """Takes a loaded `RelationJudgements`, and the `shown` fields of the ids that the relation has."""
        verdicts = {one: verdict for verdict in (ACCEPT, REJECT) for one in request[verdict]}
        self.loaded.load([*verdicts, *request[UNDECIDED]])
        stored = {one: state for one, state in self.loaded.states.items() if state}
        known = stored | described
        if unknown := sorted(verdicts.keys() - known.keys()):
            detail = f"The relation has no mention or pattern {unknown[0]}, so nothing was stored."
            raise InvalidInput("unknown_mention", f"{detail} Ask for new questions.", ids=unknown[:100])
        edits: Edits = {one: known[one] | {"verdict": verdict} for one, verdict in verdicts.items()}
        edits |= {one: None for one in request[UNDECIDED] if one in stored}
        return self.record(edits, judge=request.get("by"), seen=request.get("seen"))

    def forget_text(self, surviving: Container[str]) -> None:
        """A judgement outlives its sentence, but the sentence's words do not, even in the history."""

        def purged(subject: str, edit: Json | None) -> Json | None:
            if edit is None or subject in surviving:
                return edit
            return {name: edit.get(name) for name in ("verdict", "document")}

        for change in self.session.scalars(self.changes().options(undefer(Change.edits))):
            change.edits = {subject: purged(subject, edit) for subject, edit in change.edits.items()}
        for conflict in self.session.scalars(select(VerdictConflict).filter_by(log_id=self.id)):
            conflict.edit = purged(conflict.subject, conflict.edit)
        self.rebuild()
