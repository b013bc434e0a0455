"""A second term index, in which "five kilograms of pure cocaine" is one term."""

from dataclasses import replace

from termloom_services.corpus.samples import CORPUS, SegmentedCorpus
from termloom_services.corpus.terms.index import TermIndex
from termloom_services.parts import Part
from termloom_shared.plain import Progress

QUANTIFIED_TERMS = Part("terms", TermIndex, f"{__name__}:index_quantified", (CORPUS,), version=7)


def index_quantified(corpus: SegmentedCorpus, *, progress: Progress) -> TermIndex:
    """The sample's terms and occurrences, with the corpus's positions and matches."""
    from termloom_services.corpus.terms.indexing import index_terms

    sample = corpus.sample()
    terms = index_terms(sample.text, sample.words, quantifiers=True, progress=progress)
    if sample.is_whole:
        return terms
    start, matches = sample.tokens.rows(terms.start), corpus.count(terms.term.to_pylist())
    return replace(terms, start=start, end=start + terms.end - terms.start, matches=matches.astype("i4"))
