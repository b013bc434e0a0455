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
