"""A set's log on a real database. Every step is a transaction that starts from what is stored."""

from contextlib import suppress
from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sqlalchemy import event

from termloom_shared.errors import Conflict, InvalidInput, LimitExceeded
from termloom_shared.judgements import sets
from termloom_shared.judgements.log import VERDICTS
from termloom_shared.judgements.sets import SetLog
from termloom_shared.judgements.terms import JudgedTerms
from termloom_shared.records.corpora import CorpusRecord

MERGED = {"merge": [{"label": "paracetamol", "terms": ["Tylenol"], "code": "N02"}]}
GROUP = [("paracetamol", ["Tylenol"], "N02")]


class StoredSet:
    def __init__(self, database, name):
        self.database, self.name = database, name

    def do(self, action):
        with self.database.write() as session:
            return action(SetLog.ensure(session, "c", self.name))

    def judge(self, **request):
        return self.do(lambda log: log.judge(request))

    def put(self, *members, **request):
        return self.do(lambda log: log.replace_list({"members": members, **request}))

    def add(self, kind, **request):
        return self.do(lambda log: log.add(kind, request))

    def undo(self, number=None):
        return self.do(lambda log: log.undo(number))

    def redo(self, number=None):
        return self.do(lambda log: log.redo(number))

    def settle(self, standing=(), proposed=()):
        return self.do(lambda log: log.settle(standing, proposed, "lead"))

    def terms(self):
        return self.do(lambda log: JudgedTerms(log.states()))

    def verdicts(self):
        return {entry["term"]: entry["verdict"] for entry in self.terms().entries.values()}

    def members(self):
        members = self.terms().members()
        assert len(members) == self.do(lambda log: log.owner.size)
        return [(one["term"], one["aliases"], one["code"]) for one in members]

    def conflicts(self):
        """(id, subject, the verdict that stands, the one held back)"""
        found = self.do(
            lambda log: list(map(log.describe_conflict, log.session.scalars(log.conflicts()).all()))
        )
        return [
            (one["id"], one["subject"], (one["standing"] or {}).get("verdict"), one["proposed"]["verdict"])
            for one in found
        ]


@pytest.fixture
def new_set(backends):
    with backends.database.write() as session:
        session.add(CorpusRecord(id="c", workspace="w", name="c"))
    numbers = count()
    return lambda: StoredSet(backends.database, f"set-{next(numbers)}")


@pytest.fixture
def drugs(new_set):
    return new_set()


examples = settings(derandomize=True, max_examples=30, deadline=None, suppress_health_check=list(HealthCheck))


@examples
@given(st.lists(st.tuples(st.sampled_from(VERDICTS), st.sampled_from("abc"), st.booleans()), max_size=8))
def test_the_latest_verdict_that_is_not_undone_holds(new_set, steps):
    drugs = new_set()
    numbers = [drugs.judge(**{verdict: [term]}) for verdict, term, _ in steps]
    for number, (*_, undone) in zip(numbers, steps, strict=True):
        if undone:
            drugs.undo(number)
    assert drugs.verdicts() == {term: verdict for verdict, term, undone in steps if not undone}


TERMS = st.lists(st.sampled_from(["a", "b", "c", "aids", "AIDS"]), min_size=1, max_size=3, unique=True)
STEPS = {
    **{
        field: lambda drugs, terms, field=field: drugs.judge(**{field: terms})
        for field in (*VERDICTS, "forget", "split")
    },
    "merge": lambda drugs, terms: drugs.judge(merge=[{"label": terms[0], "terms": terms}]),
    "put": lambda drugs, terms: drugs.put(*terms, merge=[{"label": terms[0], "terms": terms[:2]}]),
    "grow": lambda drugs, terms: drugs.add("growth", accept=terms),
    "undo": lambda drugs, terms: drugs.undo(len(terms)),
    "redo": lambda drugs, terms: drugs.redo(),
}


@examples
@given(st.lists(st.tuples(st.sampled_from([*STEPS, "merge", "undo"]), TERMS), min_size=6, max_size=12))
def test_the_stored_state_is_what_the_changes_add_up_to(new_set, steps):
    def stored(log):
        return list(log.states().items()), log.counts, log.owner.size

    drugs = new_set()
    for step, terms in steps:
        with suppress(Conflict, InvalidInput):
            STEPS[step](drugs, terms)
    before = drugs.do(stored)
    drugs.do(SetLog.rebuild)
    assert drugs.do(stored) == before and len(drugs.members()) == before[2]
    names = [name for label, aliases, _ in drugs.members() for name in (label, *aliases)]
    assert sorted(names) == sorted(drugs.terms().terms("accept"))


