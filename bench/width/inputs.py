"""The benchmark's input: text that no default was chosen on, with its gold."""

import gzip
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.common import corpus_file, data_file, read_rows
from termloom import Client, Corpus


@dataclass(frozen=True)
class Input:
    client: Client
    corpus: Corpus  # Built, with the sets drugs and effects.
    folder: Path
    documents: list[dict]
    drugs: list[str]  # Commonest first.
    pairs: list[list[str]]


def prepare(client: Client, folder: Path, words: int) -> Input:
    """Half is the ADE corpus's case reports, as far as they reach; the rest is wiki_en's last articles."""
    folder.mkdir()
    reports = list(_first_words(read_rows(data_file("relations/ade.jsonl.gz")), words // 2))
    left = words - sum(len(report["text"].split()) for report in reports)
    articles = _first_words(reversed(list(read_rows(corpus_file("wiki_en")))), left)
    documents = [{"id": row["id"], "text": row["text"]} for row in (*reports, *articles)]
    pairs = Counter(
        tuple(_text(report, report["entities"][relation[side]]) for side in ("head", "tail"))
        for report in reports
        for relation in report["relations"]
        if relation["type"] == "adverse_effect"
    )
    drugs, effects = (_commonest(Counter(side)) for side in zip(*pairs.elements(), strict=True))
    with gzip.open(data_file("thesauri/en.json.gz")) as file:
        synonyms = (f"{word}\t{term}" for word, terms in json.load(file).items() for term in terms)
    files = {
        "documents.jsonl": map(json.dumps, documents),
        "relations.jsonl": map(json.dumps, reports),
        "drugs.txt": drugs,
        "synonyms.tsv": ["headword\tterm", *synonyms],
    }
    for name, lines in files.items():
        (folder / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
    corpus = client.corpora.create(folder.name, [folder / "documents.jsonl"], language="en")
    corpus.build().wait()
    corpus.sets.create("drugs", drugs)
    corpus.sets.create("effects", effects)
    return Input(client, corpus, folder, documents, drugs, [list(pair) for pair in _commonest(pairs)])


def _first_words(rows: Iterable[dict], words: int) -> Iterator[dict]:
    for row in rows:
        yield row
        if (words := words - len(row["text"].split())) <= 0:
            return


def _text(report: dict, entity: dict) -> str:
    return report["text"][entity["start"] : entity["end"]].lower()


def _commonest(counts: Counter) -> list:
    return [item for item, _ in counts.most_common()]
