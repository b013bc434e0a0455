"""Thesauri against WordNet or OpenThesaurus, and the time of a lookup, through a fresh server.

Headwords are the reference's words that occur 50 times, bar the 200 commonest; a missing entry is a miss.
Suggestions that the reference lacks, or that occur under 10 times, count only in p1_raw. Most of the time
is the build: several minutes for a whole corpus.
"""

import argparse
import json
import re
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Iterable
from itertools import islice, pairwise
from pathlib import Path

import termloom
from bench.common import (
    built_corpus,
    corpus_file,
    data_file,
    fresh_client,
    print_header,
    print_row,
    read_rows,
)

LOOKUPS = 500
BANDS = (0, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9, 1.001)


class Gold:
    def __init__(self, documents: Iterable[dict], language: str) -> None:
        counts: Counter[str] = Counter()
        for document in documents:
            counts.update(re.findall(r"[^\W\d_]+(?:-[^\W\d_]+)*", document["text"].lower()))
        [self.reference] = read_rows(data_file(f"thesauri/{language}.json.gz"))
        self.known = {word for word in self.reference if counts[word] >= 10 and len(word) > 2}
        self.known -= {word for word, _ in counts.most_common(200)}
        synonyms = {
            word: self.known.intersection(self.reference[word]) for word in self.known if counts[word] >= 50
        }
        self.synonyms = {word: some for word, some in synonyms.items() if some}

    def score(self, entries: Iterable[dict]) -> list[str]:
        """p1, p1_raw, f1, and how many of the sure pairs that the reference can judge are right."""
        listed: dict[str, list[str]] = {}
        base, sure = {}, set()
        for entry in entries:
            head = entry["headword"].lower()
            base.update(dict.fromkeys(map(str.lower, entry["forms"]), head))
            items = [item for item in entry["related"] if item["type"] == "synonym"]
            listed.setdefault(head, []).extend(item["term"].lower() for item in items)
            sure.update(tuple(sorted((head, item["term"].lower()))) for item in items if item["sure"])
        first = raw = hits = proposed = 0
        for word, synonyms in self.synonyms.items():
            found = listed.get(word) or listed.get(base.get(word, ""), [])
            terms = [term for term in dict.fromkeys(found) if term in self.known and term != word]
            raw += bool(found) and found[0] in self.reference[word]
            first += bool(terms) and terms[0] in synonyms
            hits, proposed = hits + len(synonyms.intersection(terms)), proposed + len(terms)
        f1 = 2 * hits / (proposed + sum(map(len, self.synonyms.values())))
        right = [b in self.reference[a] for a, b in sure if a in self.reference and b in self.reference]
        shares = first / len(self.synonyms), raw / len(self.synonyms), f1
        return [*(f"{share:.3f}" for share in shares), f"{sum(right)} of {len(right)}"]

    def verdicts(self, entries: Iterable[dict]) -> list[tuple[float, bool]]:
        """The score of each suggested synonym that the reference can judge, and whether it is right."""
        return [
            (item["score"], term in self.synonyms[head])
            for entry in entries
            if (head := entry["headword"].lower()) in self.synonyms
            for item in entry["related"]
            if item["type"] == "synonym" and (term := item["term"].lower()) in self.known and term != head
        ]


def print_reliability(columns: dict[str, list[tuple[float, bool]]]) -> None:
    """For each band of scores, the share of its pairs that are right, and their number."""
    print_header("Score", *columns)
    for low, high in pairwise(BANDS):
        bands = [[right for score, right in some if low <= score < high] for some in columns.values()]
        print_row(
            f"{low} to {high:.1f}",
            *(f"{statistics.fmean(one):.2f} of {len(one):,}" if one else "" for one in bands),
        )


def upload_rows(corpus: termloom.Corpus, rows: list[dict]) -> None:
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".jsonl") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
        file.flush()
        corpus.upload([Path(file.name)]).wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", default="wiki_en_5m")
    parser.add_argument("--methods", nargs="+", default=["alt", "default"])
    parser.add_argument("--data", type=Path, help="a data folder that keeps the built corpus")
    parser.add_argument("--documents", type=int, help="use only so many, from the start")
    args = parser.parse_args()
    language = args.corpus.split("_")[1]
    rows = list(islice(read_rows(corpus_file(args.corpus)), args.documents))
    gold = Gold(rows, language)
    verdicts = {}
    with fresh_client(args.data) as client:
        if args.documents:
            corpus = client.corpora.put(f"{args.corpus}_{args.documents}", language=language)
            upload_rows(corpus, rows)
            corpus.build().wait()
        else:
            corpus = built_corpus(client, args.corpus, language)
        print_header("Method", "p1", "p1_raw", "f1", "Sure pairs right", "Generation s", "Lookup p95 ms")
        for method in args.methods:
            started = time.perf_counter()
            thesaurus = corpus.thesauri.put(method, method=method)
            seconds, lookups = time.perf_counter() - started, []
            for word in sorted(gold.known)[:: max(1, len(gold.known) // LOOKUPS)]:
                started = time.perf_counter()
                thesaurus.lookup(word)
                lookups.append(1000 * (time.perf_counter() - started))
            entries = list(corpus.transport.lines(f"{thesaurus.path}/export"))
            figures, verdicts[method] = gold.score(entries), gold.verdicts(entries)
            print_row(method, *figures, f"{seconds:.0f}", f"{statistics.quantiles(lookups, n=20)[-1]:.1f}")
    print_reliability(verdicts)


if __name__ == "__main__":
    main()
