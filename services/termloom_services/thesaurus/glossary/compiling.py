"""Makes a glossary of the ranked terms, what the text says of them, and what people have said."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from termloom_services.arrays.groups import best_of, numbered, positions_in
from termloom_services.arrays.ranges import offsets_of
from termloom_services.arrays.strings import strings, take_chunked
from termloom_services.corpus.concepts.definitions import DEFINITIONS
from termloom_services.corpus.concepts.linking.names import Names
from termloom_services.corpus.concepts.links import NAME_LINKS
from termloom_services.corpus.samples import CORPUS
from termloom_services.corpus.terms.index import TERMS
from termloom_services.corpus.terms.keyness import Background
from termloom_services.corpus.terms.ranking import rank_terms
from termloom_services.corpus.words import WORDS
from termloom_services.parts import TEXT, Model
from termloom_services.results.concepts import FAR_COMMONER, Concepts, Key
from termloom_services.results.glossary import ACCEPT, COLUMNS, REJECT, SURE, GlossaryTables
from termloom_services.results.members import phrases_of
from termloom_services.thesaurus.glossary.folding import Folding, JudgedConcepts
from termloom_services.thesaurus.glossary.naming import NameTable, other_names
from termloom_shared.plain import Json, KnownSynonyms


@dataclass(frozen=True)
class GlossaryInputs:
    """What people have put into a corpus."""

    statements: Sequence[Json] = ()  # See `JudgedConcepts`.
    synonyms: KnownSynonyms = field(default_factory=KnownSynonyms)
    sets: Mapping[str, Sequence[Json]] = field(default_factory=dict)  # Their members, by their names.


def compile_glossary(
    model: Model,
    inputs: GlossaryInputs,
    where: Json | None = None,
    background: Background | None = None,
    limit: int | None = None,
) -> GlossaryTables:
    """With a `limit` it has only so many concepts, and none that is rejected or not in the text."""
    model.require(NAME_LINKS, DEFINITIONS)
    corpus = Names(model.get(TEXT), model.get(WORDS), model.get(TERMS))
    concepts = Concepts(inputs.synonyms, corpus.words, model.get(NAME_LINKS))
    judged = JudgedConcepts(concepts, inputs.statements)
    ranked = rank_terms(model, where, background, judged.terms(ACCEPT), judged.terms(REJECT))
    folding = Folding(judged, ranked.term.to_pylist())
    names = NameTable.of(model.get(CORPUS), ranked, folding.others, where)

    head_of = folding.heads()
    heads = _in_order(np.unique(head_of), folding.said, np.bincount(head_of, names.counts), limit)
    place = np.full(len(head_of), -1)
    place[heads] = np.arange(len(heads))
    concept_of = place[head_of]
    rows = np.flatnonzero(concept_of >= 0)
    rows = rows[np.lexsort((-_label_merit(folding, concepts, inputs, names.counts)[rows], concept_of[rows]))]
    names, concept, keys = names.take(rows), concept_of[rows], [folding.keys[row] for row in rows.tolist()]

    written = pa.array(map(folding.labels.get, rows.tolist()), pa.large_string())
    shown = written.fill_null(names.base_forms(corpus))
    said = [folding.said.get(head, {}) for head in heads.tolist()]
    offsets = offsets_of(np.bincount(concept, minlength=len(heads))).astype(np.int32)
    labels, (spellings, name) = shown.take(offsets[:-1]), names.spellings()
    columns = {
        "term": labels,
        "aliases": other_names(labels, shown, concept),
        "forms": other_names(labels, spellings, concept[name]),
        "count": names.counts[offsets[:-1]],
        "total": np.bincount(concept, names.counts, len(heads)).astype(int),
        **_verdicts(names.chances[best_of(concept, names.chances)], said),
        "definition": _definitions(model, names.ids, concept, said),
        **_memberships(concepts, inputs.sets, keys, concept, said),
    }
    asked, _ = numbered(concept_of[ranked.questions])
    is_open = np.array([*("verdict" not in one for one in said), False])
    return GlossaryTables(
        pa.table(columns, COLUMNS),
        pa.ListArray.from_arrays(offsets, strings(map(str, keys))),
        asked[is_open[asked]],
        ranked.against,
        model.get(CORPUS).note(where),
    )


def _in_order(heads: np.ndarray, said: dict[int, Json], totals: np.ndarray, limit: int | None) -> np.ndarray:
    """Accepted, unjudged, rejected."""
    accepted, rejected = (
        np.isin(heads, [head for head, one in said.items() if one.get("verdict") == verdict])
        for verdict in (ACCEPT, REJECT)
    )
    if limit is None:
        return heads[np.lexsort((~accepted, rejected))]
    kept = ~rejected & (totals[heads] > 0)
    return heads[kept][np.argsort(~accepted[kept], kind="stable")][:limit]


def _label_merit(
    folding: Folding, concepts: Concepts, inputs: GlossaryInputs, counts: np.ndarray
) -> np.ndarray:
    """A label that people wrote, then one that a set has and the text too, then the commonest full name."""
    is_secondary = np.fromiter(map(concepts.is_secondary, folding.keys), bool)
    merit = counts / np.where(is_secondary, FAR_COMMONER, 1)
    chosen = set(concepts.keys([names[0] for names in inputs.synonyms.merged]))
    merit += (np.fromiter(map(chosen.__contains__, folding.keys), bool) & (counts > 0)) * counts.sum()
    merit[list(folding.labels)] = np.inf
    return merit


def _verdicts(chances: np.ndarray, said: list[Json]) -> dict[str, Any]:
    verdicts = np.array([one.get("verdict") for one in said], object)
    scores = np.select([verdicts == ACCEPT, verdicts == REJECT], [1, 0], chances.round(4))
    is_open = np.equal(verdicts, np.array(None))
    return {"score": scores, "sure": (verdicts == ACCEPT) | (is_open & (scores >= SURE)), "verdict": verdicts}


def _definitions(model: Model, ids: np.ndarray, concept: np.ndarray, said: list[Json]) -> list[Json | None]:
    """What people wrote, or else that of the first name which has one."""
    text, known = model.get(TEXT), model.get(DEFINITIONS)
    rows = positions_in(known.term, ids)
    rows = rows[best_of(concept, (rows >= 0).astype(np.int8))]
    defined, rows = np.flatnonzero(rows >= 0), rows[rows >= 0]
    documents = take_chunked(text.documents["id"], text.tokens.document_of(known.sentence[rows]))
    sources = zip(defined.tolist(), known.text.take(rows).to_pylist(), documents.to_pylist(), strict=True)
    found: list[Json | None] = [None] * len(said)
    for number, sentence, document in sources:
        found[number] = {"text": sentence, "document": document}
    for number, one in enumerate(said):
        if "definition" in one:
            found[number] = {"text": one["definition"], "document": None} if one["definition"] else None
    return found


def _memberships(
    concepts: Concepts,
    sets: Mapping[str, Sequence[Json]],
    keys: list[Key],
    concept: np.ndarray,
    said: list[Json],
) -> dict[str, Any]:
    """A code that people wrote goes before that of a set's member."""
    owners = defaultdict(list)
    for name, members in sets.items():
        codes = (member["code"] for member in members for _ in range(1 + len(member["aliases"])))
        for key, code in zip(concepts.keys(phrases_of(members)), codes, strict=True):
            owners[key].append((name, code))
    member_of: list[Sequence[str]] = [()] * len(said)
    chosen = [one.get("code") for one in said]
    for key, number in zip(keys, concept.tolist(), strict=True):
        for name, code in owners.get(key, ()):
            member_of[number], chosen[number] = sorted({*member_of[number], name}), chosen[number] or code
    return {"member_of": member_of, "code": chosen}
