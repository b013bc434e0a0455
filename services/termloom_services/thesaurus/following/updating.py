"""Keeps what a thesaurus has learnt, drops what is gone from the corpus, and folds in what is new."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from termloom_services.arrays.groups import pair_keys, positions_in
from termloom_services.arrays.records import join_rows, take_rows
from termloom_services.arrays.strings import positions
from termloom_services.corpus.concepts.links import NAME_LINKS, Doubt
from termloom_services.corpus.excerpts import CorpusExcerpt
from termloom_services.corpus.samples import CORPUS
from termloom_services.parts import Model
from termloom_services.results.synonym_ranking import best_first, shortlist
from termloom_services.results.thesaurus import (
    Link,
    Suggestions,
    SynonymCandidates,
    ThesaurusTables,
)
from termloom_services.results.word_list import WordList
from termloom_services.thesaurus.alt import neighbours as alt
from termloom_services.thesaurus.building import listed_words, notes_on, origin_of
from termloom_services.thesaurus.default.candidates import undirected
from termloom_services.thesaurus.default.lexicon import with_links
from termloom_services.thesaurus.default.ranking import allowed_among, certain_from, linked_names
from termloom_services.thesaurus.following import folding
from termloom_services.thesaurus.following.embedding import embed
from termloom_services.thesaurus.following.headwords import merged, new_words, recounted
from termloom_services.thesaurus.following.losses import extant_definitions, still_stated
from termloom_services.thesaurus.options import Options
from termloom_shared.plain import Progress, no_progress


def can_follow(model: Model, old: ThesaurusTables) -> bool:
    """It rests on the model's full training, and the text that it has not seen fits into a sample."""
    corpus = model.get(CORPUS)
    history, origin = corpus.catalog.history, origin_of(corpus)
    if not history["increments"] or old.origin.get("training") != origin["training"]:
        return False
    return len(corpus.excerpt(corpus.outside(set(old.origin["shards"]))).tokens) <= history["sample_tokens"]


def follow(
    model: Model,
    old: ThesaurusTables,
    options: Options,
    lists: Sequence[WordList] = (),
    *,
    progress: Progress = no_progress,
) -> ThesaurusTables:
    """`old` has the same options and lists. A shard that has lost documents counts as gone, and as new."""
    corpus, seen, is_alt = model.get(CORPUS), set(old.origin["shards"]), options.method == "alt"
    unseen, after_loss = corpus.outside(seen), not seen.issubset(corpus.shards())
    added = corpus.excerpt(unseen)
    kept = recounted(corpus, old.words, options, after_loss=after_loss)
    progress(1, 4)
    words, source, past = merged(kept, new_words(corpus, added, old.words, options, lists))
    linked = np.zeros((0, 2), np.int32)
    if not is_alt:
        words, linked = with_links(words, model.get(NAME_LINKS), corpus)
        for_links = np.flatnonzero(old.words.count == 0)
        again = positions(words.term[len(source) :], old.words.term.take(for_links))
        source = np.append(source, np.append(for_links, -1)[again])
    frequent = words.count >= options.min_count
    listed = listed_words(words, frequent | np.isin(np.arange(len(words)), linked), options, lists)
    is_new = listed & ~np.append(old.listed, False)[source]
    progress(2, 4)

    vectors = old.vectors[source]
    vectors[source < 0] = 0
    if len(unknown := np.flatnonzero((source < 0) | (is_new & ~vectors.any(axis=1)))):
        vectors[unknown] = embed(corpus, words, vectors, unknown)
    row = np.full(len(old.words), -1, np.int32)
    row[source[source >= 0]] = np.flatnonzero(source >= 0)
    found = replace(old.suggestions, row=row[old.suggestions.row], target=row[old.suggestions.target])
    notes = notes_on(words, frequent, lists, old.notes["words_past_limit"] + past)
    tables = replace(
        old,
        words=words,
        vectors=vectors,
        listed=listed,
        suggestions=found.take((found.row >= 0) & (found.target >= 0) & listed[found.target]),
        notes=old.notes
        | notes
        | {"warning": old.notes["warning"], "updates": old.notes.get("updates", 0) + 1},
        origin=old.origin | origin_of(corpus),
    )
    progress(3, 4)
    if is_alt:
        own = alt.suggest(words, vectors, None, listed, options, no_progress, np.flatnonzero(is_new))
        found = Suggestions.joined(tables.suggestions, own)
        return replace(tables, suggestions=found.take(best_first(found.row, found.score)))

    defined = replace(old.definitions, row=row[old.definitions.row])
    tables = replace(
        tables,
        candidates=_moved(old.candidates, row),
        definitions=extant_definitions(corpus, defined, unseen) if after_loss else defined,
        quota=np.append(old.quota, np.uint8(0))[source],
    )
    if after_loss:
        rarer = words.matches < np.append(old.words.matches, 0)[source]
        tables = replace(tables, suggestions=still_stated(corpus, tables, rarer))
    return _folded_in(model, added, tables, linked, is_new, options)


def _folded_in(
    model: Model,
    added: CorpusExcerpt,
    tables: ThesaurusTables,
    linked: np.ndarray,
    is_new: np.ndarray,
    options: Options,
) -> ThesaurusTables:
    """What rested on the links between names gives way to the model's present ones."""
    old, words = tables.suggestions, tables.words
    from_links = (old.doubt != Doubt.UNLIKELY) | ((old.link >= Link.VARIANT) & (old.link <= Link.LONG_FORM))
    settled = undirected(old.row, old.target)[old.sure]
    own = [certain_from(linked_names(linked, model.get(NAME_LINKS), settled))]
    defined, stated = folding.read_statements(added, words)
    if is_new.any():
        own += [folding.taxonomy_of(tables, stated, is_new), folding.used_alike(model, tables, is_new)]
    certain, *guessed = (allowed_among(words, tables.listed, options, some) for some in own)
    old = Suggestions.joined(old)  # In the order of its pairs.
    earlier = positions_in(pair_keys(old.row, old.target), pair_keys(certain.row, certain.target))
    certain.sense[earlier >= 0] = old.sense[earlier[earlier >= 0]].clip(1)
    found = Suggestions.joined(certain, tables.suggestions.take(~from_links), *guessed)

    both = join_rows([tables.definitions, defined])
    rows, first = np.unique(both.row, return_index=True)
    return replace(
        tables,
        suggestions=shortlist(found, tables.quota, tables.max_suggestions),
        definitions=take_rows(both, first[rows >= 0]),
    )


def _moved(old: SynonymCandidates, row: np.ndarray) -> SynonymCandidates:
    one, other = row[old.first], row[old.second]
    moved = replace(old, first=np.minimum(one, other), second=np.maximum(one, other))
    moved = moved.take(moved.first >= 0)
    return moved.take(np.argsort(pair_keys(moved.first, moved.second)))
