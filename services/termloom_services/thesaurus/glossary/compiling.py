"""Makes a glossary of the ranked terms, what the text says of them, and what people have said."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from termloom_services.arrays.groups import positions_in
from termloom_services.corpus.concepts.definitions import DEFINITIONS
from termloom_services.corpus.concepts.links import NAME_LINKS
from termloom_services.corpus.matching import count_matches, find
from termloom_services.corpus.terms.index import TERMS
from termloom_services.corpus.terms.keyness import Background
from termloom_services.corpus.terms.ranking import rank_terms
from termloom_services.corpus.words import WORDS
from termloom_services.parts import TEXT, Model
from termloom_services.results.concepts import Concepts, Key
from termloom_services.results.concordance import in_documents
from termloom_services.results.glossary import ACCEPT, COLUMNS, REJECT, SURE, Glossary
from termloom_services.results.members import phrases_of
from termloom_services.thesaurus.glossary.folding import JudgedConcepts
from termloom_shared.plain import Json, KnownSynonyms


@dataclass(frozen=True)
class GlossaryInputs:
    """What people have put into a corpus."""

    statements: Sequence[Json] = ()  # See `JudgedConcepts`.
    synonyms: KnownSynonyms = field(default_factory=KnownSynonyms)
    sets: Mapping[str, Sequence[Json]] = field(default_factory=dict)  # Their members, by their names.


class _Name(NamedTuple):
    term: str
    forms: list[str]
    id: int  # In the term index, or -1.
    matches: int
    chance: float


def compile_glossary(
    model: Model,
    inputs: GlossaryInputs,
    where: Json | None = None,
    background: Background | None = None,
    limit: int | None = None,
) -> Glossary:
    """With a `limit` it has only so many ranked concepts, and none that is rejected or not in the text."""
    model.require(NAME_LINKS, DEFINITIONS)
    concepts = Concepts(inputs.synonyms, model.get(WORDS), model.get(NAME_LINKS))
    judged = JudgedConcepts(concepts, inputs.statements)
    ranked = rank_terms(model, where, background, judged.terms(ACCEPT), judged.terms(REJECT))
    terms = ranked.term.to_pylist()
    keys = concepts.keys(terms)
    numbers = (column.tolist() for column in (ranked.ids, ranked.counts, ranked.chances))
    rows = map(_Name, terms, ranked.forms.to_pylist(), *numbers)
    names = dict(reversed(list(zip(keys, rows, strict=True))))

    heads = [(key, term) for key, term in zip(keys, terms, strict=True) if judged.verdict(key) != REJECT]
    if limit is None:
        heads += [(key, one["term"]) for key, one in judged.said.items() if "verdict" in one]
    heads.sort(key=lambda head: {ACCEPT: -1, REJECT: 1}.get(judged.verdict(head[0]) or "", 0))
    groups = list(islice(filter(None, (judged.take_concept(*head) for head in heads)), limit))
    unranked = {key: term for group in groups for key, term in group.items() if key not in names}
    names |= zip(unranked, _unranked_names(model, list(unranked.values()), where), strict=True)

    definitions = _definitions(model, [names[key].id for key in chain.from_iterable(groups)])
    memberships = _memberships(concepts, inputs.sets)

    def describe(group: dict[Key, str]) -> Json:
        said = judged.said.get(next(iter(group)), {})
        order = sorted(
            group, key=lambda key: (not names[key].matches, concepts.is_secondary(key), -names[key].matches)
        )
        own = [names[key] for key in order]
        return _concept(own, said, definitions, [one for key in order for one in memberships.get(key, ())])

    row_of = {
        key: row for row, group in enumerate(groups) if not judged.verdict(next(iter(group))) for key in group
    }
    asked = dict.fromkeys(row_of[keys[one]] for one in ranked.questions.tolist() if keys[one] in row_of)
    return Glossary(
        pa.Table.from_pylist(list(map(describe, groups)), COLUMNS),
        pa.array([list(map(str, group)) for group in groups], pa.list_(pa.large_string())),
        np.fromiter(asked, np.int32),
        ranked.against,
    )


def _concept(
    names: list[_Name], said: Json, definitions: dict[int, Json], memberships: list[tuple[str, str | None]]
) -> Json:
    """The best label is first among the `names`."""
    verdict, label = said.get("verdict"), said.get("label", names[0].term)
    score = {ACCEPT: 1.0, REJECT: 0.0}.get(verdict or "", round(max(name.chance for name in names), 4))
    labelled = next((name for name in names if label.casefold() == name.term.casefold()), None)
    aliases = [name.term for name in names if name is not labelled]
    spellings = dict.fromkeys(form for name in names for form in (name.term, *name.forms))
    definition = next((definitions[name.id] for name in names if name.id in definitions), None)
    if "definition" in said:
        definition = {"text": said["definition"], "document": None} if said["definition"] else None
    return {
        "term": label,
        "aliases": aliases,
        "forms": [form for form in spellings if form != label],
        "count": labelled.matches if labelled else 0,
        "total": sum(name.matches for name in names),
        "score": score,
        "sure": verdict == ACCEPT or (verdict is None and score >= SURE),
        "verdict": verdict,
        "definition": definition,
        "member_of": sorted({name for name, _ in memberships}),
        "code": said.get("code") or next((code for _, code in memberships if code), None),
    }


def _unranked_names(model: Model, phrases: list[str], where: Json | None) -> list[_Name]:
    words, terms = model.get(WORDS), model.get(TERMS)
    if where:
        found = in_documents(model.get(TEXT), find(words, phrases), where)
        counts = np.bincount(found.phrase, minlength=len(phrases))
    else:
        counts = count_matches(words, phrases)
    names = []
    for phrase, one, count in zip(phrases, terms.ids(words, phrases).tolist(), counts.tolist(), strict=True):
        entry: Json = terms.entry(one) if one >= 0 else {"term": phrase, "forms": []}
        names.append(_Name(entry["term"], entry["forms"], one, count, 0))
    return names


def _definitions(model: Model, ids: list[int]) -> dict[int, Json]:
    text, definitions = model.get(TEXT), model.get(DEFINITIONS)
    rows = positions_in(definitions.term, np.array(ids, int))
    rows = rows[rows >= 0]
    documents = text.documents["id"].take(text.tokens.document_of(definitions.sentence[rows]))
    columns = definitions.term[rows].tolist(), definitions.text.take(rows).to_pylist(), documents.to_pylist()
    return {term: {"text": says, "document": document} for term, says, document in zip(*columns, strict=True)}


def _memberships(
    concepts: Concepts, sets: Mapping[str, Sequence[Json]]
) -> dict[Key, list[tuple[str, str | None]]]:
    """For each name, the sets that have it, with its code there."""
    memberships = defaultdict(list)
    for name, members in sets.items():
        codes = (member["code"] for member in members for _ in range(1 + len(member["aliases"])))
        for key, code in zip(concepts.keys(phrases_of(members)), codes, strict=True):
            memberships[key].append((name, code))
    return memberships