def test_a_judgement_and_its_undoing_write_little_of_a_large_set(drugs):
    drugs.add("import", accept=[f"term {number}" for number in range(20_000)])
    sent = []
    event.listen(drugs.database.engine, "before_cursor_execute", lambda *call: sent.append(str(call[3])))

    def loaded_by(action):
        return sorted(drugs.do(lambda log: (log.loaded, action(log)))[0].states)

    assert loaded_by(lambda log: log.judge({"merge": [{"label": "term 1", "terms": ["term 2"]}]})) == [
        "term 1",
        "term 2",
    ]
    assert loaded_by(lambda log: log.judge({"reject": ["term 1"]})) == ["term 1", "term 2"]
    assert loaded_by(SetLog.undo) == ["term 1", "term 2"]
    assert sum(map(len, sent)) < 30_000
    assert len(drugs.members()) == 19_999


def test_terms_are_listed_by_their_first_judgement_that_stands(drugs):
    for request in ({"accept": ["a"]}, {"forget": ["a"]}, {"accept": ["b"]}, {"accept": ["a", "b"]}):
        drugs.judge(**request)
    assert list(drugs.verdicts()) == ["a", "b"]
    drugs.undo(1)
    assert list(drugs.verdicts()) == ["b", "a"]


def test_a_set_has_a_limit(drugs, monkeypatch):
    monkeypatch.setattr(sets, "MAX_JUDGED_TERMS", 2)
    drugs.judge(accept=["a"], reject=["b"])
    with pytest.raises(LimitExceeded):
        drugs.judge(undecided=["c"])
    assert drugs.verdicts() == {"a": "accept", "b": "reject"}


def test_case_spacing_composition_and_apostrophes_make_no_second_term(drugs):
    drugs.judge(accept=["São  Paulo", "Parkinson’s"])
    drugs.judge(reject=["sa\u0303o paulo ", "parkinson's"])
    assert drugs.verdicts() == {"São Paulo": "reject", "Parkinson’s": "reject"}


def test_an_acronym_is_its_own_term(drugs):
    drugs.judge(accept=["AIDS"], reject=["aids"], weights={"AIDS": 2})
    assert (drugs.verdicts(), drugs.terms().weights()) == ({"AIDS": "accept", "aids": "reject"}, {"AIDS": 2})
    drugs.judge(forget=["aids"])
    assert drugs.verdicts() == {"AIDS": "accept"}


def test_a_reference_finds_the_only_casing_that_there_is(drugs):
    drugs.put("LSD", "opium", merge=[{"label": "opium", "terms": ["tar"]}], weights={"lsd": 3})
    drugs.judge(split=["TAR"], weights={"OPIUM": 2})
    assert drugs.terms().weights() == {"LSD": 3, "opium": 2}
    drugs.judge(forget=["lsd"])
    assert drugs.members() == [("opium", [], None), ("tar", [], None)]


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ({"accept": ["tylenol"]}, GROUP),
        ({"merge": [{"label": "Tylenol"}]}, [("Tylenol", ["paracetamol"], "N02")]),
        (
            {"merge": [{"label": "APAP", "terms": ["paracetamol"]}]},
            [("APAP", ["paracetamol", "Tylenol"], "N02")],
        ),
        ({"merge": [{"label": "paracetamol", "code": None}]}, [("paracetamol", ["Tylenol"], None)]),
        ({"split": ["Tylenol"]}, [("paracetamol", [], "N02"), ("Tylenol", [], None)]),
        ({"reject": ["paracetamol"]}, []),
        ({"undecided": ["paracetamol"]}, []),
        ({"forget": ["paracetamol"]}, []),
        ({"reject": ["paracetamol"], "accept": ["Tylenol"]}, [("Tylenol", [], None)]),
        ({"reject": ["paracetamol"], "split": ["Tylenol"]}, [("Tylenol", [], None)]),
        ({"reject": ["Tylenol"]}, [("paracetamol", [], "N02")]),
        ({"forget": ["Tylenol"]}, [("paracetamol", [], "N02")]),
    ],
)
def test_merged_members_follow_later_changes_and_their_undoing(drugs, step, expected):
    drugs.judge(**MERGED)
    drugs.judge(**step)
    assert drugs.members() == expected
    drugs.undo()
    assert drugs.members() == GROUP


def test_aliases_are_rejected_with_their_member_and_come_back_with_it(drugs):
    drugs.put("a", merge=[{"label": "a", "terms": ["b", "c", "d"]}])
    drugs.judge(reject=["c"])
    drugs.judge(reject=["a"], round=2)
    assert drugs.verdicts() == dict.fromkeys("abcd", "reject")
    assert drugs.terms().rounds()[-1]["rejected"] == 1
    drugs.judge(reject=["d"])
    drugs.judge(accept=["a"])
    assert drugs.members() == [("a", ["b"], None)]


def test_aliases_go_with_a_rejected_member_that_is_merged_into_another(drugs):
    drugs.judge(merge=[{"label": "b", "terms": ["c"]}])
    drugs.judge(reject=["b"])
    drugs.judge(merge=[{"label": "a", "terms": ["b"]}])
    assert drugs.members() == [("a", ["b", "c"], None)]
    drugs.judge(reject=["a"])
    assert drugs.verdicts() == dict.fromkeys("abc", "reject")
    drugs.judge(accept=["a"])
    assert drugs.members() == [("a", ["b", "c"], None)]


