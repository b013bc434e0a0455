"""How each word is used: the contexts that it stands in, and the places where it occurs."""

from collections.abc import Iterator
from dataclasses import dataclass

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


def build_profiles(
    corpus: SegmentedCorpus, lexicon: Lexicon, *, min_count: int, progress: Progress = no_progress
) -> WordProfiles:
    text, count = corpus.sample().text, lexicon.words.count
    size = int(np.count_nonzero(count >= min_count))
    everywhere = lexicon.occurrences().take(lexicon.word < size)
    chance = np.random.default_rng(0).random(len(everywhere), np.float32)
    # The first part of a compound says little about the word on its own.
    modifies = np.isin(text.parses.dep[everywhere.end - 1], (Dep.COMPOUND, Dep.FLAT))
    sampled = chance * count[everywhere.phrase] < np.where(modifies, _MOST_AS_MODIFIER, _MOST_OCCURRENCES)
    contexts = Contexts(text, lexicon.token_word.take, everywhere.take(sampled))
    views: list[csr_array] = []
    for share, blocks in _views(contexts, lexicon.content, size):
        progress(len(views), 6)
        views.append(unit_rows(hstack([_weighted(block) for block in blocks], format="csr")) * share**0.5)

    def places(place: np.ndarray) -> csr_array:
        return unit_rows(count_pairs(everywhere.phrase, place, (size, place.max(initial=0) + 1)).sign())

    sentence = text.tokens.sentence_of(everywhere.start)
    in_document = sentence - text.tokens.document_starts[text.tokens.document_of(sentence)]
    passages = places(numbered(sentence - in_document % _PASSAGE_SENTENCES)[1])
    sections, section = numbered(sentence - in_document % _SECTION_SENTENCES)
    mentions = count_pairs(section, everywhere.phrase, (len(sections), size)).log1p()
    return WordProfiles(
        contexts=unit_rows(hstack(views, format="csr")),
        grammar=unit_rows(_grammar(contexts, lexicon.content, size).sqrt()),
        sentences=places(sentence),
        passages=passages,
        dispersion=(np.diff(passages.indptr) / count[:size]).astype(np.float32),
        subjects=unit_rows(svd(tf_idf(mentions).T.tocsr(), _SUBJECTS, power=1)),
        local=_local(contexts, lexicon.content, size),
    )


def train_topics(corpus: SegmentedCorpus, lexicon: Lexicon, *, progress: Progress = no_progress) -> Vectors:
    """Skip-gram vectors for all words, from the text read word by word and then term by term."""
    text, found, size = corpus.sample().text, lexicon.occurrences(), len(lexicon.token_word)
    tokens = np.full(2 * size, -1, np.int32)
    single = found.take(found.end - found.start == 1)
    for first, units in ((0, single), (size, found.longest())):
        tokens[first + units.start] = units.phrase
    starts = np.concatenate([text.tokens.sentence_starts[:-1], size + text.tokens.sentence_starts])
    epochs = int(np.clip(_TRAINED_TOKENS // max(1, len(single) * 2), 1, 15))
    sample = max(1e-4, _NEVER_THINNED / max(1, len(single)))
    settings = Word2Vec(dimensions=96, sample=sample, epochs=epochs)
    matrix = train(tokens, starts, len(lexicon.words), settings, progress=progress)
    trained, weights = matrix.any(axis=1), np.minimum(lexicon.words.count, 100).astype(np.float32)
    matrix[trained] -= weights @ matrix / max(1, weights.sum())
    return Vectors(lexicon.words.term, unit_rows(matrix), lexicon.words.count)


def _weighted(counts: csr_array) -> csr_array:
    """A context that was seen several times is the safer evidence."""
    return ppmi(counts, smoothing=0.5).multiply(counts.log1p().power(0.35)).tocsr()


def _views(contexts: Contexts, content: np.ndarray, size: int) -> Iterator[tuple[float, list[csr_array]]]:
    """Each view's share of the similarity, and its counts."""
    windows = [_shared(contexts.phrase, context, size) for context in contexts.windows()]
    for width in (1, 2):
        yield 1, [counts for counts, window in zip(windows, WINDOWS, strict=True) if len(window) == width]
    del windows
    yield 1, [_shared(contexts.phrase, context, size) for context in contexts.nearest(content)]
    word, context, other = contexts.dependencies()
    parsed = float(contexts.text.parses.covered.mean())
    yield parsed, [_shared(word, context, size)]
    yield parsed, [_shared(word[content[other]], context[content[other]], size)]


def _grammar(contexts: Contexts, content: np.ndarray, size: int) -> csr_array:
    """The function word or else the part of speech on either side, and the word's role in the parse."""
    blocks = []
    for step in (-1, 1):
        token, inside = contexts.beside(step)
        tagged = content[token] & inside
        context = mix(tagged, np.where(tagged, contexts.text.tags.pos[token], contexts.word_beside(step)))
        blocks.append(_shared(contexts.phrase, context, size))
    role = contexts.text.parses.dep[contexts.end - 1]
    return hstack([*blocks, _shared(contexts.phrase[role > 0], mix(role[role > 0]), size)], format="csr")


def _local(contexts: Contexts, content: np.ndarray, size: int) -> csr_array:
    """A context counts for the less, the more words of the document have it."""
    document = contexts.text.tokens.document_of(contexts.sentence)
    blocks = [_shared(contexts.phrase, mix(context, document), size) for context in contexts.nearest(content)]
    held = hstack(blocks, format="csr")
    held.data = 1 / np.sqrt(np.bincount(held.indices)[held.indices] - 1, dtype=np.float32)
    return held


def _shared(word: np.ndarray, context: np.ndarray, size: int) -> csr_array:
    """Counts without the contexts that only one word has."""
    counts = count_contexts([(word, context)], size)[1]
    return counts[:, np.flatnonzero(np.diff(counts.indptr) > 1)].tocsr()
