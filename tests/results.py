"""Compares a stored result with one that was made afresh."""

import json
from collections import Counter


def relation_rows(relation):
    return [
        *relation.mentions(min_confidence=0, negated=True),
        *relation.pairs(),
        *relation.patterns("found"),
    ]


def assert_same(rows, expected):
    """In any order. A failure shows only the first rows that differ."""
    found, wanted = (Counter(json.dumps(row, sort_keys=True) for row in side) for side in (rows, expected))
    surplus, missing = sorted(found - wanted), sorted(wanted - found)
    assert not (surplus or missing), (
        f"{len(surplus)} rows too many: {surplus[:3]}\n{len(missing)} too few: {missing[:3]}"
    )
