"""Opens a stored thesaurus with its judgements, and with what the corpus's sets say."""

from functools import partial
from pathlib import Path

import numpy as np

from termloom_api.context import backends, reading
from termloom_api.finding import load_artifact
from termloom_api.freshness import Served, served_result
from termloom_services.results.edited_thesaurus import EditedThesaurus
from termloom_services.results.pair_edits import Edit
from termloom_services.results.thesaurus import ThesaurusTables
from termloom_shared.judgements.log import REJECT
from termloom_shared.judgements.taxonomy import set_nodes, taxonomy_version
from termloom_shared.judgements.thesauri import ADD, ThesaurusLog, type_of
from termloom_shared.plain import InText, Json, digest
from termloom_shared.records.thesauri import ThesaurusRecord, find_thesaurus, generated_artifact


def served_thesaurus(corpus: str, name: str, fresh: bool = False) -> Served[ThesaurusRecord]:
    return served_result(corpus, partial(find_thesaurus, name=name), fresh)


def open_tables(record: ThesaurusRecord) -> ThesaurusTables:
    return load_artifact(ThesaurusTables, generated_artifact(record))


def open_thesaurus(record: ThesaurusRecord) -> EditedThesaurus:
    with reading() as session:
        sets = (
            None if record.options["method"] == "alt" else digest(taxonomy_version(session, record.corpus_id))
        )
    return backends().open(
        generated_artifact(record), _edited, (record.id, record.version, sets and record.corpus_id, sets)
    )


def stored_judgements(thesaurus_id: str) -> list[Json]:
    with reading() as session:
        record = session.get(ThesaurusRecord, thesaurus_id)
        return list(ThesaurusLog(session, record).states().values()) if record else []


def _edited(version: tuple[str, int, str | None, str | None], folder: Path) -> EditedThesaurus:
    thesaurus_id, _, corpus_id, _ = version
    edits = [
        Edit(
            one["headword"],
            one["term"],
            one["verdict"] != REJECT,
            one["type"],
            one["verdict"] == ADD,
            "any_case" in one,
            type_of(one) == "synonym",
        )
        for one in stored_judgements(thesaurus_id)
    ]
    tables = load_artifact(ThesaurusTables, folder.name)
    if corpus_id is None:
        return EditedThesaurus(tables, edits, is_alt=True)
    in_text = InText(
        folder.name, lambda names: np.isin(range(len(names)), tables.words.find(names)[0]).tolist()
    )
    with backends().database.snapshot() as session:
        sets = set_nodes(session, corpus_id, in_text)
    return EditedThesaurus(tables, edits, sets)
