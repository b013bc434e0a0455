"""Scores a relation against gold: distinct (document, head, tail), with a sweep over the cut-off."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

import numpy as np
import pyarrow as pa
import regex

from termloom_services.annotation import DOCUMENT_COLUMNS, Text
from termloom_services.arrays.strings import among
from termloom_services.evaluation.plots import line_plot
from termloom_services.evaluation.relation_gold import GoldDocument
from termloom_services.parts import TEXT, Model
from termloom_services.relations.candidates.index import Candidates
from termloom_services.relations.definition import Definition
from termloom_services.relations.ice import verb_growth
from termloom_services.relations.ice.lemma_vectors import LEMMA_VECTORS
from termloom_services.relations.pipeline import Outcome, apply, judgements_of, learn, new_candidates
from termloom_services.results.mentions import Mentions, Scores, describe_mentions
from termloom_services.results.relations import Selection, selected_rows
from termloom_shared.errors import InvalidInput
from termloom_shared.plain import Json
from termloom_shared.spelling import fold

Key = tuple[str, str, str]

_SWEEP = [round(0.05 * step, 2) for step in range(1, 21)]
_MEASURES = ("precision", "recall", "f1")
_LISTED = 20


@dataclass(frozen=True)
class Learned:
    """A stored relation, as an evaluation needs it."""

    definition: Definition
    candidates: Candidates
    outcome: Outcome


def evaluate_relation(
    model: Model,
    learned: Learned,
    gold: dict[str, GoldDocument],
    analyse: Callable[[pa.Table], Text],
    kind: str | None = None,
    match: str = "exact",
) -> Json:
    """Gold documents that the corpus lacks are analysed. Seed pairs and judged mentions are not scored."""
    definition, candidates, outcome = learned.definition, learned.candidates, learned.outcome
    vectors = model.get(LEMMA_VECTORS) if definition.method in verb_growth.WITH_VECTORS else None
    kind = _chosen_type(gold, kind)
    documents = _by_corpus_id(gold, model.get(TEXT).documents["id"].to_pylist())
    known = {name for name, (in_corpus, _) in documents.items() if in_corpus}
    texts = {
        name: one.text
        for name, (in_corpus, one) in documents.items()
        if not in_corpus and one.text is not None
    }
    if not known and not texts:
        detail = f"The corpus has none of the gold's documents, such as {min(documents)!r}."
        raise InvalidInput("gold_not_in_corpus", f"{detail} Use its ids, or send the texts too.")
    fresh = None
    if texts:
        table = pa.Table.from_pylist(
            [{"id": name, "text": text} for name, text in texts.items()], DOCUMENT_COLUMNS
        )
        fresh = new_candidates(analyse(table), model, candidates)

    def key(document: str, head: str, tail: str) -> Key:
        return document, _comparable(head, match), _comparable(tail, match)

    def keys(mentions: Mentions, scores: Scores, rows: np.ndarray) -> Iterable[tuple[Key, float]]:
        for one in describe_mentions(mentions, scores, rows):
            yield key(one["document"], one["head"]["text"], one["tail"]["text"]), one["confidence"]

    judged = {
        one for one, _ in keys(candidates.mentions, outcome.scores, np.flatnonzero(outcome.scores.verdict))
    }
    seed_pairs = {key("", *pair) for pair in definition.seed_pairs}

    def scored(one: Key) -> bool:
        return one not in judged and ("", *one[1:]) not in seed_pairs

    listed = {
        key(name, head, tail)
        for name in (*known, *texts)
        for label, head, tail in documents[name][1].relations
        if kind is None or label is None or label.lower() == kind
    }
    expected = set(filter(scored, listed))

    def found_by(outcome: Outcome, least: float) -> dict[Key, float]:
        """With the confidence of each one's surest mention."""
        mentions = candidates.mentions
        rows = selected_rows(mentions, outcome.scores, Selection(least))[::-1]
        in_gold = among(mentions.sentences["document"], known)
        found = dict(keys(mentions, outcome.scores, rows[in_gold[mentions.sentence[rows]]]))
        if fresh is not None:
            scores = apply(fresh, outcome)
            found |= keys(
                fresh.mentions, scores, selected_rows(fresh.mentions, scores, Selection(least))[::-1]
            )
        return {one: confidence for one, confidence in found.items() if scored(one)}

    def with_similarity(similarity: float) -> Outcome:
        verbs = verb_growth.grow_verbs(
            candidates, outcome.seeds, replace(definition, similarity=similarity), vectors
        )
        return learn(
            candidates, replace(outcome.seeds, verbs=verbs), judgements_of(candidates, outcome.scores)
        )

    cutoff = outcome.scores.cutoff
    result = set(found_by(outcome, cutoff))
    if vectors is None:
        ranked = found_by(outcome, _SWEEP[0])
        sweep = [
            _measures(least, {one for one, sure in ranked.items() if sure >= least}, expected)
            for least in _SWEEP
        ]
    else:
        sweep = [
            _measures(least, set(found_by(with_similarity(least), cutoff)), expected) for least in _SWEEP
        ]
    swept = "confidence" if vectors is None else "similarity"
    series = {name: (_SWEEP, [row[name] for row in sweep]) for name in _MEASURES}
    return {
        **_measures(cutoff if vectors is None else definition.similarity, result, expected),
        "expected": len(expected),
        "not_scored": len(listed) - len(expected),
        "documents": len(known) + len(texts),
        "missing_documents": len(documents) - len(known) - len(texts),
        "missed": sorted(expected - result)[:_LISTED],
        "wrong": sorted(result - expected)[:_LISTED],
        "swept": swept,
        "sweep": sweep,
        "plot": line_plot(
            series, title="Scores by cut-off", x_label=f"least {swept}", y_label="score"
        ).decode(),
    }


def _measures(cutoff: float, found: set[Key], expected: set[Key]) -> Json:
    hits = len(found & expected)
    shares = (
        hits / max(len(found), 1),
        hits / max(len(expected), 1),
        2 * hits / max(len(found) + len(expected), 1),
    )
    return {
        "cutoff": cutoff,
        **{name: round(share, 4) for name, share in zip(_MEASURES, shares, strict=True)},
        "found": len(found),
    }


def _comparable(text: str, match: str) -> str:
    words = regex.findall(r"[\p{L}\p{M}\p{N}]+", fold(text)) or [text]
    return " ".join(words) if match == "exact" else words[-1]


def _chosen_type(gold: dict[str, GoldDocument], kind: str | None) -> str | None:
    types = Counter(
        label.lower() for document in gold.values() for label, _, _ in document.relations if label
    )
    if (kind is None and len(types) > 1) or (kind is not None and types and kind.lower() not in types):
        names = ", ".join(name for name, _ in types.most_common(_LISTED))
        raise InvalidInput(
            "gold_type_needed", f"The gold has the relation types {names}. Name one of them as the type."
        )
    return kind.lower() if kind else None


def _by_corpus_id(gold: dict[str, GoldDocument], ids: list[str]) -> dict[str, tuple[bool, GoldDocument]]:
    """And whether the corpus has it. A file may lie in another folder than it did when it was uploaded."""
    exact, by_name = set(ids), defaultdict(list)
    for one in ids:
        by_name[one.rpartition("/")[2]].append(one)
    gold_names = Counter(PurePosixPath(name).name for name in gold)
    documents = {}
    for name, document in gold.items():
        file = PurePosixPath(name).name
        moved = (
            name not in exact
            and file.endswith(".txt")
            and len(by_name.get(file, ())) == gold_names[file] == 1
        )
        documents[by_name[file][0] if moved else name] = (moved or name in exact, document)
    return documents
