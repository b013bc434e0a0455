"""The glossary's ranking beside YAKE and C-value, against terminologists' lists and manuals' glossaries.

uv run --with yake python -m bench.glossary [--manual FOLDER]...
"""

import argparse
import json
import re
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import lxml.html
import numpy as np
import pyarrow as pa

from bench.annotated import analyzer_for, documents_model
from bench.common import corpus_file, data_file, print_header, print_row, read_rows
from bench.folder_model import FolderModel
from bench.glossary_baselines import c_value_terms, yake_terms
from termloom_services.analysis.shards import analyse
from termloom_services.annotation import DOCUMENT_COLUMNS
from termloom_services.corpus.terms.index import TERMS
from termloom_services.corpus.terms.ranking import RankedTerms, rank_terms
from termloom_services.corpus.words import WORDS
from termloom_services.reading.documents import ReadOptions, read_files
from termloom_services.results.glossary import SURE

TASKS = ("corp_en", "corp_fr", "equi_en", "equi_fr", "wind_en")
ANALYZERS = {"en": "spacy", "fr": "plain"}
ROUNDS, A_ROUND = 10, 20
MANUAL_TERMS = 500

Entries = list[list[str]]  # Each term's spellings, best first.


def plain(term: str) -> str:
    """ACTER's lists are in lower case, and tokenized."""
    return re.sub(r"\s*([-'/,.()])\s*", r"\1", " ".join(term.lower().split()))


def entries_of(ranked: RankedTerms, limit: int | None = None) -> Entries:
    pairs = zip(ranked.term[:limit].to_pylist(), ranked.forms[:limit].to_pylist(), strict=True)
    return [[term, *forms] for term, forms in pairs]


def f1(entries: Entries, gold: set[str], left_out: frozenset[str] = frozenset()) -> float:
    """Spellings are taken in order until there are as many as the list has."""
    gold = gold - left_out
    spellings = dict.fromkeys(plain(form) for forms in entries for form in forms)
    taken = [one for one in spellings if one not in left_out][: len(gold)]
    return 2 * len(gold.intersection(taken)) / (len(taken) + len(gold))


def is_listed(forms: list[str], gold: set[str]) -> bool:
    return not gold.isdisjoint(map(plain, forms))


def timed(work: Callable, *arguments: object, **settings: object) -> tuple:
    started = time.process_time()
    return work(*arguments, **settings), time.process_time() - started


def indexed(rows: list[dict], language: str, analyzer: str, folder: str) -> FolderModel:
    text = analyse(analyzer_for(language, analyzer), pa.Table.from_pylist(rows, DOCUMENT_COLUMNS))
    model = FolderModel(Path(tempfile.mkdtemp(dir=folder)), text)
    model.require(WORDS, TERMS)
    return model


def judged(model: FolderModel, gold: set[str]) -> dict[str, float]:
    """A judge answers the first questions of each round by the list."""
    verdicts: dict[bool, list[str]] = {True: [], False: []}
    seen: set[str] = set()
    ranked = first = rank_terms(model)
    for _ in range(ROUNDS):
        for row in ranked.questions[:A_ROUND]:
            forms = [ranked.term[row].as_py(), *ranked.forms[row].as_py()]
            verdicts[is_listed(forms, gold)].append(forms[0])
            seen.update(map(plain, forms))
        ranked, seconds = timed(rank_terms, model, accepted=verdicts[True], rejected=verdicts[False])
    before, after = entries_of(first), entries_of(ranked)
    return {
        "F1 before": f1(before, gold),
        "F1 after": f1(after, gold),
        "Unjudged terms only, before": f1(before, gold, frozenset(seen)),
        "Unjudged terms only, after": f1(after, gold, frozenset(seen)),
        f"Precision from a chance of {SURE}, before": np.mean(
            [is_listed(forms, gold) for forms in before[: np.count_nonzero(first.chances >= SURE)]]
        ),
        "CPU s to refit": seconds,
    }


