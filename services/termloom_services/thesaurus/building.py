"""Builds a thesaurus by any method."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow.compute as pc
from scipy.sparse import csr_array

from termloom_services.annotation import Text
from termloom_services.arrays.strings import positions, take_chunked
from termloom_services.corpus.concepts.definitions import DEFINITIONS, Definitions
from termloom_services.corpus.concepts.hypernyms import HYPERNYMS
from termloom_services.corpus.concepts.links import NAME_LINKS
from termloom_services.corpus.samples import CORPUS, SegmentedCorpus
from termloom_services.corpus.terms.index import TERMS
from termloom_services.corpus.terms.termhood import TERMHOOD
from termloom_services.corpus.words import WORDS
from termloom_services.languages.language import get_language
from termloom_services.parts import TEXT, Model, Part
from termloom_services.results.thesaurus import DefinedWords, Headwords, Suggestions, ThesaurusTables
from termloom_services.results.word_list import WordList
from termloom_services.sets.profiles.blocks import WORD_VECTORS
from termloom_services.thesaurus.alt import neighbours as alt
from termloom_services.thesaurus.default import ranking as default
from termloom_services.thesaurus.default.clues import WordEvidence
from termloom_services.thesaurus.default.lexicon import MOST_WORDS, Lexicon
from termloom_services.thesaurus.default.parts import LEXICON, PATTERNS, TOPICS, encoded_part, profiles_part
from termloom_services.thesaurus.default.registers import term_chances
from termloom_services.thesaurus.default.taxonomy import nouns_of, nouns_spelt, stated_broader
from termloom_services.thesaurus.options import Options
from termloom_services.thesaurus.wordlists import coverage
from termloom_services.vectors.store import Vectors, unit_rows
from termloom_shared.errors import InvalidInput
from termloom_shared.plain import Json, Progress, no_progress


def parts_for(options: Options) -> list[Part[Any]]:
    if options.method == "alt":
        return [alt.vectors_part(options, rare=rare) for rare in {False, options.rare_below > 0}]
    stated: list[Part[Any]] = [TERMS, NAME_LINKS, TERMHOOD, HYPERNYMS, DEFINITIONS]
    encoded = [encoded_part(options.min_count)] * (options.method == "encoder")
    return [LEXICON, *encoded, TOPICS, profiles_part(options.min_count), PATTERNS, *stated]


def build_thesaurus(
    model: Model, options: Options, lists: Sequence[WordList] = (), *, progress: Progress = no_progress
) -> ThesaurusTables:
    model.require(*parts_for(options))
    corpus = model.get(CORPUS)
    tables = (_by_alt if options.method == "alt" else _by_default)(model, options, lists, progress)
    return replace(tables, notes=tables.notes | corpus.note(), origin=origin_of(corpus))


def origin_of(corpus: SegmentedCorpus) -> Json:
    """See `ThesaurusTables.origin`. A full training is known by the word vectors that increments inherit."""
    if not corpus.catalog.history["grows"]:
        return {}
    return {"training": corpus.catalog.pieces.get(WORD_VECTORS.name), "shards": corpus.shards()}


def _by_alt(model: Model, options: Options, lists: Sequence[WordList], progress: Progress) -> ThesaurusTables:
    corpus, vectors = model.get(CORPUS), model.get(alt.vectors_part(options))
    rare = model.get(alt.vectors_part(options, rare=True)) if options.rare_below else None
    tables = thesaurus_of_vectors(vectors, corpus.text.language, options, lists, rare, progress=progress)
    if not corpus.is_sampled:
        return tables
    matches = np.maximum(alt.count_spellings(corpus, tables.words.term), tables.words.count)
    return replace(tables, words=replace(tables.words, matches=matches))


def _by_default(
    model: Model, options: Options, lists: Sequence[WordList], progress: Progress
) -> ThesaurusTables:
    language, lexicon, topics = model.get(TEXT).language, model.get(LEXICON), model.get(TOPICS).matrix
    words, frequent = lexicon.words, lexicon.words.count >= options.min_count
    listed = listed_words(words, frequent | np.isin(np.arange(len(words)), lexicon.linked), options, lists)
    profiles, patterns = model.get(profiles_part(options.min_count)), model.get(PATTERNS)
    encoded = model.get(encoded_part(options.min_count)).matrix if options.method == "encoder" else None
    (broader, definitions), known = _stated(model, lexicon), get_language(language)
    termhood = term_chances(model.get(TERMHOOD), model.get(WORDS), words.term.filter(frequent))
    evidence = WordEvidence(known, lexicon, profiles, patterns, topics, encoded, broader, termhood)
    found, candidates, quota = default.suggest(
        known, lexicon, evidence, model.get(NAME_LINKS), broader, topics, listed, options, progress
    )
    notes = notes_on(words, frequent, lists, lexicon.left_out)
    return replace(
        _assembled(language, words, topics, listed, found, lists, notes),
        candidates=candidates,
        definitions=definitions,
        max_suggestions=options.max_suggestions,
        quota=quota,
    )


def thesaurus_of_vectors(
    vectors: Vectors,
    language: str,
    options: Options,
    lists: Sequence[WordList] = (),
    rare: Vectors | None = None,
    *,
    progress: Progress = no_progress,
) -> ThesaurusTables:
    """The method alt. Of more than MOST_WORDS vectors, the listed and then the first ones are used."""
    left_out = max(0, len(vectors.keys) - MOST_WORDS)
    if left_out:
        unlisted = np.ones(len(vectors.keys), bool)
        for one in lists:
            unlisted &= positions(pc.utf8_lower(vectors.keys), pc.utf8_lower(one.words)) < 0
        kept = np.sort(np.argsort(unlisted, kind="stable")[:MOST_WORDS])
        vectors, rare = vectors.take(kept), rare and rare.take(kept)
    words, matrix = alt.headwords_of(vectors.keys, vectors.counts, lists), unit_rows(vectors.matrix)
    everything = np.ones(len(words), bool)
    listed = listed_words(words, everything, options, lists)
    found = alt.suggest(words, matrix, rare, listed, options, progress)
    notes = notes_on(words, everything, lists, left_out) | {"warning": alt.warning_on(matrix)}
    return _assembled(language, words, matrix, listed, found, lists, notes)


def _stated(model: Model, lexicon: Lexicon) -> tuple[csr_array, DefinedWords]:
    """The broader words, and the definitions."""
    corpus, found = model.get(CORPUS), model.get(DEFINITIONS)
    terms = corpus.sample().all_terms
    nouns, elsewhere = nouns_of(lexicon, terms, found.term), terms.count[found.term] == 0
    nouns[elsewhere] = nouns_spelt(lexicon.words, terms, found.term[elsewhere])
    return stated_broader(lexicon, terms, model.get(HYPERNYMS)), defined_words(corpus.text, found, nouns)


def defined_words(text: Text, found: Definitions, nouns: np.ndarray) -> DefinedWords:
    """`nouns` has the row of each definition's term, or -1."""
    rows, first = np.unique(nouns, return_index=True)
    rows, first = rows[rows >= 0], first[rows >= 0]
    documents = take_chunked(text.documents["id"], text.tokens.document_of(found.sentence[first]))
    return DefinedWords(rows, found.text.take(first), documents)


