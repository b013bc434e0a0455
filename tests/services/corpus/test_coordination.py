import numpy as np
import pytest

from termloom_services.corpus.coordination import REACH, Coordination
from termloom_services.corpus.matching import Matches
from tests.services.analysed import analysed, words_of


def lists_in(texts, language="en"):
    """Of the tokens that are one capital letter from B on, or x and a number."""
    text = analysed(texts, language, "plain")
    forms = np.array([word.form for word in words_of(text)])
    start = np.flatnonzero([form in "BCDE" or form.startswith("x") for form in forms])
    lists = Coordination(text).lists(Matches(start, start, start + 1))
    return lists, [" ".join(forms[lists.items.start[lists.number == one]]) for one in np.unique(lists.number)]


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("We saw B and C", ["B C"]),
        ("We saw B, C, and D but never with E", ["B C D"]),
        ("We saw B, C, D", ["B C D"]),
        ("We saw B or C with D / E", ["B C", "D E"]),
        ("We saw B as well as C", ["B C"]),
        ('We saw the "B" and the "C"', ["B C"]),
        ("We saw B (also E), C (5 mg) and D", ["B C D"]),
        ("We saw B (C or D)", ["C D"]),
        ("We saw B, C", []),
        ("We saw B as C", []),
        ("We saw B and", []),
        ("We saw nothing", []),
    ],
)
def test_lists(sentence, expected):
    assert lists_in([sentence])[1] == expected


def test_conjunctions_are_the_languages_own():
    assert lists_in(["Wir sahen B sowie das C"], "de")[1] == ["B C"]
    assert lists_in(["We saw B sowie C"])[1] == []


def test_no_list_runs_into_the_next_sentence():
    assert lists_in(["We saw B and", "C was there with D", "and E too"])[1] == []


def test_items_are_paired_within_reach():
    lists, _ = lists_in(["We saw " + ", ".join(f"x{number}" for number in range(20)) + " with B and C"])
    pairs = {pair for batch in lists.pairs() for pair in zip(*batch, strict=True)}
    assert {second for first, second in pairs if first == 0} == set(range(1, REACH + 1))
    assert [pair for pair in pairs if 20 in pair] == [(20, 21)]
    assert lists.size.tolist() == [20] * 20 + [2] * 2
