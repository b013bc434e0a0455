"""Takes out of a thesaurus what deleted documents said of words that stay."""

import numpy as np

from termloom_services.arrays.groups import pair_keys
from termloom_services.arrays.ranges import spread
from termloom_services.arrays.records import take_rows
from termloom_services.arrays.strings import among
from termloom_services.corpus.matching import find
from termloom_services.corpus.samples import SegmentedCorpus
from termloom_services.results.thesaurus import DefinedWords, Link, Suggestions, ThesaurusTables

_MOST_MATCHES = 300  # A commoner word would take long to check.


def still_stated(corpus: SegmentedCorpus, tables: ThesaurusTables, rarer: np.ndarray) -> Suggestions:
    """A kind or part goes if both words have lost uses and share no sentence, unless one holds the other."""
    found, words = tables.suggestions, tables.words
    common, rare = np.minimum(found.row, found.target), np.maximum(found.row, found.target)
    stated = (found.link >= Link.BROADER) & (found.link <= Link.WHOLE)
    pairs = np.flatnonzero(stated & rarer[common] & rarer[rare] & (words.matches[rare] <= _MOST_MATCHES))
    one, other = (words.term.take(side[pairs]).to_pylist() for side in (rare, common))
    nested = np.array([a in b or b in a for a, b in zip(one, other, strict=True)], bool)
    gone = pairs[~nested & ~_stand_together(corpus, one, other)]
    return found.take(np.delete(np.arange(len(found.row)), gone))


def _stand_together(corpus: SegmentedCorpus, phrases: list[str], others: list[str]) -> np.ndarray:
    """Whether the sentences of each phrase have all words of the other."""
    words, tokens, together = corpus.words, corpus.text.tokens, np.zeros(len(phrases), bool)
    uses, readings = find(words, phrases), words.read(others, as_list=False)
    sentence = tokens.sentence_of(uses.start)
    use, place = spread(*(words.places_of(tokens.sentence_starts[at]) for at in (sentence, sentence + 1)))
    reading = np.repeat(np.arange(len(readings.phrase)), np.diff(readings.offsets))
    met = np.isin(
        pair_keys(readings.phrase[reading], readings.words), pair_keys(uses.phrase[use], words.stream[place])
    )
    together[readings.phrase[np.bincount(reading, ~met, len(readings.phrase)) == 0]] = True
    return together


def extant_definitions(corpus: SegmentedCorpus, defined: DefinedWords, unseen: np.ndarray) -> DefinedWords:
    """Those of the documents in shards that have not changed. The other shards are read again."""
    ids = corpus.text.documents["id"]
    unchanged = ids.filter(among(ids, defined.document.to_pylist()) & ~unseen)
    return take_rows(defined, np.flatnonzero(among(defined.document, unchanged.to_pylist())))
