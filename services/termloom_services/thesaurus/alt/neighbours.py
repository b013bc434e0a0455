"""The method of the ALT thesis: word2vec's nearest neighbours on cleaned text, with two cut-offs."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pyarrow as pa

from termloom_services.annotation import Pos, Text
from termloom_services.arrays.groups import commonest, ranks
from termloom_services.arrays.ranges import offsets_of, spread
from termloom_services.arrays.strings import encode, fold_all, positions, regex_mask, strings
from termloom_services.corpus.cleaned import CleanedTokens, cleaned_tokens
from termloom_services.corpus.samples import CORPUS, SegmentedCorpus
from termloom_services.languages.language import get_language
from termloom_services.parts import Part
from termloom_services.results.thesaurus import Headwords, Link, Suggestions
from termloom_services.results.word_list import WordList
from termloom_services.thesaurus.filters import far_enough
from termloom_services.thesaurus.options import Options
from termloom_services.vectors.neighbours import nearest
from termloom_services.vectors.settings import Word2Vec
from termloom_services.vectors.store import Vectors, unit_rows
from termloom_services.vectors.word2vec import train
from termloom_shared.plain import Progress, no_progress

_COLLAPSED = 0.9
_SPARE_NEIGHBOURS = 10  # Filters by spelling and part of speech come after the search.


def vectors_part(options: Options, *, rare: bool = False) -> Part[Vectors]:
    training = (
        replace(options.training, architecture="skipgram", hierarchical=True) if rare else options.training
    )
    settings = {"min_count": options.min_count, "stop_words": options.stop_words, **asdict(training)}
    settings["around_below"] = options.rare_below if rare else None
    return Part("alt_vectors", Vectors, f"{__name__}:train_on_cleaned", (CORPUS,), settings, version=3)


def train_on_cleaned(
    corpus: SegmentedCorpus,
    *,
    min_count: int,
    stop_words: list[str] | None,
    around_below: int | None,
    progress: Progress = no_progress,
    **training: Any,
) -> Vectors:
    """With `around_below`, only the paragraphs that hold a word rarer than that are used."""
    text = corpus.sample().text
    cleaned = cleaned_for(text, stop_words)
    counted = ~text.tokens.per_token(text.repeated)[cleaned.token]
    counts = np.bincount(cleaned.word[counted], minlength=len(cleaned.words))
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= min_count)]
    row = np.full(len(counts), -1, np.int32)
    row[order] = np.arange(len(order))
    tokens, starts = np.where(counted, row[cleaned.word], -1), cleaned.context_starts
    if around_below:
        rare = np.flatnonzero((tokens >= 0) & (counts[cleaned.word] < around_below))
        contexts = np.unique(np.searchsorted(starts, rare, side="right") - 1)
        tokens = tokens[spread(starts[contexts], starts[contexts + 1])[1]]
        starts = offsets_of(np.diff(starts)[contexts])
    matrix = train(tokens, starts, len(order), Word2Vec(**training), progress=progress)
    return Vectors(cleaned.words.take(order), matrix, counts[order])


def cleaned_for(text: Text, stop_words: list[str] | None) -> CleanedTokens:
    return cleaned_tokens(text, get_language(text.language).stop_words if stop_words is None else stop_words)


def count_spellings(corpus: SegmentedCorpus, words: pa.Array) -> np.ndarray:
    """How often the whole corpus has each in any case. The matcher counts those that are several tokens."""
    lower = fold_all(corpus.text.tokens.forms, dotless_i=get_language(corpus.text.language).dotless_i)
    spellings, spelling = encode(lower)
    counts = np.bincount(spelling, corpus.words.vocabulary.uses, len(spellings) + 1).astype(np.int64)
    counts = counts[positions(fold_all(words), spellings)]
    joined = np.flatnonzero((counts == 0) & regex_mask(words, "['’-]"))
    counts[joined] = corpus.count(words.take(joined).to_pylist())
    return counts


def headwords_of(keys: pa.Array, counts: np.ndarray, lists: Sequence[WordList]) -> Headwords:
    """Parts of speech come from the word lists."""
    size = len(keys)
    no_forms = pa.LargeListArray.from_arrays(np.zeros(size + 1, np.int64), strings([]))
    words = Headwords.of(keys, no_forms, np.zeros(size, np.uint8), counts, counts)
    for one in reversed(lists):
        tagged = np.flatnonzero(one.pos)
        position, rows = words.find(one.words.take(tagged).to_pylist())
        words.pos[rows] = one.pos[tagged[position]]
    return words


def suggest(
    words: Headwords,
    matrix: np.ndarray,
    rare: Vectors | None,
    listed: np.ndarray,
    options: Options,
    progress: Progress,
    only: np.ndarray | None = None,
) -> Suggestions:
    """`matrix` has unit rows. With `pos_vote`, the untagged words get a part of speech in place.

    Without `rare`, it may be for `only` some rows.
    """
    served_apart = words.count < (options.rare_below if rare else 0)
    found = [
        _neighbours(
            matrix, np.flatnonzero(~served_apart) if only is None else only, listed, options, progress
        )
    ]
    if rare:
        found.append(
            _neighbours(unit_rows(rare.matrix), np.flatnonzero(served_apart), listed, options, progress)
        )
    row, target, cosine = map(np.concatenate, zip(*found, strict=True))
    order = np.argsort(row, kind="stable")
    order = order[far_enough(words.term, row[order], target[order], options)]
    row, target, cosine = row[order], target[order], cosine[order]
    kept = cosine >= options.min_share_of_best * cosine[np.searchsorted(row, row)]
    if options.pos_vote:
        voting = kept & (words.pos[target] != Pos.UNKNOWN)
        voted = commonest(row[voting], words.pos[target[voting]], len(words))
        words.pos[words.pos == Pos.UNKNOWN] = voted[words.pos == Pos.UNKNOWN]
    found_pairs = Suggestions.guesses(row, target, np.minimum(cosine, 1), np.full(len(row), Link.SYNONYM))
    kept[kept] = ranks(row[kept]) < options.max_suggestions
    return found_pairs.take(kept)


def warning_on(matrix: np.ndarray) -> str | None:
    """Too little training leaves all unit vectors alike, and the cut-offs then let everything through."""
    mean = matrix.mean(axis=0)
    if (usual := float(mean @ mean)) < _COLLAPSED:
        return None
    return (
        f"Any two words have a cosine of about {usual:.2f}, so the suggestions are mostly noise. The text is "
        "too small for these settings: raise `epochs` and `sample`, or use the default method."
    )


def _neighbours(
    matrix: np.ndarray, rows: np.ndarray, listed: np.ndarray, options: Options, progress: Progress
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    candidates = np.flatnonzero(listed).astype(np.int32)
    itself = np.where(listed, np.cumsum(listed) - 1, -1)[rows]
    wanted = options.max_suggestions + _SPARE_NEIGHBOURS
    index, cosine = nearest(matrix[rows], matrix[candidates], wanted, skip=itself, progress=progress)
    query, rank = np.nonzero((cosine >= options.min_cosine) & (cosine > 0))
    return rows[query].astype(np.int32), candidates[index[query, rank]], cosine[query, rank]
