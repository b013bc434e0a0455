"""The log of a relation, whose subjects are the ids of mentions and patterns."""

from collections.abc import Container, Mapping
from itertools import starmap

from sqlalchemy import select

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

    def quotations(self) -> list[Json]:
        """Every edit with its subject as `id`, undone and held back ones too."""
        changes = self.session.scalars(select(Change.edits).filter_by(log_id=self.id))
        held = select(VerdictConflict.subject, VerdictConflict.edit).filter_by(log_id=self.id)
        edits = [*(pair for edits in changes for pair in edits.items()), *self.session.execute(held)]
        return [edit | {"id": subject} for subject, edit in edits if edit]

    def move(self, moved: Mapping[str, Json]) -> None:
        """Gives mentions the `id` and the `shown` fields that they have now."""

        def follow(subject: str, edit: Json | None) -> tuple[str, Json | None]:
            fields = dict(moved.get(subject, {}))
            return fields.pop("id", subject), edit and edit | fields

        self.rewrite(lambda _, edits: dict(starmap(follow, edits.items())))

    def forget_text(self, subjects: Container[str]) -> None:
        """A verdict outlives its sentence, but its words and its document's id do not."""
        self.rewrite(
            lambda _, edits: {
                subject: without_text(edit) if edit and subject in subjects else edit
                for subject, edit in edits.items()
            }
        )


def quoted_by(edit: Json) -> list[str]:
    return [edit[name] for name in ("head", "tail", "phrase") if edit.get(name)]


def without_text(edit: Json) -> Json:
    """Also for a set's mention, which has a `text`."""
    return {name: value for name, value in edit.items() if name not in (*RelationLog.shown, "text")}
