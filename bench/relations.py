"""The quality and speed of relation extraction, in one process. The first run parses the corpora."""

import argparse
import time
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby, pairwise, starmap
from statistics import mean

from threadpoolctl import threadpool_limits

from bench.annotated import corpus_model
from bench.common import print_header, print_row
from bench.relation_tasks import (
    Score,
    Task,
    listed_tasks,
    make_task,
    replay,
    sharing_task,
)
from termloom_services.relations.candidates.arguments import Argument
from termloom_services.relations.definition import Definition, Rival
from termloom_services.relations.pipeline import learn, prepare
from termloom_services.results.mentions import mention_id
from termloom_services.sets.profiles.store import PROFILES

PLACES = ["location", "location-city", "location-street", "location-route", "location-stop"]
OTHER_TYPES = [
    ("ade", "en", ["dose"], ["drug"], ["dose"]),
    ("smartdata", "de", ["Disaster"], ["disaster-type"], PLACES),
    ("smartdata", "de", ["Insolvency:company"], ["trigger"], ["organization-company"]),
    ("smartdata", "de", ["Strike:company"], ["trigger"], ["organization-company"]),
    ("smartdata", "de", ["TrafficJam:end_loc"], ["trigger"], PLACES),
    ("smartdata", "de", ["TrafficJam:jam_length"], ["trigger"], ["distance"]),
    ("smartdata", "de", ["TrafficJam:location"], ["trigger"], ["location-street"]),
    ("smartdata", "de", ["CanceledRoute:location"], ["trigger"], ["location-route"]),
]
MORE_TYPES = [
    ("smartdata", "de", [name], ["trigger"], [tail])
    for tail, names in {
        "location": ["Accident:end_loc", "Obstruction:start_loc", "TrafficJam:start_loc"],
        "location-stop": [
            "CanceledRoute:end_loc",
            "CanceledRoute:direction",
            "CanceledStop:location",
            "Delay:start_loc",
        ],
        "location-street": ["Obstruction:location"],
        "location-city": ["Obstruction:direction"],
        "location-route": ["RailReplacementService:location"],
        "duration": ["Delay:delay"],
        "date": ["Strike:date"],
    }.items()
    for name in names
]
# A rare check: no default is to be chosen by these.
UNSEEN_TYPES = [
    ("smartdata", "de", ["Layoffs:company"], ["trigger"], ["organization-company"]),
    ("smartdata", "de", ["Merger:old"], ["trigger"], ["organization-company"]),
    ("smartdata", "de", ["Accident:location"], ["trigger"], ["location-street"]),
    ("smartdata", "de", ["TrafficJam:direction"], ["trigger"], ["location-city"]),
    ("smartdata", "de", ["CanceledRoute:start_loc"], ["trigger"], ["location-stop"]),
    ("smartdata", "de", ["Delay:location"], ["trigger"], ["location-route"]),
]
SHARED_PARTNERS = [
    ("Drugs with one adverse effect", "ade", "en", ["adverse_effect"], "head", "drug"),
    ("People who live in one place", "conll04", "en", ["live_in"], "head", "peop"),
    ("People who work for one employer", "conll04", "en", ["work_for"], "head", "peop"),
    (
        "The ends of a traffic jam",
        "smartdata",
        "de",
        ["TrafficJam:start_loc", "TrafficJam:end_loc"],
        "tail",
        "location",
    ),
]
VERBS = [("kill", "kill"), ("adverse_effect", "cause"), ("adverse_effect", "induce")]
SIMILARITIES = (0.1, 0.3, 0.5, 0.7, 0.9)


def both(results: Iterable[tuple[Score, Score]], measure: str = "f1") -> str:
    return " / ".join(
        f"{mean(getattr(score, measure) for score in stage):.2f}" for stage in zip(*results, strict=True)
    )


def by_corpus(tasks: list[Task]) -> list[tuple[str, list[Task]]]:
    return [(corpus, list(group)) for corpus, group in groupby(tasks, lambda task: task.corpus)]


def from_pairs(
    task: Task, pairs: list[list[str]], analyzer: str = "spacy", method: str = "default"
) -> tuple[Score, Score]:
    model = corpus_model(task.corpus, task.language, analyzer)
    return replay(model, task.definition(seed_pairs=pairs, method=method), task.gold)


def pairs_table() -> None:
    print_header(
        "Five seed pairs / after 60 judgements", "F1", "Precision", "F1, random seeds", "F1, plain", "F1, ice"
    )
    groups = by_corpus(listed_tasks())
    groups += [
        (f"{len(types)} {name}", [make_task(*one) for one in types])
        for name, types in (
            ("other types", OTHER_TYPES),
            ("more types", MORE_TYPES),
            ("unseen types", UNSEEN_TYPES),
        )
    ]
    for name, tasks in groups:
        usual = [from_pairs(task, task.commonest_pairs()) for task in tasks]
        drawn = [from_pairs(task, task.random_pairs(seed)) for task in tasks for seed in (1, 2)]
        unparsed = [from_pairs(task, task.commonest_pairs(), "plain") for task in tasks]
        ice = [from_pairs(task, task.commonest_pairs(), method="ice") for task in tasks]
        print_row(name, both(usual), both(usual, "precision"), both(drawn), both(unparsed), both(ice))


