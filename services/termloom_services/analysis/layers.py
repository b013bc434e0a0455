"""Moves annotation between sentences, batches and shards."""

from collections.abc import Sequence

import numpy as np

from termloom_services.annotation import Entities, Layers, Parses, Tags, Tokens
from termloom_services.arrays.ranges import row_items
from termloom_services.arrays.strings import compact, unify

# Layers, where their sentences start, and the number that each of these has in the target.
Placed = tuple[Layers, np.ndarray, np.ndarray]

_COLUMNS = {"tags": ("lemma", "pos"), "entities": ("kind", "begins"), "parses": ("head", "dep")}


def overlay(tokens: Tokens, sources: Sequence[Placed]) -> Layers:
    """Layers for `tokens` out of what the sources cover. Later ones win. Lemmas default to the spelling."""
    lemmas, (of_form, *moves) = unify([tokens.forms, *(layers.tags.lemmas for layers, _, _ in sources)])
    size, sentences = len(tokens.form), len(tokens.opens_block)
    result = Layers(
        Tags(np.zeros(sentences, bool), lemmas, of_form[tokens.form], np.zeros(size, np.uint8)),
        Entities(np.zeros(sentences, bool), np.zeros(size, np.uint8), np.zeros(size, bool)),
        Parses(np.zeros(sentences, bool), np.zeros(size, np.int16), np.zeros(size, np.uint8)),
    )
    for (layers, starts, places), move in zip(sources, moves, strict=True):
        for name, columns in _COLUMNS.items():
            source, target = getattr(layers, name), getattr(result, name)
            if not len(covered := np.flatnonzero(source.covered)):
                continue
            target.covered[places[covered]] = True
            read, written = row_items(starts, covered), row_items(tokens.sentence_starts, places[covered])
            for column in columns:
                values = getattr(source, column)[read]
                getattr(target, column)[written] = move[values] if column == "lemma" else values
    return result


def share_among_copies(layers: Layers, sentence_starts: np.ndarray, original: np.ndarray) -> None:
    """Uncovered sentences get the annotation of a covered one with the same `original`."""
    for name, columns in _COLUMNS.items():
        layer = getattr(layers, name)
        donor = np.full(len(original), -1)
        donor[original[layer.covered]] = np.flatnonzero(layer.covered)
        if not len(takers := np.flatnonzero(~layer.covered & (donor[original] >= 0))):
            continue
        read = row_items(sentence_starts, donor[original[takers]])
        written = row_items(sentence_starts, takers)
        layer.covered[takers] = True
        for column in columns:
            getattr(layer, column)[written] = getattr(layer, column)[read]


def keep_sentences(layers: Layers, tokens: Tokens, kept: np.ndarray) -> Layers:
    tags, entities, parses, items = layers.tags, layers.entities, layers.parses, tokens.per_token(kept)
    return Layers(
        Tags(tags.covered[kept], *compact(tags.lemmas, tags.lemma[items]), tags.pos[items]),
        Entities(entities.covered[kept], entities.kind[items], entities.begins[items]),
        Parses(parses.covered[kept], parses.head[items], parses.dep[items]),
    )
