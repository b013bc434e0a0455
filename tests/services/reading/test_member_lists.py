import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from termloom_services.export.sets import export_members
from termloom_services.reading.memberlists import MemberList
from termloom_shared.errors import InvalidInput


def read(content, filename="list.csv"):
    listed = MemberList(longest_term=100, heaviest=10)
    listed.read(content if isinstance(content, bytes) else content.encode(), filename)
    return listed


@pytest.mark.parametrize(
    "content",
    [
        "term,label,code,weight\nTylénol,paracetamol,N02,0.5\n",
        "Our drugs\r\n\r\nCode;Preferred label;Term;Weight\r\nN02;paracetamol;Tylénol;0,5\r\n;;;\r\n".encode(
            "cp1252"
        ),
        "TERM\tLABEL\tID\tWEIGHT\nTylénol\tparacetamol\tN02\t0.5\n".encode("utf-16"),
    ],
)
def test_lists_as_people_save_them(content):
    assert read(content).as_request() == {
        "accept": ["Tylénol"],
        "weights": {"Tylénol": 0.5},
        "merge": [{"label": "paracetamol", "terms": ["Tylénol"], "code": "N02"}],
    }


def test_the_label_is_the_term_where_there_is_no_other():
    request = read("label,code,aliases\nparacetamol,N02,Tylenol\n").as_request()
    assert request["merge"] == [{"label": "paracetamol", "terms": ["paracetamol", "Tylenol"], "code": "N02"}]


def test_a_known_column_is_not_taken_for_the_terms():
    assert read("code,drug\nA01,aspirin\n").as_request()["accept"] == ["aspirin"]


def test_verdicts_and_aliases():
    request = read("term,verdict,synonyms\ncocaine,Yes,coke | snow\nsugar,no,\n").as_request()
    assert (request["accept"], request["reject"]) == (["cocaine", "coke", "snow"], ["sugar"])


@pytest.mark.parametrize(
    ("content", "noted"),
    [
        ("term,price\nopium,3\n", "price"),
        ("opium,3\nheroin,4\n", "no header"),
        ("term,code\na,1\na,2\n", "first code"),
    ],
)
def test_what_is_left_out_is_noted(content, noted):
    assert noted in read(content).notes[0]


@pytest.mark.parametrize(
    "content", ["term,weight\na,much\n", "term,weight\na,nan\n", "term,verdict\na,x\n", "a" * 101]
)
def test_a_bad_row_is_named(content):
    with pytest.raises(InvalidInput, match=r"'a.*Nothing was imported"):
        read(content)


phrases = st.lists(st.text('ab1é=-,;|"[', min_size=1), min_size=1, max_size=2).map(" ".join)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(phrases, st.lists(phrases, max_size=2), phrases)
def test_an_export_reads_back(term, aliases, code):
    member = {
        "term": term,
        "aliases": aliases,
        "code": code,
        "weight": 2.0,
        "source": "list",
        "forms": [],
        "count": 1,
    }
    request = read(b"".join(export_members("set", [member], "csv").chunks)).as_request()
    assert request["merge"] == [{"label": term, "terms": [term, *aliases], "code": code}]