def verbs_table() -> None:
    print_header(
        "F1 from one verb", "default / after 60", "Its precision", "exact", "pairs", "embedding", "arguments"
    )
    tasks = {task.name: task for task in listed_tasks()}
    for name, verb in VERBS:
        task = tasks[name]
        model, definition = (
            corpus_model(task.corpus, task.language),
            task.definition(seed_verbs=[verb]),
        )
        default = [replay(model, definition, task.gold)]
        best = [
            max(
                replay(model, replace(definition, method=method, similarity=k), task.gold, 0)[0].f1
                for k in tried
            )
            for method, tried in (
                ("exact", [0]),
                ("pairs", [0]),
                ("embedding", SIMILARITIES),
                ("arguments", SIMILARITIES),
            )
        ]
        print_row(
            f"{verb} ({task.corpus})",
            both(default),
            both(default, "precision"),
            *(f"{f1:.2f}" for f1 in best),
        )


def symmetry_table() -> None:
    print_header("F1, seeds / 60 judgements", "Declared", "Not declared", "Not declared, gold both ways")
    for name, *shared in SHARED_PARTNERS:
        task = sharing_task(*shared)
        model = corpus_model(task.corpus, task.language)
        reverses = [(document, tail, head) for document, head, tail in task.mentions]
        mirrored = replace(task, mentions=sorted({*task.mentions, *reverses}))
        results = (
            replay(model, one.definition(seed_pairs=one.commonest_pairs(), symmetric=declared), one.gold)
            for one, declared in ((task, True), (task, False), (mirrored, False))
        )
        print_row(name, *(both([result]) for result in results))


def rivals_table() -> None:
    def judged(task: Task, pairs: list[list[str]]) -> Rival:
        rival = Rival(task.definition(seed_pairs=pairs), {})
        replay(
            corpus_model(task.corpus, task.language), rival.definition, task.gold, judgements=rival.judgements
        )
        return rival

    def compare(name: str, cases: list[tuple[Task, list[Rival]]]) -> None:
        def scores(task: Task, rivals: list[Rival]) -> tuple[Score, Score]:
            definition = task.definition(seed_pairs=task.commonest_pairs())
            return replay(corpus_model(task.corpus, task.language), definition, task.gold, rivals=rivals)

        print_row(name, both(scores(task, []) for task, _ in cases), both(starmap(scores, cases)))

    print_header("F1, seeds / 60 judgements", "Alone", "Beside the others")
    tasks = [make_task(*one) for one in MORE_TYPES]
    rivals = [(task, judged(task, task.commonest_pairs())) for task in tasks]
    cases = [
        (task, [rival for one, rival in rivals if one != task and one.types == task.types]) for task in tasks
    ]
    compare("Types of smartdata over the same sets", [case for case in cases if case[1]])
    compare(
        "The same relation from other seeds",
        [(task, [judged(task, task.random_pairs(1))]) for task in listed_tasks()],
    )


def confidence_table() -> None:
    bands = list(pairwise((0, 0.1, 0.3, 0.5, 0.7, 0.9, 1)))
    print_header("Share that is true, at a confidence of", *(f"{low} to {high}" for low, high in bands))
    for corpus, tasks in by_corpus(listed_tasks()):
        model = corpus_model(corpus, tasks[0].language)
        results = [
            replay(model, task.definition(seed_pairs=task.commonest_pairs()), task.gold, with_outcomes=True)
            for task in tasks
        ]
        for stage, scores in zip(("seeds", "60 judgements"), zip(*results, strict=True), strict=True):
            outcomes = [outcome for score in scores for outcome in score.outcomes]
            truths = ([true for sure, true in outcomes if low < sure <= high] for low, high in bands)
            print_row(f"{corpus}, {stage}", *(f"{mean(band):.2f}" if band else "" for band in truths))


def speed_table() -> None:
    print_header("CPU seconds on wiki_en_5m, parsed", "Candidates", "Bootstrap, with indexing", "A round")
    model = corpus_model("wiki_en_5m", "en")
    model.require(PROFILES)
    term, person, place = Argument(any_term=True), Argument(types=["person"]), Argument(types=["location"])
    births = [["Einstein", "Ulm"], ["Lincoln", "Kentucky"], ["Aristotle", "Stagira"]]
    capitals = [["Paris", "France"], ["Kabul", "Afghanistan"], ["Tirana", "Albania"]]
    for name, definition in {
        "sell, between any terms": Definition(term, term, seed_verbs=["sell"]),
        "three pairs, between any terms": Definition(term, term, capitals),
        "three pairs, between persons and places": Definition(person, place, births),
    }.items():
        started = time.process_time()
        scope = prepare(model, definition)
        indexed = scope.candidates
        asked = indexed.mentions.id[learn(indexed, scope.seeds, {}, model).scores.questions[:20]].tolist()
        learned = time.process_time()
        learn(indexed, scope.seeds, {mention_id(key): key % 2 == 0 for key in asked}, model)
        print_row(
            name, f"{len(indexed):,}", f"{learned - started:.1f}", f"{time.process_time() - learned:.2f}"
        )


TABLES = {
    "pairs": pairs_table,
    "verbs": verbs_table,
    "confidence": confidence_table,
    "symmetry": symmetry_table,
    "rivals": rivals_table,
    "speed": speed_table,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--tables", nargs="+", choices=TABLES, default=["pairs", "verbs"], help="speed parses 5M words first"
    )
    options = parser.parse_args()
    with threadpool_limits(1):
        for table in options.tables:
            TABLES[table]()
