"""Synonyms among the names of chemicals and diseases in BC5CDR, from the raw text through a fresh server.

A pair counts if the indexers marked both names twice or more, and is right if they gave both one concept.
The baselines are handed those names and the best cut-off; the thesaurus gets neither.
"""

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from itertools import combinations
from pathlib import Path

import numpy as np

from bench.annotated import corpus_model
from bench.common import built_corpus, data_file, fresh_client, print_header, print_row, read_rows
from bench.thesaurus import print_reliability
from termloom_services.corpus.abbreviations import find_abbreviations
from termloom_services.vectors.encoder import Encoder
from termloom_services.vectors.ngrams import ngram_vectors

CORPUS = "bc5cdr"

Pair = tuple[str, ...]


def name_key(name: str) -> str:
    """Casing, spaces around marks and a plural's -s make no other name."""
    return re.sub(r"(?<=\w{3})s$", "", re.sub(r" ?([-'/,.()]) ?", r"\1", " ".join(name.lower().split())))


class Gold:
    def __init__(self) -> None:
        counts, concepts = Counter[str](), defaultdict(set)
        for document in read_rows(data_file(f"mentions/{CORPUS}.jsonl.gz")):
            for entity in document["entities"]:
                if re.fullmatch(r"[A-Z:]*\d+", entity["concept"]):
                    name = name_key(document["text"][entity["start"] : entity["end"]])
                    counts[name] += 1
                    concepts[entity["concept"]].add(name)
        self.names = {name for name, count in counts.items() if count > 1}
        self.pairs = {pair for own in concepts.values() for pair in combinations(sorted(own & self.names), 2)}

    def figures(self, pairs: Iterable[Pair]) -> list[str]:
        """Precision, recall and F1."""
        found = set(filter(self.names.issuperset, pairs))
        hits = len(found & self.pairs)
        shares = hits / max(1, len(found)), hits / len(self.pairs), 2 * hits / (len(found) + len(self.pairs))
        return [f"{share:.3f}" for share in shares]


def listed_synonyms(entries: Iterable[dict]) -> dict[Pair, dict]:
    """Each pair's best item."""
    found: dict[Pair, dict] = {}
    for entry in entries:
        for item in (item for item in entry["related"] if item["type"] == "synonym"):
            pair = tuple(sorted({name_key(entry["headword"]), name_key(item["term"])}))
            if len(pair) == 2:
                found[pair] = max(item, found.get(pair, item), key=lambda one: (one["sure"], one["score"]))
    return found


def baseline(gold: Gold, cosines: Callable[[list[str]], np.ndarray]) -> list[Pair]:
    """The pairs above the cut-off with the best F1. A short form stands for its commonest long form."""
    defined = Counter(find_abbreviations(corpus_model(CORPUS, "en", "plain").text))
    long_forms = {name_key(short): name_key(long) for (short, long), _ in reversed(defined.most_common())}
    names = sorted(gold.names)
    first, second = np.triu_indices(len(names), 1)
    cosine = cosines([long_forms.get(name, name) for name in names])[first, second]
    pairs = [(names[first[one]], names[second[one]]) for one in np.argsort(-cosine)[: 5 * len(gold.pairs)]]
    hits = np.cumsum([pair in gold.pairs for pair in pairs])
    return pairs[: 1 + np.argmax(hits / (1 + np.arange(len(pairs)) + len(gold.pairs)))]


def by_ngrams(names: list[str]) -> np.ndarray:
    vectors = ngram_vectors(names)
    return (vectors @ vectors.T).toarray()


def by_encoder(names: list[str]) -> np.ndarray:
    vectors = Encoder.for_language("en").encode(names)
    return vectors @ vectors.T


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", default=["default"], choices=["default", "encoder"])
    parser.add_argument("--data", type=Path, help="a data folder that keeps the built corpus")
    args, gold, listed = parser.parse_args(), Gold(), {}
    with fresh_client(args.data) as client:
        corpus = built_corpus(client, CORPUS)
        for method in args.methods:
            thesaurus = corpus.thesauri.put(method, method=method)
            listed[method] = listed_synonyms(corpus.transport.lines(f"{thesaurus.path}/export"))
    print_header("Method", "Precision", "Recall", "F1", "Sure: precision", "Sure: recall")
    print_row("Character trigrams, TF-IDF", *gold.figures(baseline(gold, by_ngrams)), "", "")
    if "encoder" in listed:
        print_row("MiniLM", *gold.figures(baseline(gold, by_encoder)), "", "")
    for method, found in listed.items():
        sure = [pair for pair, item in found.items() if item["sure"]]
        print_row(method, *gold.figures(found), *gold.figures(sure)[:2])
    print_reliability(
        {
            f"{method}, {label}": [
                (item["score"], pair in gold.pairs)
                for pair, item in found.items()
                if len(gold.names.intersection(pair)) >= least
            ]
            for method, found in listed.items()
            for label, least in (("both marked", 2), ("either marked", 1))
        }
    )


if __name__ == "__main__":
    main()