def listed_words(
    words: Headwords, frequent: np.ndarray, options: Options, lists: Sequence[WordList]
) -> np.ndarray:
    if not frequent.any():
        raise InvalidInput(
            "corpus_too_small",
            f"No word occurs {options.min_count} times. Add documents, or lower `min_count`.",
        )
    listed = frequent & (pc.utf8_length(words.term).to_numpy() >= options.min_length)
    if lists:
        listed &= words.holds([word for one in lists for word in one.words.to_pylist()])
    if not listed.any():
        raise InvalidInput(
            "no_words_left",
            f"Of the words that occur {options.min_count} times, none is long enough and in the word lists. "
            "Check the lists' language, or lower `min_length` or `min_count`.",
        )
    return listed


def notes_on(words: Headwords, frequent: np.ndarray, lists: Sequence[WordList], left_out: int) -> Json:
    covered = coverage(words, frequent, lists) if lists else None
    return {"coverage": covered, "words_past_limit": left_out, "warning": None}


def _assembled(
    language: str,
    words: Headwords,
    vectors: np.ndarray,
    listed: np.ndarray,
    found: Suggestions,
    lists: Sequence[WordList],
    notes: Json,
) -> ThesaurusTables:
    sources = list(dict.fromkeys(source for one in lists for source in one.sources))
    stop_words = sorted(get_language(language).stop_words)
    return ThesaurusTables(language, sources, stop_words, words, vectors, listed, found, notes)
