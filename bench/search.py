"""Searches BC5CDR in OpenSearch for each annotated name, with and without an exported synonyms file.

A query is a name that the indexers marked twice or more, as a phrase. It should find the documents in which
they marked its concept under any name. Recall and precision are means over the queries. The thesaurus is
made from the raw text alone, through a fresh server.
"""

import argparse
import re
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean

from bench.annotated import corpus_model
from bench.common import built_corpus, data_file, fresh_client, print_header, print_row, read_rows
from termloom_services.corpus.abbreviations import find_abbreviations
from termloom_services.export.synonyms import synonym_rules
from tests.search.engines import opensearch
from tests.search.index import Index

CORPUS = "bc5cdr"
ANALYSIS = {"Lowercase": ["lowercase"], "Stemmed": ["lowercase", "kstem"]}


def relevant_documents(documents: list[dict]) -> dict[str, set[int]]:
    counts, concepts, marked = Counter[str](), defaultdict(set), defaultdict(set)
    for number, document in enumerate(documents):
        for entity in document["entities"]:
            if re.fullmatch(r"[A-Z:]*\d+", entity["concept"]):
                name = document["text"][entity["start"] : entity["end"]].lower()
                counts[name] += 1
                concepts[name].add(entity["concept"])
                marked[entity["concept"]].add(number)
    return {
        name: set().union(*map(marked.__getitem__, concepts[name])) for name in counts if counts[name] > 1
    }


def termloom_rules(data: Path | None, min_scores: list[float]) -> dict[str, list[str]]:
    with fresh_client(data) as client:
        thesaurus = built_corpus(client, CORPUS).thesauri.put("search")
        files = {"Termloom": thesaurus.export("solr")}
        files |= {f"Termloom, `min_score` {score}": thesaurus.export("solr", score) for score in min_scores}
        return {name: _rules_in(b"".join(chunks).decode()) for name, chunks in files.items()}


def every_abbreviation() -> list[str]:
    """What Schwartz and Hearst's method finds, unfiltered."""
    entries = (
        {"headword": long, "related": [{"term": short, "type": "synonym", "sure": True, "accepted": True}]}
        for short, long in find_abbreviations(corpus_model(CORPUS, "en", "plain").text)
    )
    return synonym_rules(entries, ()).lines


def _rules_in(file: str) -> list[str]:
    return [line for line in file.splitlines() if not line.startswith("#")]


def figures(found: list[set[int]], without: list[set[int]], relevant: list[set[int]]) -> list[str]:
    """Recall, precision, and the right and the wrong documents that the rules have added."""
    recall = mean(len(hits & wanted) / len(wanted) for hits, wanted in zip(found, relevant, strict=True))
    precision = mean(
        len(hits & wanted) / len(hits) for hits, wanted in zip(found, relevant, strict=True) if hits
    )
    added = [(hits - plain, wanted) for hits, plain, wanted in zip(found, without, relevant, strict=True)]
    right, wrong = (
        sum(len(new & wanted) for new, wanted in added),
        sum(len(new - wanted) for new, wanted in added),
    )
    return [f"{recall:.3f}", f"{precision:.3f}", f"{right:,}", f"{wrong:,}"]


def compare(files: dict[str, list[str]]) -> None:
    documents = list(read_rows(data_file(f"mentions/{CORPUS}.jsonl.gz")))
    relevant, texts = relevant_documents(documents), [document["text"] for document in documents]
    filters = {f"file{number}": {"synonyms": rules} for number, rules in enumerate(files.values())}
    print(f"{len(relevant):,} queries, {len(texts):,} documents")
    print_header("Analysis", "File", "Rules", "Recall", "Precision", "Added, right", "Added, wrong", labels=2)
    with opensearch() as (client, _):
        for label, before in ANALYSIS.items():
            index = Index(
                client, label.lower(), texts, filters, {f"with_{one}": [one] for one in filters}, before
            )
            without = index.search(relevant, "plain")
            print_row(label, "None", 0, *figures(without, without, list(relevant.values())))
            for (name, rules), one in zip(files.items(), filters, strict=True):
                found = index.search(relevant, f"with_{one}")
                print_row(label, name, f"{len(rules):,}", *figures(found, without, list(relevant.values())))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--min-scores", nargs="*", type=float, default=[0.5], help="files with guesses too")
    parser.add_argument("--data", type=Path, help="a data folder that keeps the built corpus")
    args = parser.parse_args()
    compare(
        {"Every defined abbreviation": every_abbreviation(), **termloom_rules(args.data, args.min_scores)}
    )


if __name__ == "__main__":
    main()
