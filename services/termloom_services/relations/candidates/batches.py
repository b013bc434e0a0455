"""Finds and describes the candidates in one batch of sentences."""

from typing import Any

import numpy as np

from termloom_services.arrays.keys import sequence_keys, string_keys
from termloom_services.arrays.masks import count_within
from termloom_services.arrays.strings import strings
from termloom_services.corpus.matching import Matches
from termloom_services.relations.candidates.arguments import Argument, Listed, find_arguments, pair_up
from termloom_services.relations.candidates.assertion import assertions
from termloom_services.relations.candidates.clauses import clause_columns
from termloom_services.relations.candidates.cues import cues
from termloom_services.relations.candidates.excerpt import Excerpt
from termloom_services.relations.candidates.features import features
from termloom_services.relations.candidates.graph import AND, normalised_arcs
from termloom_services.relations.candidates.pairs import ArgumentPairs
from termloom_services.relations.candidates.paths import find_paths
from termloom_services.relations.candidates.phrases import phrases

# Any two terms are too many: they count where a few steps, or without a parse a few words, join them.
_TERM_STEPS, _TERM_GAP = 3, 5
_NAME_SHARE = 0.2


def describe_batch(
    excerpt: Excerpt, listed: list[Listed], source: np.ndarray, head: Argument, tail: Argument
) -> dict[str, Any]:
    """Arrays by name. `source` is the corpus's token for each of the excerpt's."""
    heads = find_arguments(excerpt, listed[0], head)
    tails = heads if tail == head else find_arguments(excerpt, listed[1], tail)
    head_member, head_names, head_respelled = _members(excerpt, heads, head)
    tail_member, tail_names, tail_respelled = _members(excerpt, tails, tail)
    h, t = pair_up(excerpt, heads, tails)
    h, t = (rows[head_member[h] != tail_member[t]] for rows in (h, t))
    named = np.zeros(len(excerpt), bool)
    named[heads.end - 1] = named[tails.end - 1] = True
    paths = find_paths(excerpt, normalised_arcs(excerpt, named), heads.take(h), tails.take(t))
    pairs = ArgumentPairs(excerpt, heads.take(h), tails.take(t), paths)
    if head.any_term or tail.any_term:
        verbs, content = (
            count_within(flags, *pairs.between) for flags in (excerpt.is_known_verb, excerpt.is_content)
        )
        adjacent = (pairs.gap <= _TERM_GAP) & ((verbs == 0) | (content <= 1))
        close = np.where(excerpt.parsed[heads.start[h]], paths.length <= _TERM_STEPS, adjacent)
        # Items of one list have nothing to do with each other, and each has its own arc to the rest.
        close &= (pairs.order != 2) & (~(paths.steps == AND).any(axis=1) | (pairs.gap <= 1))
        h, t = h[close], t[close]
        pairs = ArgumentPairs(excerpt, heads.take(h), tails.take(t), paths.take(close))

    feature_row, feature_key, feature_value = features(pairs, head_member[h], tail_member[t])
    columns = {
        "sentence": excerpt.sentence[pairs.heads.start],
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
    sides = (
        ("head", pairs.heads, head_member[h], head_names.take(h)),
        ("tail", pairs.tails, tail_member[t], tail_names.take(t)),
    )
    for (side, spans, member, names), found in zip(sides, listed, strict=True):
        columns[f"{side}_start"], columns[f"{side}_end"] = found.characters(excerpt, spans)
        columns[f"{side}_token"] = source[spans.end - 1].astype(np.int32)
        columns[f"{side}_member"], columns[f"{side}_name"] = member, names
    return columns


def _members(excerpt: Excerpt, spans: Matches, argument: Argument) -> tuple[Any, ...]:
    """Each span's member, as a key and a name, and whether it is a name that stands in lower case."""
    tokens = excerpt.text.tokens
    sentence = excerpt.sentence[spans.start]
    origin = tokens.start[excerpt.bounds[sentence]]
    sentences = tokens.sentences.to_pylist()
    bounds = (sentence, tokens.start[spans.start] - origin, tokens.end[spans.end - 1] - origin)
    spelled = [sentences[at][start:end] for at, start, end in zip(*(b.tolist() for b in bounds), strict=True)]
    listed, members = list(argument.phrases), list(argument.phrases.values())
    names = [
        members[phrase] if phrase >= 0 else text
        for phrase, text in zip(spans.phrase.tolist(), spelled, strict=True)
    ]
    unlisted = sequence_keys(excerpt.name_key, spans.start, spans.end)
    keys = np.where(spans.phrase >= 0, np.append(string_keys(members), np.uint64(0))[spans.phrase], unlisted)
    return keys, strings(names), _respelled(excerpt, spans, listed)


def _respelled(excerpt: Excerpt, spans: Matches, listed: list[str]) -> np.ndarray:
    """ "bush" for the member "Bush", but not "aspirin" for "Aspirin": the text tells which is a name."""
    capitalised = np.array([phrase[:1].isupper() for phrase in listed] + [False])[spans.phrase]
    upper, lower = (excerpt.regex_mask(pattern)[spans.start] for pattern in (r"^\p{Lu}", r"^\p{Ll}"))
    telling = excerpt.shifted(excerpt.regex_mask(r"^[\p{Ll},]"), -1)[spans.start]
    as_name, as_word = (np.bincount(spans.phrase + 1, telling & case) for case in (upper, lower))
    return capitalised & lower & (as_name > _NAME_SHARE * as_word)[spans.phrase + 1]
