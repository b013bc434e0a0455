"""Converts the judgements of format 1, in which each kind had its own table, for databases and archives."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from termloom_shared.judgements.log import ACCEPT, REJECT, Edits, Log
from termloom_shared.judgements.relations import RelationLog
from termloom_shared.judgements.sets import SetLog
from termloom_shared.judgements.subjects import Judgement
from termloom_shared.judgements.terms import term_state
from termloom_shared.judgements.thesauri import ADD, ThesaurusLog, pair_subject
from termloom_shared.plain import Json
from termloom_shared.records.base import new_id
from termloom_shared.records.judgements import ChangeKind
from termloom_shared.spelling import INVISIBLE, term_key


def convert(table: str, owner: Json, rows: list[Json]) -> tuple[Json, list[Json]]:
    """The log and its changes, from an owner's rows in one of the `OLD_TABLES`."""
    _, column, changes_of = OLD_TABLES[table]
    owners = dict.fromkeys(("set_id", "relation_id", "thesaurus_id")) | {column: owner["id"]}
    log = {"id": new_id(), "corpus_id": owner["corpus_id"], "counts": None, **owners}
    unknown = dict.fromkeys(("judge", "round", "undone_in", "redone_in"))
    return log, [{"log_id": log["id"], **unknown, **change} for change in changes_of(owner, rows)]


def _set_changes(owner: Json, rows: list[Json]) -> Iterable[Json]:
    """Each old key becomes one subject of its own, so every change, undone or not, does what it did."""
    rows = sorted(rows, key=lambda row: row["number"])
    standing: dict[str, list[Judgement]] = defaultdict(list)
    spellings: dict[str, str] = {}
    for row in rows:
        for key, edit in row["edits"].items():
            spellings[key] = (edit or {}).get("term") or spellings.get(key, key)
            if row["undone_in"] is None:
                standing[key].append((row["number"], 0, row["kind"], None, edit))
    # The spelling that users last saw decides, and the terms that they saw have the first choice.
    shown = {key: state["term"] for key, own in standing.items() if (state := term_state(own))}
    taken: set[str] = set()
    subjects = {key: _unique(term_key(term), taken) for key, term in (shown | spellings | shown).items()}

    def with_parent(edit: Json | None) -> Json | None:
        if not edit or "label" not in edit:
            return edit
        return edit | {"parent": edit["label"] and subjects.get(_old_key(edit["label"]))}

    for row in rows:
        edits = {subjects[key]: with_parent(edit) for key, edit in row["edits"].items()}
        kept = {name: row[name] for name in ("number", "kind", "round", "undone_in", "created_at")}
        yield kept | {"judge": row["author"], "summary": SetLog.summarize(row["edits"]), "edits": edits}


def _relation_changes(owner: Json, rows: list[Json]) -> Iterable[Json]:
    """They had no order and no time. As the first list, they go only by an undo that names its number."""
    edits: Edits = {
        row["id"]: row["shown"] | {"verdict": ACCEPT if row["accepted"] else REJECT}
        for row in sorted(rows, key=lambda row: row["id"])
    }
    yield _change(RelationLog, 1, ChangeKind.LIST, owner["created_at"], edits)


def _thesaurus_changes(owner: Json, rows: list[Json]) -> Iterable[Json]:
    """Each pair knew the version that judged it, but not the time."""
    by_version: dict[int, Edits] = defaultdict(dict)
    taken: set[str] = set()
    for row in sorted(rows, key=lambda row: (row["version"], row["pair"])):
        subject = _unique(pair_subject((row["headword"], row["term"])), taken)
        edit = {name: row[name] for name in ("verdict", *ThesaurusLog.shown)}
        # They were stored as typed, and held in any casing.
        by_version[row["version"]][subject] = edit | ({"any_case": True} if row["verdict"] == ADD else {})
    for version, edits in by_version.items():
        yield _change(ThesaurusLog, version, ChangeKind.JUDGEMENT, owner["updated_at"], edits)


def _change(log: type[Log[Any]], number: int, kind: ChangeKind, time: float, edits: Edits) -> Json:
    return {
        "number": number,
        "kind": kind,
        "created_at": time,
        "summary": log.summarize(edits),
        "edits": edits,
    }


def _old_key(term: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", term).casefold().split())


def _unique(subject: str, taken: set[str]) -> str:
    """Of two that now have one key, as with two apostrophes, the second gets a mark that folding removes."""
    while subject in taken:
        subject += INVISIBLE[0]
    taken.add(subject)
    return subject


# For each, its owners' table, the column that names the owner, and the conversion.
OLD_TABLES: dict[str, tuple[str, str, Callable[[Json, list[Json]], Iterable[Json]]]] = {
    "set_changes": ("entity_sets", "set_id", _set_changes),
    "relation_judgements": ("relations", "relation_id", _relation_changes),
    "thesaurus_judgements": ("thesauri", "thesaurus_id", _thesaurus_changes),
}
