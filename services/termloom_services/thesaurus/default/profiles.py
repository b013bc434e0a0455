"""How each word is used: the contexts that it stands in, and the places where it occurs."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from termloom_services.annotation import Dep
from termloom_services.arrays.groups import numbered
from termloom_services.arrays.keys import mix
from termloom_services.corpus.contexts import WINDOWS, Contexts, count_contexts
from termloom_services.corpus.samples import SegmentedCorpus
from termloom_services.thesaurus.default.lexicon import Lexicon
from termloom_services.vectors.ngrams import tf_idf
from termloom_services.vectors.settings import Word2Vec
from termloom_services.vectors.sparse import count_pairs, ppmi, svd
from termloom_services.vectors.store import Vectors, unit_rows
from termloom_services.vectors.word2vec import train
from termloom_shared.plain import Progress, no_progress

_MOST_OCCURRENCES = 10_000  # More of one word add time and next to nothing else.
_MOST_AS_MODIFIER = 20
_PASSAGE_SENTENCES, _SECTION_SENTENCES = 8, 20
_SUBJECTS = 96
_NEVER_THINNED = 250  # A small corpus has no occurrences to spare.
_TRAINED_TOKENS = 40_000_000


@dataclass(frozen=True)
class WordProfiles:
    """A unit row for each word that is common enough, in the lexicon's order."""

    contexts: csr_array
    grammar: csr_array  # Only the function words around it: persons, acts and substances differ here.
    sentences: csr_array
    passages: csr_array
    dispersion: np.ndarray  # float32: a word's passages over its occurrences; low if it comes in bursts.
    subjects: np.ndarray  # Latent semantic analysis of the sections, which says something of rare words too.
    local: csr_array  # Its neighbours, each together with the document: two words that one text uses alike.


class _Segment(NamedTuple):
    """Some of the lexicon's occurrences in one segment of the sample."""

    contexts: Contexts
    content: np.ndarray
    first_document: int


# Gives one kind of context: the words that have it, and each one's.
_Reader = Callable[[_Segment], tuple[np.ndarray, np.ndarray]]


def build_profiles(
    corpus: SegmentedCorpus, lexicon: Lexicon, *, min_count: int, progress: Progress = no_progress
) -> WordProfiles:
    size = int(np.count_nonzero(lexicon.words.count >= min_count))
    places = _places(corpus, lexicon, size)
    segments = list(_sampled_occurrences(corpus, lexicon, size))

    def counts(read: _Reader) -> csr_array:
        """Without the contexts that only one word has."""
        found = count_contexts(map(read, segments), size)[1]
        return found[:, np.flatnonzero(np.diff(found.indptr) > 1)].tocsr()

    grammar = unit_rows(_side_by_side(map(counts, _GRAMMAR)).sqrt())
    local = _side_by_side(counts(partial(_nearest_in_document, side)) for side in (0, 1))
    # A context counts for the less, the more words of the document have it.
    local.data = 1 / np.sqrt(np.bincount(local.indices)[local.indices] - 1, dtype=np.float32)
    parsed = float(np.concatenate([one.contexts.text.parses.covered for one in segments]).mean())
    views: list[csr_array] = []
    for share, readers in _views(parsed):
        progress(len(views), 6)
        views.append(unit_rows(_side_by_side(_weighted(counts(read)) for read in readers)) * share**0.5)
    segments.clear()
    contexts = _side_by_side(views)
    views.clear()
    return WordProfiles(contexts=unit_rows(contexts), grammar=grammar, local=local, **places)


def _sampled_occurrences(corpus: SegmentedCorpus, lexicon: Lexicon, size: int) -> Iterator[_Segment]:
    random, documents = np.random.default_rng(0), 0
    for text, own in lexicon.by_segment(corpus):
        found = own.occurrences().take(own.word < size)
        # The first part of a compound says little about the word on its own.
        modifies = np.isin(text.parses.dep[found.end - 1], (Dep.COMPOUND, Dep.FLAT))
        chance = random.random(len(found), np.float32) * lexicon.words.count[found.phrase]
        sampled = found.take(chance < np.where(modifies, _MOST_AS_MODIFIER, _MOST_OCCURRENCES))
        yield _Segment(Contexts(text, own.token_word.take, sampled), own.content, documents)
        documents += len(text.documents)


