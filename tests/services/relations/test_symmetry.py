"""Relations that hold both ways, declared or not."""

import numpy as np
import pytest

from bench.folder_model import FolderModel
from termloom_services.relations.pipeline import apply, new_candidates
from termloom_services.results.mentions import describe_mentions
from termloom_services.results.relations import Selection, pair_table, selected_rows
from tests.services.analysed import analysed

PEOPLE = [
    "Anna",
    "Peter",
    "Maria",
    "David",
    "Laura",
    "James",
    "Sarah",
    "Robert",
    "Emma",
    "Thomas",
    "Julia",
    "Paul",
]
COUPLES = [PEOPLE[at : at + 2] for at in range(0, len(PEOPLE), 2)]
WEDDINGS = [f"{one} married {other}." for one, other in COUPLES] + [
    f"{other} and {one} married in June." for one, other in COUPLES
]
OTHERS = [
    wording.format(one, PEOPLE[at - step])
    for at, one in enumerate(PEOPLE)
    for step, wording in enumerate(["{} hired {}.", "{} wrote a letter to {}.", "{} and {} quarrelled."], 2)
]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return FolderModel(tmp_path_factory.mktemp("weddings"), analysed(WEDDINGS + OTHERS))


def sentences(relation):
    return sorted(one["sentence"] for one in relation.mentions())


def ids(relation, sentence):
    """Of the mention in the order of the text, and of its reverse."""
    found = [
        one for one in relation.described(np.arange(len(relation.candidates))) if one["sentence"] == sentence
    ]
    return [one["id"] for one in sorted(found, key=lambda one: one["head"]["start"])]


@pytest.mark.parametrize("seeds", [{"seed_verbs": ["marry"]}, {"seed_pairs": COUPLES[:3]}])
def test_a_place_is_one_mention_and_a_pair_one_row(learned, model, seeds):
    relation = learned(model, PEOPLE, PEOPLE, symmetric=True, **seeds)
    assert sentences(relation) == sorted(WEDDINGS)
    assert all(one["head"]["start"] < one["tail"]["start"] for one in relation.mentions())
    mentions, scores = relation.candidates.mentions, relation.outcome.scores
    assert len(pair_table(mentions, scores, selected_rows(mentions, scores, Selection()))) == len(COUPLES)
    assert len(relation.mentions(head="Peter")) == len(relation.mentions(head="Peter", tail="Anna")) == 2

    texts = ["Emma married Paul.", "Emma hired Paul.", "Paul and Laura married in May."]
    fresh = new_candidates(analysed(texts), model, relation.candidates)
    scores = apply(fresh, relation.outcome)
    found = describe_mentions(fresh.mentions, scores, selected_rows(fresh.mentions, scores, Selection()))
    assert sorted(one["sentence"] for one in found) == [texts[0], texts[2]]


def test_a_judgement_holds_in_both_directions(learned, model):
    relation = learned(model, PEOPLE, PEOPLE, symmetric=True, seed_verbs=["marry"])
    forward, backward = ids(relation, OTHERS[0])
    relation.judge({ids(relation, WEDDINGS[0])[1]: False, backward: True, forward: False})
    assert [sentences(relation).count(one) for one in (*WEDDINGS[:2], OTHERS[0])] == [0, 1, 1]
    asked = relation.described(relation.outcome.scores.questions)
    assert len({one["sentence"] for one in asked} - {WEDDINGS[0], OTHERS[0]}) == len(asked) > 0


def test_seeds_in_either_order_suit_sides_that_differ(learned, model):
    relation = learned(
        model, PEOPLE[::2], PEOPLE[1::2], symmetric=True, seed_pairs=[COUPLES[0][::-1], *COUPLES[1:3]]
    )
    assert sentences(relation) == sorted(WEDDINGS)


@pytest.mark.parametrize("both_ways", [True, False])
def test_the_first_questions_find_out_whether_it_holds_both_ways(learned, model, both_ways):
    relation = learned(model, PEOPLE, PEOPLE, seed_pairs=COUPLES[:3])
    for _ in range(2):
        for one in relation.described(relation.outcome.scores.questions[:10]):
            pair = [one["head"]["text"], one["tail"]["text"]]
            relation.judgements[one["id"]] = pair in COUPLES or (both_ways and pair[::-1] in COUPLES)
        relation.judge({})
    found = set(relation.pairs())
    assert {tuple(pair) for pair in COUPLES} <= found
    assert all((other, one) in found for one, other in COUPLES) == both_ways
    assert any("symmetric" in note for note in relation.outcome.seeds.notes) == both_ways


def test_seeds_that_are_given_both_ways_show_it_too(learned, model):
    seeds = [*COUPLES[:2], *(pair[::-1] for pair in COUPLES[:2])]
    assert sentences(learned(model, PEOPLE, PEOPLE, seed_pairs=seeds)) == sorted(WEDDINGS * 2)
