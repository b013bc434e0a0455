"""The corpus's dictionary words: base forms with a part of speech, and terms of several words."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from termloom_services.annotation import Pos, Text, has_pos
from termloom_services.arrays.groups import best_of, commonest, first_equal, pair_keys
from termloom_services.arrays.ranges import offsets_of, spread
from termloom_services.arrays.strings import encode, fold_all, regex_mask, strings, take_chunked
from termloom_services.corpus.concepts.links import NameLinks
from termloom_services.corpus.excerpts import CorpusExcerpt
from termloom_services.corpus.matching import Matches, find
from termloom_services.corpus.samples import SegmentedCorpus
from termloom_services.corpus.terms.index import TermIndex
from termloom_services.corpus.terms.listing import COMPLETE
from termloom_services.corpus.terms.roles import assign_roles
from termloom_services.corpus.vocabulary import settle_lemmas
from termloom_services.languages.language import get_language
from termloom_services.results.thesaurus import Headwords
from termloom_services.sets.profiles.traits import everyday
from termloom_services.thesaurus.default.single_words import SomeWords, single_words
from termloom_shared.plain import Progress, no_progress
from termloom_shared.spelling import term_key

MOST_WORDS = 500_000
_PHRASE_COUNT = 2
_LEAST_ATTACHMENT = 0.03
_KEYNESS = 5  # A domain's word is so many times as common in the corpus as in general text.


@dataclass(frozen=True)
class Lexicon:
    """Occurrences may nest. Those in repeated sentences are left out."""

    words: Headwords
    word: np.ndarray  # int32 an occurrence: its row in `words`.
    start: np.ndarray  # int32 an occurrence: its first token.
    end: np.ndarray
    token_word: np.ndarray  # int32 a token: see `Vocabulary.word`.
    content: np.ndarray  # bool a token: it is a word, and no function word.
    linked: np.ndarray  # int32, two for each of the NameLinks: the rows of `full` and `other`.
    left_out: int  # The rarest words, past MOST_WORDS.

    def occurrences(self) -> Matches:
        return Matches(self.word, self.start, self.end)

    def by_segment(self, corpus: SegmentedCorpus) -> Iterator[tuple[Text, "Lexicon"]]:
        """Each segment of the sample, with what occurs there. Positions count from its start."""
        end = 0
        for text in corpus.sample_segments():
            first, end = end, end + len(text.tokens.form)
            own = self.occurrences().take(np.flatnonzero((self.start >= first) & (self.start < end)))
            here = replace(self, token_word=self.token_word[first:end], content=self.content[first:end])
            yield text, replace(here, word=own.phrase, start=own.start - first, end=own.end - first)


def build_lexicon(corpus: SegmentedCorpus, links: NameLinks, *, progress: Progress = no_progress) -> Lexicon:
    """Of the sample. Only the `matches` are the whole corpus's."""
    sample = corpus.sample()
    words, found, content, left_out = find_words(corpus, sample, _names(links), progress)
    words, linked = with_links(words, links, corpus)
    token_word = sample.vocabulary.word[sample.text.tokens.form]
    return Lexicon(words, found.phrase, found.start, found.end, token_word, content, linked, left_out)


def find_words(
    corpus: SegmentedCorpus, excerpt: CorpusExcerpt, names: list[str], progress: Progress = no_progress
) -> tuple[Headwords, Matches, np.ndarray, int]:
    """The words with their occurrences, `content` and `left_out`. The `names` are words in any case."""
    text = excerpt.text
    roles, language = assign_roles(text), get_language(text.language)
    progress(1, 4)
    content = roles.word & ~roles.function
    single = single_words(text, roles, language, settle_lemmas(text, excerpt.vocabulary))
    progress(2, 4)
    known = set(map(term_key, single.term.take(np.unique(single.found.phrase)).to_pylist()))
    wanted = sorted({name for name in names if term_key(name) not in known})
    parts = [single, _phrases(excerpt, corpus.terms.count[excerpt.ids], content, wanted)]
    progress(3, 4)
    term = pa.concat_arrays([part.term for part in parts])
    pos = np.concatenate([part.pos for part in parts]).astype(np.uint8)
    found = _occurrences(parts, first_equal(pair_keys(encode(term)[1], pos)))
    count = np.bincount(found.phrase, minlength=len(pos))
    order = np.argsort(-count, kind="stable")[: min(MOST_WORDS, np.count_nonzero(count))]
    row = np.full(len(count) + 1, -1, np.int32)
    row[order] = np.arange(len(order))
    found, term = found.take(row[found.phrase] >= 0), term.take(order)
    forms = pa.concat_arrays([part.forms for part in parts]).take(order)
    # The matcher cannot find a verb whose particle stands apart.
    matches = np.maximum(corpus.count(term.to_pylist()), count[order])
    words = Headwords.of(term, forms, pos[order], count[order], matches)
    left_out = int(np.count_nonzero(count)) - len(order)
    return words, Matches(row[found.phrase], found.start, found.end), content, left_out


def _names(links: NameLinks) -> list[str]:
    return [*links.full.to_pylist(), *links.other.to_pylist()]


