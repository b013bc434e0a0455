"""Whether a sentence affirms, negates or hedges what it says about two arguments."""

import numpy as np

from termloom_services.annotation import Dep, Pos, has_pos
from termloom_services.arrays.masks import count_within
from termloom_services.arrays.ranges import spread
from termloom_services.corpus.matching import Matches
from termloom_services.relations.candidates.excerpt import NOUNS, Excerpt
from termloom_services.relations.candidates.paths import MAX_STEPS, Paths
from termloom_services.results.mentions import Assertion

_LEAD_IN = 4  # Without a parse, a cue this many tokens before the first argument still counts.
_PHRASE_REACH = 5


def assertions(words: Excerpt, heads: Matches, tails: Matches, paths: Paths) -> np.ndarray:
    language = words.language
    negation = words.is_word(language.negations) | words.has_dep(Dep.NEG)
    negation &= ~words.shifted(words.is_word(language.restrictions), 1)
    hedge = words.is_word(language.hedges) & (words.pos != Pos.PROPN)
    hedge &= ~words.regex_mask(r"^\p{Lu}") | ~words.shifted(words.regex_mask(r"\d"), 1)  # The month of May.
    contrasting, excluded = _contrasts(words, negation)
    negation &= ~contrasting
    negated = words.child(negation) >= 0
    denial = words.is_word(language.denials) | (negated & words.is_word(language.attestations))

    def holds(cue: np.ndarray, governing: np.ndarray, touched: np.ndarray) -> np.ndarray:
        on_path = _on_path(_in_reach(words, cue, governing, touched), heads, tails, paths)
        return np.where(paths.length <= MAX_STEPS, on_path, _nearby(words, cue | governing, heads, tails))

    question = words.regex_mask("^[?？]$")[words.bounds[words.sentence[heads.start] + 1] - 1]
    result = np.full(len(heads), Assertion.AFFIRMED, np.uint8)
    result[holds(hedge, hedge, np.zeros_like(hedge)) | question] = Assertion.UNCERTAIN
    circumstance = negated & words.is_word(language.circumstances) & words.has_dep(Dep.ADVMOD, Dep.OBL)
    touched = excluded | (words.child(circumstance) >= 0) | (negation & denial)
    touched |= words.has_dep(Dep.NMOD) & denial[words.parent]  # "No sign of X", "none of X".
    result[holds(negation, denial, touched) | excluded[heads.end - 1] | excluded[tails.end - 1]] = (
        Assertion.NEGATED
    )
    return result


def _contrasts(words: Excerpt, negation: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The negations in "X, not Y" and "not Y but X", which parsers attach anywhere, and the nouns of Y."""
    noun = has_pos(words.pos, *NOUNS)
    in_phrase = noun | has_pos(words.pos, Pos.DET, Pos.ADJ, Pos.NUM, Pos.ADP)
    contrast, comma = words.is_word(words.language.but_words), words.regex_mask("^,$")
    starts = np.flatnonzero(
        negation & words.shifted(in_phrase, 1) & ~words.has_dep(Dep.DET, Dep.CASE, Dep.CC)
    )
    starts = starts[~(noun | words.shifted(words.pos == Pos.AUX, -1))[starts]]  # "NO synthase", "is not a".
    stops = np.append(np.flatnonzero(~in_phrase | (words.shifted(noun, -1) & ~noun)), len(words))
    ends = np.minimum(
        stops[np.searchsorted(stops, starts, "right")], words.bounds[words.sentence[starts] + 1]
    )
    is_opposed = (words.shifted(contrast, 1) | words.shifted(comma, 1) & words.shifted(contrast, 2))[ends - 1]
    fits = noun[ends - 1] & (ends - starts <= _PHRASE_REACH) & (words.shifted(comma, -1)[starts] | is_opposed)
    contrasting, excluded = np.zeros((2, len(words)), bool)
    contrasting[starts[fits]] = excluded[spread(starts[fits], ends[fits])[1]] = True
    return contrasting, excluded & noun


def _in_reach(
    words: Excerpt, cue: np.ndarray, governing: np.ndarray, touched: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The tokens that a cue touches as predicates, and those that it touches as arguments ("no X")."""
    modifier = words.has_dep(Dep.NEG, Dep.ADVMOD, Dep.AUX, Dep.MARK, Dep.DET, Dep.CASE, Dep.CC, Dep.AMOD)
    touched = touched | (words.child(cue & modifier) >= 0)
    is_complement = words.has_dep(Dep.XCOMP, Dep.CCOMP) | (
        words.has_dep(Dep.ADVCL, Dep.ACL, Dep.OBL, Dep.OBJ, Dep.NMOD) & (words.pos == Pos.VERB)
    )
    # "Does not buy or sell": a conjunct with no subject, auxiliary or "but" shares the cue.
    own = words.has_dep(Dep.NSUBJ, Dep.NSUBJ_PASS, Dep.AUX)
    own |= words.has_dep(Dep.CC) & ~words.is_word(words.language.conjunctions)
    alternative = words.child(words.has_dep(Dep.CC) & words.is_word(words.language.disjunctions)) >= 0
    shares = words.has_dep(Dep.CONJ) & (words.child(own) < 0)
    shares &= (words.position - words.parent <= 2) | (words.pos != Pos.VERB) | alternative
    as_argument = touched | (shares & touched[words.parent])
    # "Did not agree to sell", "no evidence that".
    content = words.has_dep(Dep.XCOMP) | (
        words.has_dep(Dep.ACL) & (words.child(words.has_dep(Dep.MARK)) >= 0)
    )
    touched = as_argument | (content & as_argument[words.parent])
    # In "It is not true that", the clause may hang on "it".
    governor = np.where(words.pos[words.parent] == Pos.PRON, words.parent[words.parent], words.parent)
    return touched | cue | governing | (is_complement & governing[governor]), as_argument


def _on_path(
    reach: tuple[np.ndarray, np.ndarray], heads: Matches, tails: Matches, paths: Paths
) -> np.ndarray:
    as_predicate, as_argument = reach
    found = ((paths.nodes >= 0) & as_predicate[paths.nodes]).any(axis=1)
    return found | as_argument[heads.end - 1] | as_argument[tails.end - 1]


def _nearby(words: Excerpt, cue: np.ndarray, heads: Matches, tails: Matches) -> np.ndarray:
    """A cue in the clause of the second argument, from shortly before the first."""
    first, second = np.minimum(heads.start, tails.start), np.maximum(heads.start, tails.start)
    breaks = words.is_word(words.language.clause_breaks | words.language.but_words)
    last_break = np.maximum.accumulate(np.where(breaks, words.position, -1))
    start = np.maximum(first - _LEAD_IN, words.bounds[words.sentence[first]])
    return count_within(cue, np.maximum(start, last_break[second] + 1), second) > 0
