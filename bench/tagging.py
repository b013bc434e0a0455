"""Sets grown from two seeds tag documents that their corpus lacks: by lookup, by their taggers, and by spaCy.

A simulated user judges 10 rounds of 20 proposals for each set. spaCy's NER learns from the matches of the
terms that were accepted for the open sets; `spacy-closed` learns from closed sets, which accept more terms,
and `spacy-published` learns nothing. Times are CPU seconds, so several runs can share a machine.
Learning is that of all sets of a corpus. Tagging is timed from raw text that the contender has not seen,
after it has tagged the corpus. `encoder` and `bert` need the extra `encoder`; of `bert`, only the speed is
measured.
"""

import argparse
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial

from threadpoolctl import threadpool_limits

from bench.annotated import analyzer_for, documents_model, with_encoder
from bench.common import print_header, print_row
from bench.replay import Session
from bench.sets_quality import HELD_OUT
from bench.tagging_baselines import SpacyNer, bert_words_a_second, by_pretrained_ner, timed_tagging
from bench.tagging_tasks import Mention, TaggingTask, listed_classes, tagging_task
from termloom_services.analysis import lemmas
from termloom_services.analysis.choice import load_analyzer
from termloom_services.corpus.words import WORDS
from termloom_services.parts import Model
from termloom_services.results.tagged import are_kin, member_keys
from termloom_services.sets.expand import rank
from termloom_services.sets.profiles.store import PROFILES
from termloom_services.sets.query import Query, in_turn
from termloom_services.sets.tagging.gazetteer import Gazetteer
from termloom_services.sets.tagging.lookup import LearntTaggers, tag_texts
from termloom_services.sets.tagging.tagger import OpenSet, Tagger, tagger_part
from termloom_shared.plain import Json

CONTENDERS = (
    "lookup",
    "tagger",
    "encoder",
    "spacy",
    "spacy-closed",
    "spacy-blank",
    "spacy-published",
    "bert",
)

Judged = dict[str, Session]


@dataclass(frozen=True)
class Outcome:
    found: set[Mention]
    tagging_seconds: float | None = None
    learning_seconds: float | None = None
    estimate: str = ""


def judge(task: TaggingTask, model: Model, open_sets: bool) -> Judged:
    """One set after the other, each with the earlier ones as its rivals."""
    model.require(PROFILES)
    judged: Judged = {}

    def propose(accepted: list[str], rejected: list[str]) -> list[str]:
        rivals = in_turn(_rivals(accepted, judged))
        return rank(model, Query(accepted, rejected, rivals=rivals, open=open_sets))

    for label in task.classes:
        judged[label] = task.judge(label, propose)
    return judged


def open_set_of(one: Session, judged: Judged) -> OpenSet:
    return OpenSet(_members(one.accepted), one.rejected, rivals=_rivals(one.accepted, judged))


def by_taggers(task: TaggingTask, model: Model, judged: Judged) -> Outcome:
    started, taggers = time.process_time(), {}
    for label, one in judged.items():
        taggers[label] = model.get(tagger_part(open_set_of(one, judged)))
    seconds = time.process_time() - started
    known = [one.estimate for one in taggers.values() if one.estimate["precision"] is not None]
    means = (statistics.mean(one[name] for one in known) for name in ("precision", "recall") if known)
    return Outcome(*_tag(task, model, judged, taggers), seconds, " / ".join(f"{mean:.2f}" for mean in means))


def by_spacy(task: TaggingTask, model: Model, judged: Judged, epochs: int, blank: bool = False) -> Outcome:
    recogniser = SpacyNer(model, _accepted(judged), blank)
    started = time.process_time()
    recogniser.train(epochs)
    seconds = time.process_time() - started
    return Outcome(*recogniser.tag(task), seconds)


def _accepted(judged: Judged) -> dict[str, list[str]]:
    return {label: one.accepted for label, one in judged.items()}


def _members(terms: list[str]) -> list[Json]:
    return [{"term": term, "aliases": [], "code": None} for term in terms]


