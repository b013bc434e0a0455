"""The default method and, given an encoder's vectors, the method `encoder`."""

from functools import partial

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from termloom_services.arrays.groups import best_among, pair_keys, ranks
from termloom_services.corpus.concepts.links import Doubt, NameLinks
from termloom_services.languages.language import Language
from termloom_services.results.synonym_ranking import best_first, both_ways, shortlist
from termloom_services.results.thesaurus import Headwords, Link, Suggestions, SynonymCandidates
from termloom_services.thesaurus.default.candidates import undirected
from termloom_services.thesaurus.default.clues import WordEvidence
from termloom_services.thesaurus.default.guessing import guess
from termloom_services.thesaurus.default.lexicon import Lexicon
from termloom_services.thesaurus.default.links import head_terms
from termloom_services.thesaurus.default.propagation import among_links, through_links
from termloom_services.thesaurus.default.senses import number_senses
from termloom_services.thesaurus.default.taxonomy import taxonomy_links
from termloom_services.thesaurus.filters import far_enough
from termloom_services.thesaurus.options import Options
from termloom_shared.plain import Progress

_SETTLED, _BEATS_BROADER = 0.95, 0.15
_MOST_OF_A_TYPE = 5
_MOST_UNLISTED = 100_000


def suggest(
    language: Language,
    lexicon: Lexicon,
    evidence: WordEvidence,
    name_links: NameLinks,
    broader: csr_array,
    topics: np.ndarray,
    listed: np.ndarray,
    options: Options,
    progress: Progress,
) -> tuple[Suggestions, SynonymCandidates, np.ndarray]:
    """What the entries list, the guesses that judgements can move, and each word's quota of guesses."""
    words, size, limit = lexicon.words, len(evidence.names), options.max_suggestions

    allowed = partial(allowed_among, words, listed, options)
    guesses, typed, used_alike = guess(evidence, listed, progress)
    links = linked_names(lexicon.linked, name_links, used_alike)
    certain = certain_from(links)
    guesses = through_links(guesses, links, len(words))
    heads = head_terms(evidence.names, words.forms[:size], evidence.pos, language)
    taxonomy = taxonomy_links(broader, heads, topics, listed, limit)
    weak = np.append(guesses.find(taxonomy.row, taxonomy.target), guesses.find(*heads.nonzero()))
    weak = weak[weak >= 0][expit(guesses.odds[weak[weak >= 0]]) < _BEATS_BROADER]
    kept = far_enough(words.term, guesses.first, guesses.second, options)
    kept &= listed[guesses.first] | listed[guesses.second]
    kept &= ~_inflects(words, guesses.first, guesses.second)
    kept[weak] = False
    guesses = guesses.take(kept)

    quota = np.zeros(len(words), np.uint8)
    quota[:size] = _quota(evidence)
    guessed = both_ways(guesses.suggestions(expit(guesses.odds)))
    found = shortlist(
        Suggestions.joined(allowed(certain), guessed.take(listed[guessed.target])), quota, limit
    )
    found.sense[:] = number_senses(found, topics)
    typed = allowed(both_ways(typed.take(~_inflects(words, typed.row, typed.target))))
    found = Suggestions.joined(found, allowed(taxonomy), _best_of_each_type(typed, limit))
    found = found.take(best_first(found.row, found.score + (found.link <= Link.LONG_FORM)))
    return found, _worth_keeping(guesses, found), quota


def allowed_among(words: Headwords, listed: np.ndarray, options: Options, found: Suggestions) -> Suggestions:
    return found.take(listed[found.target] & far_enough(words.term, found.row, found.target, options))


def certain_from(links: Suggestions) -> Suggestions:
    return Suggestions.joined(both_ways(links), among_links(links))


def linked_names(linked: np.ndarray, links: NameLinks, used_alike: np.ndarray) -> Suggestions:
    """From the full form to the other. Like contexts settle a doubtful spelling: centre and center."""
    full, other = linked.T
    link = np.where(links.is_abbreviation, Link.ABBREVIATION, Link.VARIANT)
    settled = (links.doubt == Doubt.LOOKALIKE) & np.isin(undirected(full, other), used_alike)
    found = Suggestions.guesses(full, other, np.where(settled, _SETTLED, links.chance), link)
    found.doubt[:] = np.where(settled, Doubt.NONE, links.doubt)
    found = found.take(np.argsort(found.doubt, kind="stable"))
    return Suggestions.joined(found.take(found.row != found.target))


def _quota(evidence: WordEvidence) -> np.ndarray:
    """Most everyday words have a synonym and most terms have none, so only the former list unlikely ones."""
    return evidence.everyday * np.select([evidence.count >= 20, evidence.count >= 5], [3, 1], 0)


def _inflects(words: Headwords, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The lemmatizer has left one of the two apart, though it is a form of the other elsewhere."""
    used = np.unique(np.append(rows, others))
    position, base = words.find(words.term.take(used).to_pylist(), all_forms=True)
    known = np.append(pair_keys(used[position], base), pair_keys(base, used[position]))
    return np.isin(pair_keys(rows, others), known)


def _best_of_each_type(found: Suggestions, limit: int) -> Suggestions:
    kind = found.row.astype(np.int64) * len(Link) + found.link
    order = best_first(kind, found.score)
    return found.take(order[ranks(kind[order]) < min(limit, _MOST_OF_A_TYPE)])


def _worth_keeping(guesses: SynonymCandidates, found: Suggestions) -> SynonymCandidates:
    """The listed ones and the likeliest others."""
    place = guesses.find(found.row, found.target)
    kept = np.zeros(len(guesses.odds), bool)
    kept[place[(place >= 0) & (found.link <= Link.DERIVED)]] = True
    kept[best_among(guesses.odds, ~kept, _MOST_UNLISTED)] = True
    return guesses.take(kept)
