"""The whole chain: sets grown from two seeds, their taggers, and relations between their mentions.

A simulated user judges 10 rounds of 20 proposals for each set, gives the five commonest pairs, and judges 3
rounds of 20 questions. Argument recall is the share of true mentions whose two spans are a candidate, which
bounds the recall. The last column is the share that is true of what stands at 0.9 or more, with its number.
"""

import argparse
from collections.abc import Iterator
from dataclasses import asdict
from statistics import mean

from bench.annotated import corpus_model
from bench.common import print_header, print_row
from bench.folder_model import FolderModel
from bench.relation_tasks import Score, Task, listed_tasks, read_lines, replay
from bench.replay import plain
from bench.tagging import Judged, judge, open_set_of
from bench.tagging_tasks import TaggingTask
from termloom_services.relations.candidates.arguments import Argument
from termloom_services.relations.definition import Definition
from termloom_services.relations.pipeline import learn, prepare
from termloom_services.results.mentions import describe_mentions
from termloom_services.results.relations import Selection, selected_rows

_SURE = 0.9


def grow_sets(model: FolderModel, tasks: list[Task], open_sets: bool) -> Judged:
    """In the order in which the relations need them. A set may hold several of the gold's types."""
    sets = {"+".join(types): types for task in tasks for types in task.types}

    def relabelled(entities: list[dict]) -> list[dict]:
        return [one | {"type": name} for one in entities for name in sets if one["type"] in sets[name]]

    corpus, language = tasks[0].corpus, tasks[0].language
    documents = [one | {"entities": relabelled(one["entities"])} for one in read_lines(f"relations/{corpus}")]
    return judge(TaggingTask(corpus, language, list(sets), documents, []), model, open_sets)


def definitions(tasks: list[Task], judged: Judged, open_sets: bool) -> Iterator[Definition]:
    """A set's rivals are those that have been grown by then."""
    grown: Judged = {}
    for task in tasks:
        names = ["+".join(types) for types in task.types]
        grown |= {name: judged[name] for name in names}
        head, tail = (
            Argument(
                {term: [] for term in judged[name].accepted},
                open_set=asdict(open_set_of(judged[name], grown)) if open_sets else None,
            )
            for name in names
        )
        yield Definition(head, tail, task.commonest_pairs())


def argument_recall(model: FolderModel, definition: Definition, task: Task) -> float:
    scope = prepare(model, definition)
    mentions, scores = scope.candidates.mentions, learn(scope.candidates, scope.seeds, {}).scores
    every = describe_mentions(mentions, scores, selected_rows(mentions, scores, Selection(0, negated=True)))
    found = {(one["document"], plain(one["head"]["text"]), plain(one["tail"]["text"])) for one in every}
    return Score.of(found, task.gold, definition.seed_pairs).recall


def print_scores(name: str, results: list[tuple[Score, Score, float]]) -> None:
    stages = [[result[stage] for result in results] for stage in (0, 1)]
    figures = (
        " / ".join(f"{mean(getattr(score, measure) for score in stage):.2f}" for stage in stages)
        for measure in ("f1", "precision", "recall")
    )
    sure = ([true for score in stage for level, true in score.outcomes if level >= _SURE] for stage in stages)
    shares = " / ".join(f"{mean(one):.2f} of {len(one)}" if one else "none" for one in sure)
    print_row(name, *figures, f"{mean(result[2] for result in results):.2f}", shares)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=["conll04", "ade", "smartdata"])
    parser.add_argument("--closed", action="store_true", help="keep the sets as lists")
    parser.add_argument("--each", action="store_true", help="add a row for each relation")
    options = parser.parse_args()
    print_header("Seeds / 60 judgements", "F1", "Precision", "Recall", "Argument recall", "True at 0.9")
    for corpus in options.corpora:
        tasks = [task for task in listed_tasks() if task.corpus == corpus]
        model, results = corpus_model(corpus, tasks[0].language), []
        judged = grow_sets(model, tasks, not options.closed)
        for task, definition in zip(tasks, definitions(tasks, judged, not options.closed), strict=True):
            scores = replay(model, definition, task.gold, with_outcomes=True)
            results.append((*scores, argument_recall(model, definition, task)))
            if options.each:
                print_scores(task.name, results[-1:])
        print_scores(corpus, results)


if __name__ == "__main__":
    main()