def _rivals(accepted: list[str], judged: Judged) -> list[list[str]]:
    own = member_keys(_members(accepted))
    return [one.accepted for one in judged.values() if not are_kin(own, member_keys(_members(one.accepted)))]


def _tag(
    task: TaggingTask, model: Model, judged: Judged, taggers: dict[str, Tagger] | None = None
) -> tuple[set[Mention], float]:
    _forget_words()
    learnt = LearntTaggers(taggers, model, analyzer_for(task.language, task.analyzer)) if taggers else None
    sets = {label: Gazetteer(_members(one.accepted)) for label, one in judged.items()}
    tag = partial(tag_texts, sets=sets, language=task.language, like=model.get(WORDS), learnt=learnt)
    tagged, seconds = timed_tagging(tag, task)
    return {
        (at, one["set"], one["start"], one["end"]) for at, own in enumerate(tagged) for one in own
    }, seconds


def _forget_words() -> None:
    """An earlier contender may have left the new texts' words in the analyzer and the dictionary."""
    for cached in (analyzer_for, load_analyzer, lemmas._dictionary):
        cached.cache_clear()


def rows(task: TaggingTask, options: argparse.Namespace) -> Iterator[list[str]]:
    documents = [{"id": one["id"], "text": one["text"]} for one in task.known]
    model = documents_model(f"{task.corpus}-{len(documents)}", documents, task.language, task.analyzer)
    judged = cache(lambda: judge(task, model, open_sets=True))
    closed = cache(lambda: judge(task, model, open_sets=False))

    def by_encoder() -> Outcome:
        encoded = with_encoder(model, options.encoder)
        return by_taggers(task, encoded, judge(task, encoded, open_sets=True))

    contenders: dict[str, Callable[[], Outcome]] = {
        "lookup": lambda: Outcome(*_tag(task, model, closed())),
        "tagger": lambda: by_taggers(task, model, judged()),
        "encoder": by_encoder,
        "spacy": lambda: by_spacy(task, model, judged(), options.epochs),
        "spacy-closed": lambda: by_spacy(task, model, closed(), options.epochs),
        "spacy-published": lambda: Outcome(by_pretrained_ner(task, _accepted(judged()))),
        "spacy-blank": lambda: by_spacy(task, model, judged(), options.epochs, blank=True),
    }
    words = sum(len(text.split()) for text in task.texts)
    for name in options.contenders:
        if name == "bert":
            yield [name, *[""] * 6, f"{bert_words_a_second(task.texts):,.0f}"]
            continue
        made = contenders[name]()
        learning = "" if made.learning_seconds is None else f"{made.learning_seconds:.1f} s"
        scores = (f"{score:.3f}" for score in task.scores(made.found))
        speed = "" if made.tagging_seconds is None else f"{words / made.tagging_seconds:,.0f}"
        yield [name, *scores, made.estimate, learning, speed]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", help="default: those that the tagger was developed on")
    parser.add_argument("--held-out", action="store_true", help=f"default to {', '.join(HELD_OUT)}")
    parser.add_argument("--contenders", nargs="+", choices=CONTENDERS, default=["lookup", "tagger", "spacy"])
    parser.add_argument("--encoder", default=True, help="its name; default: the language's")
    parser.add_argument("--analyzer", default="spacy", help="Termloom's")
    parser.add_argument("--classes", nargs="+", help="others than the corpus's usual ones")
    parser.add_argument("--epochs", type=int, default=5, help="spaCy's")
    parser.add_argument("--documents", type=int, help="use only the first so many")
    options = parser.parse_args()
    figures = ("Precision", "Recall", "F1", "Recall, unseen", "Estimated P / R", "Learning", "Words a second")
    print_header("Corpus", "Contender", *figures, labels=2)
    with threadpool_limits(1):
        for corpus in options.corpora or (HELD_OUT if options.held_out else listed_classes()):
            task = tagging_task(corpus, options.documents, options.classes)
            for row in rows(replace(task, analyzer=options.analyzer), options):
                print_row(corpus, *row)


if __name__ == "__main__":
    main()
