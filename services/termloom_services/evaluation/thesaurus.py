"""Scores a thesaurus's synonyms against a reference."""

from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise
from statistics import fmean
from typing import Any, Literal

import numpy as np

from termloom_services.evaluation.plots import line_plot
from termloom_services.evaluation.references import Reference
from termloom_services.results.thesaurus import Link, ThesaurusTables
from termloom_shared.errors import InvalidInput
from termloom_shared.plain import Json
from termloom_shared.spelling import fold

_BANDS = (1, 10, 20, 50, 100, 200, 500, 1000, 5000, np.inf)
_RELEVANCE = {"synonym": 3, "broader": 1.5, "narrower": 1, "whole": 0.5, "part": 0.5}
_MEASURES = ("precision", "recall", "f1", "p1")


class _Comparison:
    """A thesaurus and a reference, with their words keyed alike."""

    def __init__(self, thesaurus: ThesaurusTables, reference: Reference) -> None:
        words, found = thesaurus.words, thesaurus.suggestions
        keys = list(map(fold, words.term.to_pylist()))
        self.reference, self.count = reference, Counter[str]()
        for row in np.flatnonzero(thesaurus.listed).tolist():
            self.count[keys[row]] += int(words.count[row])
        self.shared = self.count.keys() & {
            word for head, related in reference.items() for word in (head, *related)
        }
        self.suggested: dict[str, dict[str, None]] = defaultdict(dict)
        self.typed: dict[tuple[str, str], str] = {}
        self.sure = set()
        types, found = [link.type for link in Link], found.take(thesaurus.listed[found.row])
        columns = (column.tolist() for column in (found.row, found.target, found.link, found.sure))
        for row, target, link, sure in zip(*columns, strict=True):
            self.typed.setdefault((keys[row], keys[target]), types[link])
            if types[link] == "synonym":
                self.suggested[keys[row]][keys[target]] = None
            if sure:
                self.sure.add((keys[row], keys[target]))
        self.expected = {
            head: {t for t, kind in related.items() if kind == "synonym"}
            for head, related in reference.items()
        }
        self.common = [head for head in self.shared if self.expected.get(head, set()) & self.shared]

    def measures(self, headwords: Iterable[str], common_only: bool = True) -> Json:
        size = hits = proposed = expected = first = 0
        for head in headwords:
            terms, synonyms = list(self.suggested.get(head, ())), self.expected.get(head, set())
            if common_only:
                terms, synonyms = [term for term in terms if term in self.shared], synonyms & self.shared
            size, first = size + 1, first + bool(terms and terms[0] in synonyms)
            hits += len(synonyms.intersection(terms))
            proposed += len(terms)
            expected += len(synonyms)
        shares = (hits, proposed), (hits, expected), (2 * hits, proposed + expected), (first, size)
        return {
            "headwords": size,
            **{name: _share(*share) for name, share in zip(_MEASURES, shares, strict=True)},
        }

    def agreement(self, pairs: Iterable[tuple[str, str]], kind: str) -> Json:
        judged = [self.reference.get(a, {}).get(b) for a, b in pairs if a in self.shared and b in self.shared]
        return {"pairs": len(judged), "precision": _share(judged.count(kind), len(judged))}

    def relevance(self) -> Json | None:
        """ALT's Thesaurus Relevance: the mean weight of an entry's words, by the reference's types."""
        if all(kind == "synonym" for related in self.reference.values() for kind in related.values()):
            return None
        ours, theirs = [], []
        for head in self.common:
            related = self.reference[head]
            if terms := [term for term in self.suggested.get(head, ()) if term in self.shared]:
                ours.append(fmean([_RELEVANCE.get(related.get(term, ""), 0) for term in terms]))
                theirs.append(fmean([_RELEVANCE.get(kind, 0) for kind in related.values()]))
        return {
            "headwords": len(ours),
            "thesaurus": _share(sum(ours), len(ours)),
            "reference": _share(sum(theirs), len(ours)),
        }


def evaluate(thesaurus: ThesaurusTables, reference: Reference) -> Json:
    """As generated, without people's edits. Common words are those that both sides know."""
    compared = _Comparison(thesaurus, reference)
    if not compared.common:
        raise InvalidInput(
            "no_common_words",
            "The reference has no pair of synonyms that the thesaurus knows. Check its language and format.",
        )
    bands = []
    for low, high in pairwise(_BANDS):
        if members := [head for head in compared.common if low <= compared.count[head] < high]:
            bands.append(
                {"band": f"{low}+" if high == np.inf else f"{low}-{high - 1}", **compared.measures(members)}
            )
    everything = compared.suggested.keys() | {
        head for head, synonyms in compared.expected.items() if synonyms
    }
    kinds = sorted({kind for related in reference.values() for kind in related.values()} - {"related"})
    return {
        "common": compared.measures(compared.common),
        "all": compared.measures(everything, common_only=False),
        "bands": bands,
        "sure": compared.agreement(compared.sure, "synonym"),
        "types": [
            {
                "type": kind,
                **compared.agreement((pair for pair, ours in compared.typed.items() if ours == kind), kind),
            }
            for kind in kinds
        ],
        "relevance": compared.relevance(),
    }


def sweep_row(option: str, value: Any, thesaurus: ThesaurusTables, reference: Reference) -> Json:
    compared = _Comparison(thesaurus, reference)
    return {"option": option, "value": value, **compared.measures(compared.common)}


def plots_of(report: Json, format: Literal["svg", "png"]) -> dict[str, str]:
    """By file name; a PNG in Base64."""
    tables = {"frequency": ("band", report["bands"])} if report["bands"] else {}
    for row in report["sweep"]:
        tables.setdefault(row["option"], ("value", []))[1].append(row)
    plots = {}
    for name, (column, rows) in tables.items():
        series = {m: ([str(row[column]) for row in rows], [row[m] for row in rows]) for m in _MEASURES}
        image = line_plot(
            series, title=f"Common words, by {name}", x_label=name, y_label="share", format=format
        )
        plots[f"{name}.{format}"] = (b64encode(image) if format == "png" else image).decode()
    return plots


def _share(part: float, whole: int) -> float:
    return round(float(part) / whole, 3) if whole else 0.0