def test_an_import_makes_no_member_of_a_rejected_member_s_alias(drugs):
    drugs.judge(reject=["paracetamol"])
    result = drugs.add("import", accept=["paracetamol"], **MERGED)
    assert (result["overruled"], drugs.members()) == (["paracetamol", "Tylenol"], [])


def test_a_term_has_one_label(drugs):
    with pytest.raises(InvalidInput, match="one label"):
        drugs.judge(merge=[{"label": "a", "terms": ["c"]}, {"label": "b", "terms": ["c"]}])


def test_an_imported_term_outlasts_the_list_that_had_it(drugs):
    drugs.put("a", "b")
    drugs.add("import", accept=["b"])
    drugs.put("a")
    assert drugs.terms().terms("accept") == ["a", "b"]


@pytest.mark.parametrize(
    "step", [lambda one: one.put(rejected=["b"]), lambda one: one.add("import", reject=["b"])]
)
def test_a_person_s_list_overturns_what_was_grown(drugs, step):
    drugs.add("growth", accept=["a", "b"])
    step(drugs)
    assert drugs.verdicts() == {"a": "accept", "b": "reject"}


def test_adding_settles_only_what_is_open(drugs):
    drugs.judge(accept=["a"], reject=["b"], undecided=["c"])
    result = drugs.add("import", accept=["a", "b", "c", "d"])
    assert (result["new"], result["overruled"], result["size"]) == (2, ["b"], 3)


@pytest.mark.parametrize(
    ("later", "held"),
    [
        ({"reject": ["a"], "by": "second", "seen": 1}, "reject"),
        ({"forget": ["a"], "seen": 1}, None),
    ],
)
def test_a_verdict_against_an_unseen_one_is_held_and_the_rest_applies(drugs, later, held):
    drugs.put("seed")
    drugs.judge(accept=["a", "b"], by="first")
    drugs.judge(accept=["b", "c"], **later)
    assert drugs.verdicts() == dict.fromkeys(["seed", "a", "b", "c"], "accept")
    assert drugs.conflicts() == [(1, "a", "accept", held)]


@pytest.mark.parametrize("later", [{"by": "second"}, {"by": "second", "seen": 1}, {"by": "first", "seen": 0}])
def test_one_may_overrule_oneself_and_what_one_has_seen(drugs, later):
    drugs.judge(accept=["a"], by="first")
    drugs.add("growth", accept=["b"])
    drugs.judge(reject=["a", "b"], **later)
    assert (drugs.verdicts(), drugs.conflicts()) == ({"a": "reject", "b": "reject"}, [])


def test_a_redone_verdict_is_news_and_so_is_another_label(drugs):
    drugs.judge(reject=["a"], merge=[{"label": "b", "terms": ["c"]}], by="first")
    drugs.undo()
    drugs.redo()
    drugs.judge(accept=["a"], merge=[{"label": "d", "terms": ["c"]}], by="second", seen=2)
    assert [one[1] for one in drugs.conflicts()] == ["a", "c"]
    drugs.settle(standing=[1], proposed=[2])
    assert drugs.members() == [("b", [], None), ("d", ["c"], None)]


def test_a_conflict_is_settled_by_a_change_that_can_be_undone(drugs):
    drugs.judge(**MERGED, by="first")
    disputed = drugs.judge(reject=["paracetamol"], by="second", seen=0)
    assert (drugs.members(), drugs.conflicts()) == (GROUP, [(1, "paracetamol", "accept", "reject")])
    with pytest.raises(InvalidInput, match="two ways"):
        drugs.settle([1], [1])
    drugs.settle(proposed=[1])
    assert (drugs.members(), drugs.conflicts()) == ([], [])
    with pytest.raises(Conflict, match="no open conflict 1"):
        drugs.settle(standing=[1])
    drugs.undo()
    assert (drugs.members(), len(drugs.conflicts())) == (GROUP, 1)
    drugs.undo(disputed)
    assert drugs.conflicts() == []
    drugs.redo(disputed)
    drugs.undo(1)
    assert drugs.conflicts() == [(1, "paracetamol", None, "reject")]
    drugs.judge(reject=["paracetamol"], by="first")
    assert drugs.conflicts() == []


def test_the_history_counts_each_conflict_that_a_change_settled(drugs):
    drugs.judge(accept=["a"], by="first")
    for judge in ("second", "third"):
        drugs.judge(reject=["a"], by=judge, seen=0)
    number = drugs.settle(proposed=[1])
    summary = drugs.do(lambda log: log.session.scalar(log.changes().filter_by(number=number)).summary)
    assert (summary["settled"], summary["terms"], drugs.conflicts()) == (2, ["a"], [])


def test_a_version_that_the_set_has_not_reached_is_refused(drugs):
    with pytest.raises(InvalidInput, match="only reached version 0"):
        drugs.judge(accept=["a"], seen=1)