def run_task(task: str, folder: str) -> tuple[dict[str, tuple[float, ...]], dict[str, float]]:
    """For each method F1, precision at 100, and seconds from raw text and for ranking; then `judged`."""
    language, rows = task[-2:], list(read_rows(corpus_file(f"acter_{task}")))
    gold = set(map(plain, json.loads(data_file(f"terms/acter_{task}.json").read_text("utf-8"))))
    texts, found, models = [row["text"] for row in rows], {}, {}
    for name, analyzer in (("Termloom", ANALYZERS[language]), ("Termloom, no tagger", "plain")):
        rank_terms(indexed(rows[:1], language, analyzer, folder))  # Loads what it needs.
        models[name], analysis = timed(indexed, rows, language, analyzer, folder)
        ranked, seconds = timed(rank_terms, models[name])
        found[name] = entries_of(ranked, len(gold)), analysis + seconds, seconds
        if name == "Termloom":
            entries, seconds = timed(c_value_terms, models[name], len(gold))
            found["C-value"] = entries, analysis + seconds, seconds
    yake_terms(texts[:1], language, 1)
    for longest in (3, 1):
        entries, seconds = timed(yake_terms, texts, language, len(gold), longest)
        found[f"YAKE, n = {longest}"] = entries, seconds, seconds
    figures = {
        name: (f1(entries, gold), sum(is_listed(forms, gold) for forms in entries[:100]) / 100, *seconds)
        for name, (entries, *seconds) in found.items()
    }
    return figures, judged(models["Termloom"], gold)


def compare_on_lists() -> None:
    with tempfile.TemporaryDirectory() as folder:
        unjudged, learnt = zip(*(run_task(task, folder) for task in TASKS), strict=True)
    print_header("F1 / precision at 100", *TASKS, "Mean", "CPU s from raw text", "CPU s to rank")
    for method in unjudged[0]:
        figures = np.array([one[method] for one in unjudged])
        cells = [f"{row[0]:.2f} / {row[1]:.2f}" for row in (*figures, figures.mean(axis=0))]
        print_row(method, *cells, *(f"{seconds:.2f}" for seconds in figures[:, 2:].mean(axis=0)))
    print_header(f"{ROUNDS * A_ROUND} judgements", *TASKS, "Mean")
    for name in learnt[0]:
        values = np.array([one[name] for one in learnt])
        print_row(name, *(f"{value:.3f}" for value in (*values, values.mean())))


def manual_pages(folder: Path) -> Iterator[dict]:
    """Less its glossary and indexes."""
    paths = sorted(folder.rglob("*.html"))
    kept = [path for path in paths if not path.name.startswith(("glossary.", "genindex", "bookindex"))]
    files = [(path, str(path.relative_to(folder))) for path in kept]
    for document in read_files(files, sum(path.stat().st_size for path in kept), ReadOptions()):
        if hasattr(document, "text"):
            yield {"id": document.id, "text": document.text}


def compare_on_manual(folder: Path) -> None:
    """An entry is found if the matcher takes one of the first terms for it."""
    headwords = (one.text_content() for one in lxml.html.parse(folder / "glossary.html").iter("dt"))
    gold = sorted({re.sub(r"\s*\(.*\)", "", one).strip("¶ \n") for one in headwords})
    rows = list(manual_pages(folder))
    model = documents_model(folder.resolve().parent.name, rows, "en")
    model.require(WORDS, TERMS)
    words, texts = model.get(WORDS), [row["text"] for row in rows]
    methods = {
        "Termloom": lambda: entries_of(rank_terms(model), MANUAL_TERMS),
        "C-value": lambda: c_value_terms(model, MANUAL_TERMS),
        "YAKE, n = 3": lambda: yake_terms(texts, "en", MANUAL_TERMS),
        "YAKE, n = 1": lambda: yake_terms(texts, "en", MANUAL_TERMS, 1),
    }
    print_header(
        folder.resolve().parent.name, f"Of {len(gold)} entries, in the first {MANUAL_TERMS}", "CPU s to rank"
    )
    for name, method in methods.items():
        entries, seconds = timed(method)
        keys = words.keys([forms[0] for forms in entries])
        print_row(name, np.isin(words.keys(gold), keys[keys > 0]).sum(), f"{seconds:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--manual", type=Path, action="append", help="HTML pages with a glossary.html, in place of ACTER"
    )
    manuals = parser.parse_args().manual
    for folder in manuals or ():
        compare_on_manual(folder)
    if not manuals:
        compare_on_lists()


if __name__ == "__main__":
    main()
