"""The corpus's dictionary words: base forms with a part of speech, and terms of several words."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termloom_services.annotation import Dep, Pos, Text, has_pos
from termloom_services.arrays.groups import commonest, positions_in
from termloom_services.arrays.masks import after, before
from termloom_services.arrays.ranges import offsets_of, spread
from termloom_services.arrays.strings import among, encode, regex_mask, strings
from termloom_services.corpus.abbreviations import HAS_CAPITALS, ambiguous_short_forms, find_abbreviations
from termloom_services.corpus.matching import Matches, count_matches, find
from termloom_services.corpus.terms.index import TermIndex
from termloom_services.corpus.terms.listing import COMPLETE
from termloom_services.corpus.terms.roles import Roles, assign_roles
from termloom_services.corpus.vocabulary import Lemmas, settle_lemmas
from termloom_services.corpus.words import Words
from termloom_services.languages.language import Language, get_language
from termloom_services.results.thesaurus import Headwords
from termloom_services.vectors.sparse import count_pairs
from termloom_shared.plain import Progress, no_progress

MOST_WORDS = 500_000
_PHRASE_COUNT = 2
_LEAST_ATTACHMENT = 0.03
_LEAST_SHARE = 0.05  # A rarer part of speech or form of a word is likelier a tagging error.


@dataclass(frozen=True)
class Lexicon:
    """Occurrences may nest. Those in repeated sentences are left out."""

    words: Headwords
    word: np.ndarray  # int32 an occurrence: its row in `words`.
    start: np.ndarray  # int32 an occurrence: its first token.
    end: np.ndarray
    token_word: np.ndarray  # int32 a token: see `Vocabulary.word`.
    content: np.ndarray  # bool a token: it is a word, and no function word.
    # int32 rows: short form, long form, its occurrences in documents with that, whether it has another.
    abbreviations: np.ndarray
    left_out: int  # The rarest words, past MOST_WORDS.

    def occurrences(self) -> Matches:
        return Matches(self.word, self.start, self.end)


@dataclass(frozen=True)
class _Words:
    """Some of the lexicon's words, with their occurrences."""

    term: pa.Array
    forms: pa.Array
    pos: np.ndarray
    found: Matches


def build_lexicon(
    text: Text, corpus_words: Words, terms: TermIndex, *, progress: Progress = no_progress
) -> Lexicon:
    roles, language = assign_roles(text), get_language(text.language)
    progress(1, 4)
    content = roles.word & ~roles.function
    single = _single_words(text, roles, language, settle_lemmas(text, corpus_words.vocabulary))
    progress(2, 4)
    defined = find_abbreviations(text)
    parts = [single, _phrases(text, corpus_words, terms, sorted({form for pair in defined for form in pair}))]
    progress(3, 4)
    firsts = offsets_of(np.array([len(part.pos) for part in parts]))
    found = Matches.joined(
        [
            Matches(p.found.phrase + first, p.found.start, p.found.end)
            for p, first in zip(parts, firsts, strict=False)
        ]
    )
    count = np.bincount(found.phrase, minlength=firsts[-1])
    order = np.argsort(-count, kind="stable")[: min(MOST_WORDS, np.count_nonzero(count))]
    row = np.full(len(count) + 1, -1, np.int32)
    row[order] = np.arange(len(order))
    found = found.take(row[found.phrase] >= 0)
    term = pa.concat_arrays([part.term for part in parts]).take(order)
    words = Headwords.of(
        term,
        pa.concat_arrays([part.forms for part in parts]).take(order),
        np.concatenate([part.pos for part in parts])[order].astype(np.uint8),
        count[order],
        # The matcher cannot find a verb whose particle stands apart.
        np.maximum(count_matches(corpus_words, term.to_pylist()), count[order]),
    )
    found = Matches(row[found.phrase], found.start, found.end)
    abbreviations = _abbreviation_rows(text, words, found, defined)
    token_word = corpus_words.vocabulary.word[text.tokens.form]
    left_out = int(np.count_nonzero(count)) - len(order)
    return Lexicon(words, found.phrase, found.start, found.end, token_word, content, abbreviations, left_out)