def _places(corpus: SegmentedCorpus, lexicon: Lexicon, size: int) -> dict[str, Any]:
    """The fields of `WordProfiles` that say where the words occur."""
    by_sentence, by_passage, by_section = (list[csr_array]() for _ in range(3))
    for text, own in lexicon.by_segment(corpus):
        found = own.occurrences().take(own.word < size)
        sentence = text.tokens.sentence_of(found.start)
        in_document = sentence - text.tokens.document_starts[text.tokens.document_of(sentence)]
        by_sentence.append(count_pairs(found.phrase, sentence, (size, sentence.max(initial=0) + 1)))
        for blocks, length in ((by_passage, _PASSAGE_SENTENCES), (by_section, _SECTION_SENTENCES)):
            distinct, place = numbered(sentence - in_document % length)
            blocks.append(count_pairs(found.phrase, place, (size, len(distinct))))
    sentences, passages = (unit_rows(_side_by_side(blocks).sign()) for blocks in (by_sentence, by_passage))
    mentions = tf_idf(_side_by_side(by_section).T.tocsr().log1p()).T.tocsr()
    del by_sentence, by_passage, by_section, blocks
    return {
        "sentences": sentences,
        "passages": passages,
        "dispersion": (np.diff(passages.indptr) / lexicon.words.count[:size]).astype(np.float32),
        "subjects": unit_rows(svd(mentions, _SUBJECTS, power=1)),
    }


def train_topics(corpus: SegmentedCorpus, lexicon: Lexicon, *, progress: Progress = no_progress) -> Vectors:
    """Skip-gram vectors for all words, from the text read word by word and then term by term."""
    size, first, singles, sentence_starts = len(lexicon.token_word), 0, 0, []
    tokens = np.full(2 * size, -1, np.int32)
    for text, own in lexicon.by_segment(corpus):
        single = own.occurrences().take(own.end - own.start == 1)
        for reading, units in ((0, single), (size, own.occurrences().longest())):
            tokens[reading + first + units.start] = units.phrase
        sentence_starts.append(first + text.tokens.sentence_starts[:-1])
        first, singles = first + len(own.token_word), singles + len(single)
    starts = np.concatenate([*sentence_starts, *(size + some for some in sentence_starts), [2 * size]])
    epochs = int(np.clip(_TRAINED_TOKENS // max(1, singles * 2), 1, 15))
    sample = max(1e-4, _NEVER_THINNED / max(1, singles))
    settings = Word2Vec(dimensions=96, sample=sample, epochs=epochs)
    matrix = train(tokens, starts, len(lexicon.words), settings, progress=progress)
    trained, weights = matrix.any(axis=1), np.minimum(lexicon.words.count, 100).astype(np.float32)
    matrix[trained] -= weights @ matrix / max(1, weights.sum())
    return Vectors(lexicon.words.term, unit_rows(matrix), lexicon.words.count)


def _weighted(counts: csr_array) -> csr_array:
    """A context that was seen several times is the safer evidence."""
    return ppmi(counts, smoothing=0.5).multiply(counts.log1p().power(0.35)).tocsr()


def _side_by_side(blocks: Iterable[csr_array]) -> csr_array:
    return hstack(list(blocks), format="csr")


def _views(parsed: float) -> Iterator[tuple[float, list[_Reader]]]:
    """Each view's share of the similarity, and its kinds of context."""
    for width in (1, 2):
        yield 1, [partial(_window, number) for number, steps in enumerate(WINDOWS) if len(steps) == width]
    yield 1, [partial(_nearest, side) for side in (0, 1)]
    for of_content in (False, True):
        yield parsed, [partial(_arcs, of_content)]


def _window(number: int, segment: _Segment) -> tuple[np.ndarray, np.ndarray]:
    return segment.contexts.phrase, mix(number, *map(segment.contexts.word_beside, WINDOWS[number]))


def _nearest(side: int, segment: _Segment) -> tuple[np.ndarray, np.ndarray]:
    return segment.contexts.phrase, next(islice(segment.contexts.nearest(segment.content), side, None))


def _nearest_in_document(side: int, segment: _Segment) -> tuple[np.ndarray, np.ndarray]:
    word, context = _nearest(side, segment)
    document = segment.contexts.text.tokens.document_of(segment.contexts.sentence)
    return word, mix(context, segment.first_document + document)


def _arcs(of_content: bool, segment: _Segment) -> tuple[np.ndarray, np.ndarray]:
    word, context, other = segment.contexts.dependencies()
    kept = segment.content[other] if of_content else slice(None)
    return word[kept], context[kept]


def _function_word(step: int, segment: _Segment) -> tuple[np.ndarray, np.ndarray]:
    """Or else the part of speech."""
    contexts = segment.contexts
    token, inside = contexts.beside(step)
    tagged = segment.content[token] & inside
    beside = np.where(tagged, contexts.text.tags.pos[token], contexts.word_beside(step))
    return contexts.phrase, mix(tagged, beside)


def _role(segment: _Segment) -> tuple[np.ndarray, np.ndarray]:
    role = segment.contexts.text.parses.dep[segment.contexts.end - 1]
    return segment.contexts.phrase[role > 0], mix(role[role > 0])


_GRAMMAR: list[_Reader] = [partial(_function_word, -1), partial(_function_word, 1), _role]
