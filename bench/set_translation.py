"""Countries judged in English Wikipedia seed the German and Spanish ones, and grow there without a judge.

The gold names are CLDR's, for the countries of the English list. Needs the extra `encoder`.
"""

import argparse
import json

from babel import Locale

from bench.annotated import corpus_model
from bench.common import data_file
from bench.replay import normalised, replay
from bench.set_methods import proposer
from termloom_services.corpus.words import WORDS
from termloom_services.parts import Model
from termloom_services.sets.expand import rank
from termloom_services.sets.query import Query
from termloom_services.sets.translation import by_encoder, translate

TARGETS = (("wiki_de", "de", "spacy"), ("wiki_es", "es", "plain"))
SEEDS, ROUNDS, GROWN = ["France", "Japan"], 3, 50


def judged_countries(model: Model, gold: list[str]) -> list[str]:
    """What the simulated user has accepted after a few rounds."""
    propose, accepted = proposer(model, "default"), list(SEEDS)

    def recording(so_far: list[str], rejected: list[str]) -> list[str]:
        accepted[:] = so_far
        return propose(so_far, rejected)

    replay(recording, SEEDS, gold, ROUNDS + 1)
    return accepted


def measure(model: Model, language: str, accepted: list[str], codes: dict[str, str]) -> str:
    words, names = model.get(WORDS), Locale(language).territories
    listed = sorted(set(codes.values()))
    code_of = dict(zip(words.keys([names[code] for code in listed]).tolist(), listed, strict=True))
    code_of.pop(0, None)

    def countries(terms: list[str]) -> list[str | None]:
        return [code_of.get(key) for key in words.keys(terms).tolist()]

    members = [{"term": term, "aliases": [], "code": None} for term in accepted]
    found = translate(model, members, by_encoder(model, members))
    seeds = [one["term"] for one in found]
    right = sum(
        code == codes.get(normalised(one["source"]), "")
        for one, code in zip(found, countries(seeds), strict=True)
    )
    grown = countries(rank(model, Query(seeds, limit=GROWN)))
    new = (len(set(grown[:count]) - {None, *countries(seeds)}) / count for count in (20, GROWN))
    return " | ".join(
        [f"{len(found)} of {len(accepted)}", f"{right / len(found):.2f}", *(f"{share:.2f}" for share in new)]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", nargs="?", default="wiki_en")
    options = parser.parse_args()
    groups = json.loads(data_file("sets/wiki_lists.json").read_text("utf-8"))["aliases"]["countries"]
    english = {normalised(name): code for code, name in Locale("en").territories.items()}
    codes = {
        normalised(alias): english[normalised(known)]
        for group in groups
        for known in group
        if normalised(known) in english
        for alias in group
    }
    accepted = judged_countries(corpus_model(options.source, "en"), list(codes))
    print(f"| Target | Translated | Right | Then p20 | Then p{GROWN} |\n| --- |" + " ---: |" * 4)
    for name, language, analyzer in TARGETS:
        model = corpus_model(name, language, analyzer)
        print(f"| {name} ({analyzer}) | {measure(model, language, accepted, codes)} |", flush=True)


if __name__ == "__main__":
    main()
