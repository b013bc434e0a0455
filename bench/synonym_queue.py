"""How much of BC5CDR's synonymy the search file covers, as a simulated judge works through the queue.

The judge knows only the names that the indexers marked, and passes over questions about any other. The
alternative is to judge as many pairs in the order of their first scores.
"""

import argparse
import re
from pathlib import Path

from bench.common import built_corpus, fresh_client, print_header, print_row
from bench.synonyms import CORPUS, Gold, listed_synonyms, name_key
from termloom import Thesaurus

ROUNDS, PER_ROUND = 10, 10


def key_of(question: dict) -> tuple[str, ...]:
    return tuple(sorted(name_key(question[side]) for side in ("headword", "term")))


def judge(thesaurus: Thesaurus, gold: Gold, questions: list[dict]) -> None:
    verdicts: dict[str, list] = {"accept": [], "reject": []}
    for one in questions:
        verdicts["accept" if key_of(one) in gold.pairs else "reject"].append((one["headword"], one["term"]))
    thesaurus.judge(**verdicts)


def report(label: str, thesaurus: Thesaurus, gold: Gold) -> None:
    lines = [line for line in b"".join(thesaurus.export("solr")).decode().splitlines() if line[0] != "#"]
    rules = (re.split(r"(?<!\\), ", line) for line in lines)
    pairs = {tuple(sorted({name_key(word.replace("\\", "")) for word in rule})) for rule in rules}
    print_row(label, len(lines), *gold.figures(pair for pair in pairs if len(pair) == 2)[:2])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--method", default="default", choices=["default", "encoder"])
    parser.add_argument("--data", type=Path, help="a data folder that keeps the built corpus")
    args, gold = parser.parse_args(), Gold()
    with fresh_client(args.data) as client:
        corpus = built_corpus(client, CORPUS)
        queued, listed = (corpus.thesauri.put(name, method=args.method) for name in ("queued", "listed"))
        print_header("Judgements", "Rules", "Precision", "Recall")
        report("None", queued, gold)

        found = listed_synonyms(corpus.transport.lines(f"{listed.path}/export"))
        unsure = [pair for pair, item in found.items() if not item["sure"] and gold.names.issuperset(pair)]
        best = sorted(unsure, key=lambda pair: -found[pair]["score"])[: ROUNDS * PER_ROUND]
        judge(listed, gold, [{"headword": one, "term": other} for one, other in best])
        report(f"{len(best)} by score", listed, gold)

        for _ in range(ROUNDS):
            known = [one for one in queued.questions(1000) if gold.names.issuperset(key_of(one))]
            judge(queued, gold, known[:PER_ROUND])
        report(f"{sum(1 for _ in queued.judgements())} from the queue", queued, gold)
        queued.delete()
        listed.delete()


if __name__ == "__main__":
    main()