def with_links(words: Headwords, links: NameLinks, corpus: SegmentedCorpus) -> tuple[Headwords, np.ndarray]:
    """A name that is missing is added, and so is a spelling that is only a form: "MK801" beside "MK-801"."""
    names = _names(links)
    rows, spelt_so = rows_of(words, names)
    lacking = np.flatnonzero((rows < 0) | ~(spelt_so | np.tile(links.is_abbreviation, 2)))
    added, number = encode(strings(names).take(lacking))
    pos = np.zeros(len(added), np.uint8)
    pos[number] = np.append(words.pos, Pos.UNKNOWN)[rows[lacking]]
    rows[lacking] = len(words) + number
    fuller = Headwords.of(
        pa.concat_arrays([words.term, added]),
        pa.concat_arrays([words.forms, pa.array([[]] * len(added), words.forms.type)]),
        np.append(words.pos, pos),
        np.pad(words.count, (0, len(added))),
        np.append(words.matches, corpus.count(added.to_pylist())),
    )
    return fuller, rows.reshape(2, -1).T


def rows_of(words: Headwords, names: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """The word that each is, or -1; and whether that is spelt so. "AIDS" is not "aid", and nouns go first."""
    position, row = words.find(names, all_forms=True)
    found = zip(position.tolist(), words.term.take(row).to_pylist(), strict=True)
    same = np.array([term_key(term) == term_key(names[number]) for number, term in found], bool)
    best = best_of(position, 2 * same + has_pos(words.pos[row], Pos.NOUN, Pos.PROPN) - row / MOST_WORDS)
    rows, spelt_so = np.full(len(names), -1, np.int32), np.zeros(len(names), bool)
    rows[position[best]], spelt_so[position[best]] = row[best], same[best]
    return rows, spelt_so


def _occurrences(parts: list[SomeWords], same_as: np.ndarray) -> Matches:
    """Those of all parts. Words that have come out alike are one."""
    firsts = offsets_of(np.array([len(part.pos) for part in parts]))
    return Matches.joined(
        [
            Matches(same_as[part.found.phrase + first], part.found.start, part.found.end)
            for part, first in zip(parts, firsts, strict=False)
        ]
    )


def _phrases(excerpt: CorpusExcerpt, totals: np.ndarray, content: np.ndarray, wanted: list[str]) -> SomeWords:
    """Indexed terms of several tokens and the wanted ones, in the spelling that ends in a base form.

    `totals` are the terms' counts in the whole corpus.
    """
    text, words, terms = excerpt.text, excerpt.words, excerpt.terms
    long = 2 * np.bincount(terms.owner(), terms.end - terms.start > 1, len(terms)) > terms.count
    known = terms.ids(words, wanted)
    sound = long & _established(text, terms, content) & (totals >= _PHRASE_COUNT)
    sound[known[known >= 0]] = True
    ids = np.flatnonzero(sound)
    unknown = np.flatnonzero(known < 0)
    added = [
        wanted[unknown[one]]
        for one in np.unique(words.keys([wanted[i] for i in unknown]), return_index=True)[1]
    ]
    more = find(words, added)
    more = more.take(~text.repeated[text.tokens.sentence_of(more.start)])
    found = Matches.joined([terms.occurrences(ids), Matches(more.phrase + len(ids), more.start, more.end)])
    written = terms.term.take(ids).to_pylist() + added
    others = terms.forms.take(ids).to_pylist() + [[]] * len(added)
    term = strings(written)
    last = commonest(found.phrase, text.tags.pos[found.end - 1], len(term))
    named = (last == Pos.PROPN) & regex_mask(term, r"\p{Lu}")
    pos = np.select([named, last == Pos.UNKNOWN], [Pos.PROPN, Pos.UNKNOWN], Pos.NOUN)
    pos[has_pos(last, Pos.ADJ, Pos.VERB) & ~regex_mask(term, r"\s|.\p{Lu}$")] = Pos.ADJ

    oblique = get_language(text.language).oblique_endings
    lemma = commonest(found.phrase, text.tags.lemma[found.end - 1], len(term))
    for number, ending in enumerate(take_chunked(text.tags.lemmas, lemma).to_pylist()):
        if others[number] and pos[number] != Pos.UNKNOWN:
            ranked = sorted(
                [written[number], *others[number]],
                key=lambda form: (
                    pos[number] == Pos.NOUN and not form.lower().endswith(ending.lower()),
                    form.split()[0].endswith(oblique),
                ),
            )
            written[number], *others[number] = ranked
    return SomeWords(strings(written), pa.array(others, pa.large_list(pa.large_string())), pos, found)


def _established(text: Text, terms: TermIndex, content: np.ndarray) -> np.ndarray:
    """Terms that stand on their own, and are more than a chance meeting of everyday words ("new song")."""
    if not len(terms):
        return np.zeros(0, bool)
    first = terms.offsets[:-1]
    whole = np.add.reduceat(terms.whole, first, dtype=np.int64)
    complete = (terms.completeness >= COMPLETE) | ((whole >= 3) & (10 * whole >= terms.count))
    start, end = terms.start[first], terms.end[first]
    lemma, bounds = text.tags.lemma[spread(start, end)[1]], offsets_of(end - start)[:-1]
    counts = np.bincount(text.tags.lemma, minlength=len(text.tags.lemmas))
    rarest = np.minimum.reduceat(counts[lemma], bounds)
    general = everyday(text.language, fold_all(text.tags.lemmas))
    is_key = counts / counts.sum() >= _KEYNESS * 10 ** (general - 6)
    is_key &= regex_mask(text.tags.lemmas, r"^\pL") & general.any()
    of_the_domain = np.logical_or.reduceat(is_key[lemma], bounds) & (complete | (whole > 0))
    of_the_domain &= content[start] & content[end - 1]
    attached = complete & is_attached(terms.count, rarest)
    return attached | of_the_domain


def is_attached(count: np.ndarray, rarest: np.ndarray) -> np.ndarray:
    """Whether phrases account for enough of the uses of their rarest words."""
    return count >= np.minimum(_LEAST_ATTACHMENT * rarest, 30)
