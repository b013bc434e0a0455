"""Finds and describes the candidates in one batch of sentences."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from termloom_services.arrays.masks import count_within
from termloom_services.corpus.matching import Matches
from termloom_services.relations.candidates.arguments import Argument
from termloom_services.relations.candidates.assertion import assertions
from termloom_services.relations.candidates.clauses import clause_columns
from termloom_services.relations.candidates.cues import cues
from termloom_services.relations.candidates.excerpt import Excerpt
from termloom_services.relations.candidates.extents import Extent, with_extents
from termloom_services.relations.candidates.features import features
from termloom_services.relations.candidates.graph import AND, normalised_arcs
from termloom_services.relations.candidates.naming import Named, Naming
from termloom_services.relations.candidates.pairs import ArgumentPairs
from termloom_services.relations.candidates.paths import find_paths
from termloom_services.relations.candidates.phrases import phrases
from termloom_services.relations.candidates.spans import ArgumentSpans, find_arguments, pair_up, with_judged

# Any two terms are too many: they count where a few steps, or without a parse a few words, join them.
_TERM_STEPS, _TERM_GAP = 3, 5
_NAME_SHARE = 0.2


@dataclass(frozen=True)
class SideFinder:
    """Finds and names the heads or the tails."""

    argument: Argument
    known: ArgumentSpans
    judged: ArgumentSpans
    naming: Naming

    def find(self, excerpt: Excerpt, sentences: np.ndarray) -> tuple[ArgumentSpans, Named]:
        found = find_arguments(excerpt, self.known.within(excerpt, sentences), self.argument)
        found = with_extents(excerpt, found) if self.argument.open_set else found
        spans = with_judged(excerpt, found, self.judged.within(excerpt, sentences))
        named = self.naming.of(excerpt, spans, sentences)
        kept = (spans.extent <= 0) | ~named.rejected | self.is_judged(excerpt, sentences, spans)
        return spans.take(kept), named.take(np.flatnonzero(kept))

    def is_judged(self, excerpt: Excerpt, sentences: np.ndarray, spans: ArgumentSpans) -> np.ndarray:
        return np.isin(spans.places, self.judged.within(excerpt, sentences).places)


def describe_batch(
    excerpt: Excerpt, sentences: np.ndarray, source: np.ndarray, *finders: SideFinder
) -> dict[str, Any]:
    """Arrays by name. `sentences` and `source` number the excerpt's sentences and tokens in the text."""
    head, tail = (finder.argument for finder in finders)
    heads, head_names = finders[0].find(excerpt, sentences)
    tails, tail_names = (heads, head_names) if tail == head else finders[1].find(excerpt, sentences)
    head_respelled, tail_respelled = _respelled(excerpt, heads, head), _respelled(excerpt, tails, tail)
    h, t = pair_up(excerpt, heads, tails)
    judged = (
        finders[0].is_judged(excerpt, sentences, heads)[h]
        & finders[1].is_judged(excerpt, sentences, tails)[t]
    )
    qualified = (heads.extent[h] == Extent.QUALIFIED) | (tails.extent[t] == Extent.QUALIFIED)
    distinct = (head_names.key[h] != tail_names.key[t]) & (
        ~qualified | _are_apart(heads.take(h), tails.take(t))
    )
    h, t, judged = (rows[distinct | judged] for rows in (h, t, judged))
    named = np.zeros(len(excerpt), bool)
    named[heads.end - 1] = named[tails.end - 1] = True
    paths = find_paths(excerpt, normalised_arcs(excerpt, named), heads.take(h), tails.take(t))
    pairs = ArgumentPairs(excerpt, heads.take(h), tails.take(t), paths)
    if head.any_term or tail.any_term:
        close = _are_close(pairs, heads.take(h), tails.take(t)) | judged
        h, t = h[close], t[close]
        pairs = ArgumentPairs(excerpt, heads.take(h), tails.take(t), paths.take(close))

    head_names = head_names.take(h)
    tail_names = finders[1].naming.beside(tail_names.take(t), head_names)
    head_names = finders[0].naming.beside(head_names, tail_names)
    feature_row, feature_key, feature_value = features(pairs, head_names.key, tail_names.key)
    columns = {
        "sentence": sentences[heads.sentence[h]],
        "assertion": assertions(excerpt, pairs.heads, pairs.tails, pairs.paths),
        "pattern": pairs.pattern,
        "lexicalised": pairs.lexicalised,
        "phrase": phrases(pairs),
        "feature_row": feature_row,
        "feature_key": feature_key,
        "feature_value": feature_value,
        "cues": cues(pairs, head_respelled[h].astype(int) + tail_respelled[t]),
        **{f"clause:{name}": column for name, column in clause_columns(pairs).items()},
    }
    # Between the two names of "Davenport, Iowa", the whole is no choice.
    parts = (heads.extent[h] == -Extent.QUALIFIED) & (tails.extent[t] == -Extent.QUALIFIED) & (pairs.gap == 1)
    for side, spans, names in (("head", heads.take(h), head_names), ("tail", tails.take(t), tail_names)):
        columns[f"{side}_start"] = spans.first_character.astype(np.int32)
        columns[f"{side}_end"] = spans.end_character.astype(np.int32)
        columns[f"{side}_token"] = source[spans.end - 1].astype(np.int32)
        columns[f"{side}_confidence"] = spans.confidence.astype(np.float32)
        columns[f"{side}_member"], columns[f"{side}_name"] = names.key, names.name
        columns[f"{side}_extent"] = spans.extent * ~parts
        columns[f"{side}_written"] = names.written
    return columns


def _are_apart(heads: ArgumentSpans, tails: ArgumentSpans) -> np.ndarray:
    return (heads.end_character <= tails.first_character) | (tails.end_character <= heads.first_character)


def _are_close(pairs: ArgumentPairs, heads: ArgumentSpans, tails: ArgumentSpans) -> np.ndarray:
    excerpt, paths = pairs.words, pairs.paths
    verbs, content = (
        count_within(flags, *pairs.between) for flags in (excerpt.is_known_verb, excerpt.is_content)
    )
    adjacent = (pairs.gap <= _TERM_GAP) & ((verbs == 0) | (content <= 1))
    close = np.where(excerpt.parsed[heads.start], paths.length <= _TERM_STEPS, adjacent)
    # Items of one list have nothing to do with each other, and each has its own arc to the rest.
    return (
        close
        & _are_apart(heads, tails)
        & (pairs.order != 2)
        & (~(paths.steps == AND).any(axis=1) | (pairs.gap <= 1))
    )


def _respelled(excerpt: Excerpt, spans: Matches, argument: Argument) -> np.ndarray:
    """ "bush" for the member "Bush", but not "aspirin" for "Aspirin": the text tells which is a name."""
    capitalised = np.array([phrase[:1].isupper() for phrase in argument.phrases] + [False])[spans.phrase]
    upper, lower = (excerpt.regex_mask(pattern)[spans.start] for pattern in (r"^\p{Lu}", r"^\p{Ll}"))
    telling = excerpt.shifted(excerpt.regex_mask(r"^[\p{Ll},]"), -1)[spans.start]
    as_name, as_word = (np.bincount(spans.phrase + 1, telling & case) for case in (upper, lower))
    return capitalised & lower & (as_name > _NAME_SHARE * as_word)[spans.phrase + 1]
