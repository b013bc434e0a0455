"""Floors on real text, a little under what the benchmarks measure. Raise them as the methods improve."""

import json
from itertools import islice
from statistics import mean

import pytest

from bench import relation_tasks, sets_quality
from bench.common import built_corpus, corpus_file, read_rows
from bench.relation_tasks import PER_ROUND, ROUNDS, Score
from bench.replay import plain, replay
from bench.tagging_tasks import tagging_task
from bench.thesaurus import Gold, upload_rows
from tests.needs import need_bench_data

pytestmark = [pytest.mark.slow, pytest.mark.extras]


@pytest.fixture
def built(client):
    need_bench_data()
    return lambda name: built_corpus(client, name)


def test_two_seeds_grow_into_the_classes_of_crossner(built):
    corpus = built("crossner")
    [classes] = (classes for name, _, classes in sets_quality.listed_tasks() if name == corpus.name)

    def propose(accepted, rejected):
        return [candidate.term for candidate in corpus.expand(accepted, rejected, limit=20)]

    sessions = [replay(propose, seeds[at : at + 2], gold) for seeds, gold in classes for at in (0, 2, 4)]
    first, overall = (mean(session.precision(count) for session in sessions) for count in (20, 200))
    assert first >= 0.81 and overall >= 0.76  # Measured: 0.85 and 0.78.


def test_sets_grown_from_two_seeds_tag_abstracts_that_their_corpus_lacks(client, tmp_path):
    need_bench_data()
    task = tagging_task("bc5cdr")
    known = tmp_path / "known.jsonl"
    known.write_text("".join(json.dumps({"id": one["id"], "text": one["text"]}) + "\n" for one in task.known))
    corpus = client.corpora.create("known-abstracts", [known])
    corpus.build().wait()
    for label in task.classes:
        _grow(corpus, task, label)
    tagged = corpus.sets.tag(task.classes, task.texts).wait()["documents"]
    found = {
        (at, one["set"], one["start"], one["end"]) for at, own in enumerate(tagged) for one in own["mentions"]
    }
    _, _, f1, unseen = task.scores(found)
    assert f1 >= 0.73 and unseen >= 0.4  # Measured: 0.77 and 0.49.


def _grow(corpus, task, label):
    def propose(accepted, rejected):
        stored = corpus.sets.put(label, accepted, rejected=rejected, open=True)
        return [candidate.term for candidate in stored.expand(20)]

    session = task.judge(label, propose)
    corpus.sets.put(label, session.accepted, rejected=session.rejected, open=True)


def test_five_pairs_and_sixty_judgements_find_the_relations_of_conll04(built):
    corpus = built("conll04")
    scores = [_learn(corpus, task) for task in relation_tasks.listed_tasks() if task.corpus == corpus.name]
    seeded, judged = map(mean, zip(*scores, strict=True))
    assert seeded >= 0.59 and judged >= 0.69  # Measured: 0.62 and 0.72.


def _learn(corpus, task):
    """F1 from the seeds and after the rounds, given the complete lists of arguments."""
    sides = {"head_set": f"{task.name}-heads", "tail_set": f"{task.name}-tails"}
    for name, members in zip(sides.values(), (task.heads, task.tails), strict=True):
        corpus.sets.create(name, sorted(members))
    seeds, gold, judged = task.commonest_pairs(), task.gold, set()
    relation = corpus.relations.create(task.name, **sides, seed_pairs=seeds)

    def key(mention):
        return mention["document"], plain(mention["head"]["text"]), plain(mention["tail"]["text"])

    def f1():
        return Score.of(set(map(key, relation.mentions())) - judged, gold - judged, seeds).f1

    seeded = f1()
    for _ in range(ROUNDS):
        asked = {one["id"]: key(one) for one in relation.questions(PER_ROUND)}
        judged.update(asked.values())
        right = {one for one in asked if asked[one] in gold}
        relation.judge(accept=right, reject=asked.keys() - right)
    return seeded, f1()


def test_a_thesaurus_of_wikipedia_articles_agrees_with_wordnet(client):
    need_bench_data()
    articles = list(islice(read_rows(corpus_file("wiki_en_5m")), 350))
    corpus = client.corpora.create("articles", language="en")
    upload_rows(corpus, articles)
    corpus.build().wait()
    entries = corpus.transport.lines(f"{corpus.thesauri.put('scored').path}/export")
    first, _, f1, _ = Gold(articles, "en").score(entries)
    assert float(first) >= 0.15 and float(f1) >= 0.1  # Measured: 0.17 and 0.11.
