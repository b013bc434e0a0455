import json

import numpy as np
import pyarrow as pa
import pytest

from termloom_services.corpus.filters import matching_documents
from termloom_shared.errors import InvalidInput

METAS = [
    {"year": 2020, "tags": ["a", "b"], "by": {"name": "Ann"}, "day": "2020-12-31", "open": True},
    {"year": "2021", "tags": "b", "day": "2021-01-01"},
    {"year": 999, "day": "unknown"},
    {},
]
DOCUMENTS = pa.table({"meta": pa.array(map(json.dumps, METAS), pa.large_string())})


@pytest.mark.parametrize(
    ("where", "rows"),
    [
        ({}, [0, 1, 2, 3]),
        ({"year": ["2020", 2021]}, [0, 1]),
        ({"year": {"gte": "1000", "lt": 2021}}, [0]),
        ({"tags": "b", "year": 2021.0}, [1]),
        ({"Year": {"gt": 2020}}, [1]),
        ({"tags": None}, [2, 3]),
        ({"by.name": "Ann", "open": "true"}, [0]),
        ({"day": {"lte": "2020-12"}}, [0]),
        ({"day": {"gt": 2020}}, [1]),
        ({"absent": {"lt": 5}}, []),
        ({"tags": []}, []),
    ],
)
def test_filters(where, rows):
    assert np.flatnonzero(matching_documents(DOCUMENTS, where)).tolist() == rows


@pytest.mark.parametrize(
    "day",
    ["15.01.2023", "12/31/2024", "2023-1-5", "5 May 2023", "May 5, 2023", "03-Mar-2020", "Tue, 03 Mar 2020"],
)
def test_a_date_in_another_notation_is_not_compared(day):
    with pytest.raises(InvalidInput, match=day):
        matching_documents(pa.table({"meta": [json.dumps({"day": day})]}), {"day": {"lt": "2021-01-01"}})


@pytest.mark.parametrize(
    "where", [[], {"a": {}}, {"a": {"like": 1}}, {"a": [[1]]}, {"a": {"gt": None}}, {"a": {"lt": "1.2.2020"}}]
)
def test_a_malformed_filter_is_refused(where):
    with pytest.raises(InvalidInput):
        matching_documents(DOCUMENTS, where)


def matches(values, condition, name="x"):
    documents = pa.table({"meta": [json.dumps({name: value}) for value in values]})
    return [
        one
        for one, kept in zip(values, matching_documents(documents, {name: condition}), strict=True)
        if kept
    ]


@pytest.mark.parametrize(
    ("condition", "inside", "outside"),
    [
        (
            {"gt": 10},
            ["1,200.75", "12,5", "1.200,75", "1 200", "1'200", "$11", "12,5 €"],
            ["9,5", "n/a", "", True],
        ),
        ({"gt": 10}, ["12,000", "1,200,000", "1,20,000", "1e3", " 11 "], ["3.125", "(12.50)", "−11", "-$11"]),
        ({"gt": 10**22}, [10**22 + 1, str(10**22 + 1)], [10**22]),
        (10**22 + 1, [10**22 + 1], [10**22]),
        ("1200.75", ["1,200.75", "1.200,75", 1200.75], ["1,200.76"]),
        ([7, "1.1"], ["7"], ["007", "1.10"]),
        ({"gte": "2022-01-01"}, [44562, "44867", "44562,5", "20220101", 2022, "2022-01"], [44561.9, 2021]),
        ({"lt": "2022-01-01T13:00"}, [44562.5, "2022-01-01"], [44562.75]),
        ({"gte": 20220101}, ["2022-01-01", 20220102], ["2021-12-31"]),
        ({"lt": "2022-01-01T00:00Z"}, ["2022-01-01T00:30+01:00"], ["2021-12-31T23:30-05:00"]),
        ("2022-01-01", [44562, "2022-01-01"], [44563]),
    ],
)
def test_numbers_and_dates_are_read_as_people_write_them(condition, inside, outside):
    assert matches([*inside, *outside], condition) == inside


def test_a_year_bounds_the_serial_numbers_of_a_date():
    assert matches([44561, 44562], {"gte": 2022}, "closeDate") == [44562]
    assert matches([44561, 44562], {"gte": 2022}, "amount") == [44561, 44562]


@pytest.mark.parametrize(
    ("values", "condition", "code"),
    [
        (["1,200"], {"gt": 10}, "ambiguous_number"),
        (["1,200"], 1200, "ambiguous_number"),
        (["1.200", "12,5"], {"gt": 10}, "ambiguous_number"),
        (["12 kg"], {"gt": 10}, "ambiguous_number"),
        (["15%"], {"gt": 10}, "ambiguous_number"),
        ([1650000000], {"gte": "2022-01-01"}, "ambiguous_date"),
        (["March 2022"], {"gte": "2022-01-01"}, "ambiguous_date"),
        ([2022], {"gte": "2022-06"}, "ambiguous_date"),
        (["2022-01-01"], {"gt": 10}, "invalid_filter"),
        ([{"value": 12}], {"gt": 10}, "not_comparable"),
    ],
)
def test_a_value_that_cannot_be_compared_is_named(values, condition, code):
    with pytest.raises(InvalidInput, match="'x'") as raised:
        matches(values, condition)
    assert raised.value.code == code
