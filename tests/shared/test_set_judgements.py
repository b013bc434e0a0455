import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from termloom_shared.errors import InvalidInput
from termloom_shared.records.sets import ChangeKind, SetChange
from termloom_shared.sets.edits import adding, judging, listing
from termloom_shared.sets.judgements import VERDICTS, Judgements


def changes_for(*requests):
    changes = []
    for request in requests:
        changes.append(SetChange(kind=ChangeKind.JUDGEMENT, edits=judging(Judgements(changes), request)))
    return changes


def members_after(*requests):
    return [
        (one["term"], one["aliases"], one["code"]) for one in Judgements(changes_for(*requests)).members()
    ]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(VERDICTS), st.sampled_from("abc"), st.booleans()), max_size=8))
def test_the_latest_verdict_that_is_not_undone_holds(steps):
    changes = changes_for(*({verdict: [term]} for verdict, term, _ in steps))
    standing = Judgements(change for change, (*_, undone) in zip(changes, steps, strict=True) if not undone)
    expected = {term: verdict for verdict, term, undone in steps if not undone}
    assert {key: entry["verdict"] for key, entry in standing.entries.items()} == expected


def test_case_spacing_and_composition_make_no_second_term():
    judged = Judgements(changes_for({"accept": ["São  Paulo"]}, {"reject": ["sa\u0303o paulo "]}))
    assert (judged.terms("accept"), judged.terms("reject")) == ([], ["São Paulo"])


MERGED = {"merge": [{"label": "paracetamol", "terms": ["Tylenol"], "code": "N02"}]}


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ({"accept": ["tylenol"]}, [("paracetamol", ["Tylenol"], "N02")]),
        ({"merge": [{"label": "Tylenol"}]}, [("Tylenol", ["paracetamol"], "N02")]),
        (
            {"merge": [{"label": "APAP", "terms": ["paracetamol"]}]},
            [("APAP", ["paracetamol", "Tylenol"], "N02")],
        ),
        ({"merge": [{"label": "paracetamol", "code": None}]}, [("paracetamol", ["Tylenol"], None)]),
        ({"split": ["Tylenol"]}, [("paracetamol", [], "N02"), ("Tylenol", [], None)]),
        ({"reject": ["paracetamol"]}, [("Tylenol", [], None)]),
        ({"forget": ["Tylenol"]}, [("paracetamol", [], "N02")]),
    ],
)
def test_merged_members_follow_later_changes(step, expected):
    assert members_after(MERGED, step) == expected


def test_a_term_has_one_label():
    with pytest.raises(InvalidInput, match="one label"):
        members_after({"merge": [{"label": "a", "terms": ["c"]}, {"label": "b", "terms": ["c"]}]})


def replayed(*steps):
    changes = []
    for kind, request in steps:
        current = Judgements(changes)
        edits = listing(current, request) if kind == "list" else adding(current, request, kind)[0]
        changes.append(SetChange(kind=kind, edits=edits))
    return Judgements(changes)


def test_an_imported_term_outlasts_the_list_that_had_it():
    steps = ("list", {"members": ["a", "b"]}), ("import", {"accept": ["b"]}), ("list", {"members": ["a"]})
    assert replayed(*steps).terms("accept") == ["a", "b"]


@pytest.mark.parametrize(
    "step", [("list", {"members": [], "rejected": ["b"]}), ("import", {"reject": ["b"]})]
)
def test_a_person_s_list_overturns_what_was_grown(step):
    judged = replayed(("growth", {"accept": ["a", "b"]}), step)
    assert (judged.terms("accept"), judged.terms("reject")) == (["a"], ["b"])


def test_adding_settles_only_what_is_open():
    judged = Judgements(changes_for({"accept": ["a"], "reject": ["b"], "undecided": ["c"]}))
    edits, overruled = adding(judged, {"accept": ["a", "b", "c", "d"]}, ChangeKind.IMPORT)
    assert (list(edits), overruled) == (["c", "d"], ["b"])
