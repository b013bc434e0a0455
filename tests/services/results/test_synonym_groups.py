"""What follows from accepted pairs, and what must not."""

from itertools import combinations

import numpy as np
import pyarrow as pa

from termloom_services.arrays.strings import strings
from termloom_services.corpus.concepts.links import Doubt
from termloom_services.export.thesaurus import ThesaurusExport
from termloom_services.results.edited_thesaurus import EditedThesaurus
from termloom_services.results.pair_edits import Edit
from termloom_services.results.pair_questions import pair_questions
from termloom_services.results.synonym_ranking import both_ways, shortlist
from termloom_services.results.thesaurus import Headwords, Link, Suggestions, ThesaurusTables

PHRASES = [f"{organ} {what}" for what in ("damage", "injury", "biopsy") for organ in ("renal", "kidney")]
# Words of one topic have one vector, but for "bank", which lies between two.
TOPICS = [
    [*PHRASES, "renal", "kidney", "RD", "nitric oxide", "NO"],
    ["lender", "creditor", "financier"],
    ["shore"],
    ["bank"],
]
WORDS = [word for topic in TOPICS for word in topic]
GUESSES = [("renal", "kidney"), *zip(PHRASES[::2], PHRASES[1::2], strict=True), ("lender", "creditor")]
SHORT_FORMS = {("RD", "renal damage"): Doubt.NONE, ("NO", "nitric oxide"): Doubt.ORDINARY_WORD}


def edited(accepted=(), rejected=()):
    size, counts = len(WORDS), np.full(len(WORDS), 10)
    forms = pa.array([[]] * size, pa.large_list(pa.large_string()))
    words = Headwords.of(strings(WORDS), forms, np.zeros(size, np.uint8), counts, counts)
    directions = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 0.7, 0.7]], np.float32)
    vectors = np.repeat(directions, list(map(len, TOPICS)), axis=0)
    rows = np.array([list(map(WORDS.index, pair)) for pair in (*GUESSES, *SHORT_FORMS)]).T
    links = np.repeat([Link.SYNONYM, Link.LONG_FORM], [len(GUESSES), len(SHORT_FORMS)])
    found = Suggestions.guesses(*rows, np.where(links == Link.SYNONYM, 0.5, 0.97), links)
    found.doubt[len(GUESSES) :] = list(SHORT_FORMS.values())
    found = shortlist(both_ways(found), np.zeros(size), 10)
    tables = ThesaurusTables("en", [], [], words, vectors, np.ones(size, bool), found, {})
    edits = [
        Edit(*pair, verdict) for verdict, pairs in ((True, accepted), (False, rejected)) for pair in pairs
    ]
    return EditedThesaurus(tables, edits)


def rules(*verdicts):
    return set(map(frozenset, ThesaurusExport(edited(*verdicts)).rules().pairs))


def test_a_phrases_synonyms_are_each_others_and_its_short_forms():
    accepted = [("renal damage", "kidney damage"), ("renal damage", "renal injury")]
    names = "RD", "renal damage", "kidney damage", "renal injury"
    assert rules(accepted) == set(map(frozenset, combinations(names, 2)))
    apart = "kidney damage", "renal injury"
    assert rules(accepted, [apart]) == rules(accepted) - {frozenset(apart)}


def test_a_word_of_two_senses_joins_no_synonyms():
    assert frozenset(("creditor", "financier")) in rules([("lender", "creditor"), ("lender", "financier")])
    assert frozenset(("lender", "shore")) not in rules([("bank", "lender"), ("bank", "shore")])
    assert frozenset(("moneybags", "creditor")) not in rules(
        [("lender", "creditor"), ("lender", "moneybags")]
    )


def test_two_groups_become_one_only_by_two_verdicts():
    accepted = [("a one", "a two"), ("b one", "b two"), ("a one", "b one")]
    assert frozenset(("a two", "b one")) not in rules(accepted)
    assert frozenset(("a two", "b one")) in rules([*accepted, ("a two", "b two")])


def test_phrases_follow_their_words_or_two_like_pairs():
    damage, injury, biopsy = GUESSES[1:4]
    assert frozenset(biopsy) not in rules([damage])
    assert frozenset(biopsy) in rules([damage, injury]) & rules([("renal", "kidney")])
    assert frozenset(biopsy) not in rules([("renal", "kidney")], [injury])


def test_the_queue_asks_once_about_a_swap_and_never_about_a_harmful_short_form():
    asked = [{one["headword"], one["term"]} for one in pair_questions(edited())]
    assert len(asked) == 2 and asked[1] == {"lender", "creditor"}
    assert [one["headword"] for one in pair_questions(edited([("renal", "kidney")]))] == ["lender"]
