"""A text as the patterns for definitions and broader terms read it: cues, noun phrases and their terms."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from termloom_services.annotation import Pos, Text, has_pos
from termloom_services.arrays.groups import positions_in
from termloom_services.arrays.keys import sequence_keys
from termloom_services.arrays.masks import running_total
from termloom_services.arrays.ranges import offsets_of
from termloom_services.arrays.strings import regex_mask
from termloom_services.corpus.coordination import Coordination
from termloom_services.corpus.cues import COMMAS, QUOTES, Cues, padded
from termloom_services.corpus.matching import Matches
from termloom_services.corpus.terms.index import TermIndex
from termloom_services.corpus.terms.phrases import noun_chunks
from termloom_services.corpus.terms.proposals import LONGEST
from termloom_services.corpus.terms.roles import assign_roles
from termloom_services.corpus.words import Words
from termloom_services.languages.language import get_language

# work_mem, os.path, ValueError
_IDENTIFIER = r"^[\w.]*(?:_|[a-z][A-Z]|[a-zA-Z]{2}\.[a-zA-Z]{2})[\w.]*$"


@dataclass(frozen=True)
class Neighbours:
    """For each phrase, those that a comma or conjunction joins it to."""

    next: np.ndarray
    previous: np.ndarray
    separator: np.ndarray  # The Separator before the next.


class Wording:
    """Phrases are known by their number in `phrases`, and terms by their id; -1 stands for none.

    Arrays over either have one more entry at the end, for -1.
    """

    def __init__(self, text: Text, words: Words, terms: TermIndex) -> None:
        self.text, self.terms, self.language = text, terms, get_language(text.language)
        self.cues, self.roles, self._words = Cues(text), assign_roles(text), words
        self._first_word = offsets_of(np.bincount(words.token, minlength=len(text.tokens.form)), np.int32)
        self.is_identifier = np.append(regex_mask(terms.term, _IDENTIFIER), False)
        self._is_lowercase = np.append(~regex_mask(terms.term, r"\p{Lu}"), False)
        self.count = np.append(terms.count, 0)

        language = self.language
        self._plural = f"(?:{'|'.join(language.plural_endings)})$"
        excluded = np.zeros(len(text.tokens.form), bool)
        cues = self.cues.find(language.broader_first | language.loosely_broader_first | language.broader_last)
        excluded[cues.start] = excluded[cues.end - 1] = True
        start, end = noun_chunks(text, self.roles, excluded)
        tail = self._joins_previous(start, end)
        last = np.append(~tail[1:], True)[: len(tail)]
        self.phrases = Matches(self.term_of(start[~tail], end[last]), start[~tail], end[last])
        self.phrases.phrase[self.is_keyword(self.phrases.phrase, self.phrases.end - 1)] = -1
        self.term = np.append(self.phrases.phrase, -1)
        self.start, self.end = np.append(self.phrases.start, -1), np.append(self.phrases.end, -1)
        self.core_end = np.append(end[~tail], -1)  # Before the "of" in "loss of consciousness".
        self.head = self.start if language.head_comes_first else self.core_end - 1

    def term_of(self, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        """The term that each span of tokens is."""
        term = np.full(len(start), -1, np.int32)
        some = np.flatnonzero((start >= 0) & (start < end) & (end - start <= LONGEST))
        some = some[end[some] < len(self._first_word)]
        first, last = self._first_word[start[some]], self._first_word[end[some]]
        worded = first < last
        term[some[worded]] = self.terms.ids_of_keys(
            sequence_keys(self._words.stream, first[worded], last[worded])
        )
        return term

    def starting(self, tokens: np.ndarray) -> np.ndarray:
        return positions_in(self.phrases.start, tokens.astype(np.int32))

    def ending(self, tokens: np.ndarray) -> np.ndarray:
        """The phrases that end before the tokens."""
        return positions_in(self.phrases.end, tokens.astype(np.int32))

    def phrase_after(self, tokens: np.ndarray) -> np.ndarray:
        """The next phrase, if only determiners and modifiers come first: "a rare, fast growing tumour"."""
        phrase = np.searchsorted(self.phrases.start, tokens.astype(np.int32))
        possessor = padded(self.roles.possessive, False)[self.end[phrase]]
        phrase = np.minimum(phrase + possessor, len(self.phrases))
        start = self.start[phrase]
        fits = (
            (start >= tokens)
            & (start - tokens <= 8)
            & (self.cues.sentence[start] == self.cues.sentence[tokens])
        )
        fits &= possessor | (
            self._obstacles[start] == self._obstacles[tokens.clip(max=len(self._obstacles) - 1)]
        )
        return np.where(fits, phrase, -1)

    def genus_after(self, tokens: np.ndarray) -> np.ndarray:
        """Like `phrase_after`, but "a kind of tree" gives the tree."""
        language = self.language
        phrase = self.phrase_after(tokens + 2 * self.is_one_of_many(tokens))
        kind = self.is_one_of(language.kind_nouns, self.head[phrase])
        kind &= self.cues.among(language.genitives, self.end[phrase])
        phrase[kind] = self.phrase_after(self.end[phrase[kind]] + 1)
        return phrase

    def is_one_of_many(self, tokens: np.ndarray) -> np.ndarray:
        """The tokens open "one of the largest cities"."""
        cues, language = self.cues, self.language
        return cues.among(language.one_words, tokens) & cues.among(language.genitives, tokens + 1)

    def before_article(self, phrase: np.ndarray) -> np.ndarray:
        """The token before each phrase and its article."""
        return self.cues.past(self.language.articles, self.start[phrase] - 1, -1)

    def governor(self, phrase: np.ndarray) -> np.ndarray:
        """The phrase that a preposition joins each to, unless that only measures it: "a number of"."""
        at = self.before_article(phrase)
        earlier = np.where(self.cues.pos[at] == Pos.ADP, self.ending(at), -1)
        empty = self.language.kind_nouns | self.language.measures
        return np.where(self.is_one_of(empty, self.head[earlier]), -1, earlier)

    def goes_on(self, phrase: np.ndarray) -> np.ndarray:
        """It is only the start of a longer one: "the king of Spain", "the king's son"."""
        return self.cues.among({*self.language.genitives, "'s", "’s", "'", "-"}, self.end[phrase])

    def is_one_of(self, lemmas: frozenset[str], tokens: np.ndarray) -> np.ndarray:
        """Whether each token is a form of one of the words."""
        wanted = self._words.read(sorted(lemmas), as_list=False)
        single = wanted.words[wanted.offsets[:-1][np.diff(wanted.offsets) == 1]]
        word = self._words.stream.take(self._first_word[tokens], mode="clip")
        return np.isin(word, single) & (tokens >= 0)

    def is_among(self, phrases: frozenset[str]) -> np.ndarray:
        """By term."""
        among = np.zeros(len(self.terms) + 1, bool)
        among[self.terms.ids(self._words, sorted(phrases))] = True
        among[-1] = False
        return among

    def is_keyword(self, term: np.ndarray, tokens: np.ndarray) -> np.ndarray:
        """The term is an ordinary word, but this token has it in capitals: DROP is not "drop"."""
        return self.roles.acronym.take(tokens, mode="clip") & self._is_lowercase[term]

    def is_plural(self, tokens: np.ndarray) -> np.ndarray:
        """In a language without `plural_endings`, every word may be."""
        return self.cues.fit(self._plural, tokens)

    @cached_property
    def coordination(self) -> Coordination:
        return Coordination(self.text)

    @cached_property
    def lists(self) -> Neighbours:
        token, separator = self.coordination.following(self.phrases.end)
        following = np.append(np.where(separator > 0, self.starting(token), -1), -1)
        previous = np.full(len(following), -1)
        previous[following] = np.arange(len(following))
        previous[-1] = -1
        return Neighbours(following, previous, np.append(separator, 0) * (following >= 0))

    @cached_property
    def is_name(self) -> np.ndarray:
        """By term: it has a capital wherever that is a choice, and is no mere noun."""
        terms, roles = self.terms, self.roles
        inside, last = ~roles.opens[terms.start], terms.end - 1
        proper = roles.capital[last] | (roles.capital[terms.start] & ~roles.word[last])
        if self.language.capitalises_nouns:
            proper &= self.text.tags.pos[last] == Pos.PROPN
        owner = terms.owner()
        votes = np.bincount(owner, np.where(inside, 2.0 * proper - 1, 0.1 * (proper & ~roles.ordinary[last])))
        return np.append(votes > 0, False)

    @cached_property
    def is_countable(self) -> np.ndarray:
        """By term: "a" often stands before it."""
        articles = self.language.indefinite_articles
        return self.share_of(self.cues.among(articles, self.phrases.start - 1)) > 0.05

    @cached_property
    def takes_article(self) -> np.ndarray:
        """By term: it is no bare name such as libpq."""
        return self.share_of(self.cues.among(self.language.articles, self.phrases.start - 1)) > 0.05

    def share_of(self, marked: np.ndarray) -> np.ndarray:
        """By term: the share of its phrases that are marked, a little less for a rare one."""
        term, size = self.phrases.phrase % (len(self.terms) + 1), len(self.terms) + 1
        return np.bincount(term, marked, size) / (np.bincount(term, minlength=size) + 5)

    @cached_property
    def _obstacles(self) -> np.ndarray:
        """The running total of the tokens that cannot stand between an article and its noun."""
        cues, language = self.cues, self.language
        passed = has_pos(cues.pos, Pos.ADJ, Pos.ADV, Pos.DET, Pos.NUM, Pos.VERB, Pos.CCONJ)
        passed |= cues.among({*COMMAS, *QUOTES, "-", *language.articles})
        return running_total(~passed | cues.among(language.negations))

    def _joins_previous(self, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        """Which chunks end a fixed term that the one before begins, as in "Bank of England"."""
        gap = start[1:] - end[:-1]
        first = np.flatnonzero((gap >= 1) & (gap <= 2))
        first = first[self.cues.among(self.language.genitives, end[first])]
        first = first[~self.is_one_of(self.language.kind_nouns | self.language.vague_nouns, end[first] - 1)]
        count = self.count[self.term_of(start[first], end[first + 1])]
        parts = [self.count[self.term_of(start[at], end[at])] for at in (first, first + 1)]
        named = self.roles.capital[start[first]] & self.roles.capital[end[first + 1] - 1]
        named &= not self.language.capitalises_nouns
        joins = np.zeros(len(start), bool)
        joins[first + 1] = (count >= np.maximum(3, 0.05 * np.minimum(*parts))) | (named & (count > 0))
        joins[1:] &= ~joins[:-1]
        return joins