def _single_words(text: Text, roles: Roles, language: Language, lemmas: Lemmas) -> _Words:
    tokens, tags = text.tokens, text.tags
    open_class = has_pos(tags.pos, Pos.NOUN, Pos.PROPN, Pos.VERB, Pos.ADJ, Pos.ADV, Pos.UNKNOWN)
    spelled_out = regex_mask(tokens.forms, r"^[\pL\pN](?:[\pL\pM\pN'’.&+-]*[\pL\pM\pN+])?$")[tokens.form]
    # Neither half of "5-HT" or "co-operate" is the word that it looks like.
    prefix = (
        after(roles.hyphen & roles.glued) & regex_mask(tokens.forms, r"^(\p{Ll}{1,3}|\pN+)$")[tokens.form]
    )
    prefix |= before(prefix, 2) & roles.glued
    token = np.flatnonzero(open_class & spelled_out & roles.word & roles.counted & ~roles.function & ~prefix)
    form = tokens.form[token]
    pos = _settled_pos(text, roles, language, token, lemmas.of_token[token])
    bases, base, particle = _with_particles(text, language, token, lemmas)

    keys, word, count = np.unique(base.astype(np.int64) << 5 | pos, return_inverse=True, return_counts=True)
    word_base, word_pos = keys >> 5, keys & 31
    of_base = np.bincount(word_base, count)[word_base]
    kept = (count >= _LEAST_SHARE * of_base) | (count >= 50)

    # The headword is spelled as in the middle of a sentence, if the base form ever stands there.
    term = bases.take(word_base)
    is_base = lemmas.of_form[form] == base
    inside = is_base & ~roles.opens[token]
    usual = commonest(word[inside], form[inside], len(keys), default=-1)
    cased = commonest(word[~particle], tags.lemma[token[~particle]], len(keys), default=-1)
    as_lemma = tags.lemmas.cast(pa.large_string()).take(pa.array(cased, mask=cased < 0))
    term = pc.if_else(pc.equal(pc.utf8_lower(as_lemma), term).fill_null(False), as_lemma, term)
    forms = tokens.forms.cast(pa.large_string())
    # A noun's base form that never occurs is often the lemmatizer's invention.
    unseen = (word_pos == Pos.NOUN) & (np.bincount(word, is_base) == 0)
    usual[unseen] = commonest(word[unseen[word]], form[unseen[word]], len(keys))[unseen]
    term = pc.coalesce(forms.take(pa.array(usual, mask=usual < 0)), term)

    # A capitalised common word, as in a title, is no name of its own.
    common = np.bincount(word_base, count * (word_pos != Pos.PROPN))[word_base]
    kept &= (word_pos != Pos.PROPN) | (count > common) | regex_mask(term, r"^\P{Ll}{2,}$")

    inflected = ~is_base & ~particle & (form != usual[word])
    pairs, seen = np.unique(word[inflected] << 32 | form[inflected], return_counts=True)
    pairs = pairs[np.lexsort((-seen, pairs >> 32))]
    spelling = lemmas.of_form[pairs.astype(np.int32)]
    pairs = pairs[np.sort(np.unique(pairs >> 32 << 32 | spelling, return_index=True)[1])]
    bounds = offsets_of(np.bincount(pairs >> 32, minlength=len(keys)))
    others = pa.LargeListArray.from_arrays(bounds, forms.take(pairs.astype(np.int32)))
    return _Words(term, others, word_pos, Matches(word, token, token + 1).take(kept[word]))


def _settled_pos(
    text: Text, roles: Roles, language: Language, token: np.ndarray, lemma: np.ndarray
) -> np.ndarray:
    """Taggers waver between noun and name, so the spelling's majority decides."""
    pos, cased = text.tags.pos[token].copy(), text.tags.lemma[token]
    uncased = regex_mask(text.tokens.forms, r"^[^\p{Lu}\p{Ll}]+$")[text.tokens.form[token]]
    nominal = has_pos(pos, Pos.NOUN, Pos.PROPN)
    name = (pos == Pos.PROPN) & (roles.capital[token] | uncased)
    is_name = 2 * np.bincount(cased, name) > np.bincount(cased, nominal)
    pos[nominal] = np.where(is_name[cased], Pos.PROPN, Pos.NOUN)[nominal]
    if language.adjectives_are_adverbs:
        adjectival = 10 * np.bincount(lemma, pos == Pos.ADJ) >= np.bincount(lemma, pos == Pos.ADV)
        pos[(pos == Pos.ADV) & adjectival[lemma]] = Pos.ADJ
    return pos


def _with_particles(
    text: Text, language: Language, token: np.ndarray, lemmas: Lemmas
) -> tuple[pa.Array, np.ndarray, np.ndarray]:
    """Joins verbs and their particles: "give up", "herstellen". Also tells which tokens were joined."""
    particle = np.flatnonzero(text.parses.dep == Dep.PRT)
    verb = positions_in(token, particle + text.parses.head[particle])
    attached = (verb >= 0) & (text.tags.pos[particle + text.parses.head[particle]] == Pos.VERB)
    verb, base = verb[attached], lemmas.of_token[token]
    pieces = [lemmas.spellings.take(some) for some in (base[verb], lemmas.of_token[particle[attached]])]
    if language.particle_comes_first:
        pieces.reverse()
    joined = pc.binary_join_element_wise(*pieces, strings(["" if language.particle_comes_first else " "])[0])
    bases, number = encode(pa.concat_arrays([lemmas.spellings, joined]))
    has_particle = np.zeros(len(base), bool)
    base[verb], has_particle[verb] = number[len(lemmas.spellings) :], True
    return bases, base, has_particle


