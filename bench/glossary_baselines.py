"""The term extractors that the glossary is compared with. Each gives its terms' spellings, best first."""

from collections import defaultdict
from math import log2

from termloom_services.corpus.terms.index import TERMS
from termloom_services.corpus.terms.listing import select_terms
from termloom_services.parts import Model


def yake_terms(texts: list[str], language: str, limit: int, longest: int = 3) -> list[list[str]]:
    """The package yake on the corpus as one text. Its removal of near duplicates is slow, so that is off."""
    import yake

    extractor = yake.KeywordExtractor(lan=language, n=longest, top=limit, dedup_lim=1)
    return [[term] for term, _ in extractor.extract_keywords("\n\n".join(texts))]


def c_value_terms(model: Model, limit: int) -> list[list[str]]:
    """C-value over the term index's noun phrases, with 1 added to the length so that single words count."""
    terms = model.get(TERMS)
    ids = select_terms(terms, fragments=True).tolist()
    phrases = [tuple(one.split()) for one in terms.folded.to_pylist()]
    counts = terms.count.tolist()
    longer = defaultdict(list)
    for term in ids:
        words = phrases[term]
        parts = {words[start:end] for end in range(len(words) + 1) for start in range(end)}
        for part in parts - {words}:
            longer[part].append(counts[term])

    def c_value(term: int) -> float:
        holders = longer.get(phrases[term], [0])
        return log2(1 + len(phrases[term])) * (counts[term] - sum(holders) / len(holders))

    entries = map(terms.entry, sorted(ids, key=c_value, reverse=True)[:limit])
    return [[entry["term"], *entry["forms"]] for entry in entries]