def _phrases(text: Text, words: Words, terms: TermIndex, wanted: list[str]) -> _Words:
    """Indexed and wanted terms of several tokens, in the spelling that ends in a base form."""
    long = 2 * np.bincount(terms.owner(), terms.end - terms.start > 1, len(terms)) > terms.count
    known = terms.ids(words, wanted)
    sound = _established(text, terms)
    sound[known[known >= 0]] = True
    ids = np.flatnonzero(long & sound)
    unknown = np.flatnonzero(known < 0)
    added = [
        wanted[unknown[one]]
        for one in np.unique(words.keys([wanted[i] for i in unknown]), return_index=True)[1]
    ]
    more = find(words, added).whole_tokens(words)
    more = more.take((more.end - more.start > 1) & ~text.repeated[text.tokens.sentence_of(more.start)])
    found = Matches.joined([terms.occurrences(ids), Matches(more.phrase + len(ids), more.start, more.end)])
    written = terms.term.take(ids).to_pylist() + added
    others = terms.forms.take(ids).to_pylist() + [[]] * len(added)
    term = strings(written)
    last = commonest(found.phrase, text.tags.pos[found.end - 1], len(term))
    named = (last == Pos.PROPN) & regex_mask(term, r"\p{Lu}")
    pos = np.select([named, last == Pos.UNKNOWN], [Pos.PROPN, Pos.UNKNOWN], Pos.NOUN)
    pos[has_pos(last, Pos.ADJ, Pos.VERB) & ~regex_mask(term, r"\s")] = Pos.ADJ

    oblique = get_language(text.language).oblique_endings
    lemma = commonest(found.phrase, text.tags.lemma[found.end - 1], len(term))
    for number, ending in enumerate(text.tags.lemmas.take(lemma).to_pylist()):
        if others[number] and pos[number] != Pos.UNKNOWN:
            ranked = sorted(
                [written[number], *others[number]],
                key=lambda form: (
                    pos[number] == Pos.NOUN and not form.endswith(ending),
                    form.split()[0].endswith(oblique),
                ),
            )
            written[number], *others[number] = ranked
    return _Words(strings(written), pa.array(others, pa.large_list(pa.large_string())), pos, found)


def _established(text: Text, terms: TermIndex) -> np.ndarray:
    """Terms that stand on their own, and are more than a chance meeting of common words ("new song")."""
    if not len(terms):
        return np.zeros(0, bool)
    first = terms.offsets[:-1]
    whole = np.add.reduceat(terms.whole, first, dtype=np.int64)
    complete = (terms.completeness >= COMPLETE) | ((whole >= 3) & (10 * whole >= terms.count))
    start, end = terms.start[first], terms.end[first]
    counts = np.bincount(text.tags.lemma)[text.tags.lemma[spread(start, end)[1]]]
    rarest = np.minimum.reduceat(counts, offsets_of(end - start)[:-1])
    return complete & (terms.count >= np.clip(_LEAST_ATTACHMENT * rarest, _PHRASE_COUNT, 30))


def _abbreviation_rows(
    text: Text, words: Headwords, found: Matches, defined: list[tuple[str, str]]
) -> np.ndarray:
    """See `Lexicon.abbreviations`. A short form is the word with capitals: "AIDS", not "aid"."""
    rows = np.full((len(defined), 2), -1, np.int32)
    position, row = words.find([short for short, _ in defined], all_forms=True)
    capital = regex_mask(words.term.take(row), HAS_CAPITALS)
    rows[position[capital][::-1], 0] = row[capital][::-1]
    position, row = words.find([long for _, long in defined])
    rows[position[::-1], 1] = row[::-1]
    rows = np.unique(rows[(rows >= 0).all(axis=1) & (rows[:, 0] != rows[:, 1])], axis=0)
    found = found.take(np.isin(found.phrase, rows))
    document = text.tokens.document_of(text.tokens.sentence_of(found.start))
    counts = count_pairs(found.phrase, document, (len(words), len(text.documents)))
    explained = counts[rows[:, 0]].multiply(counts[rows[:, 1]].sign()).sum(axis=1)
    has_rival = among(pc.utf8_lower(words.term.take(rows[:, 0])), ambiguous_short_forms(defined))
    return np.column_stack([rows, explained, has_rival]).astype(np.int32)
