import io
import json
import random
import zipfile

import pytest

from termloom_services.export.synonym_sets import MOST_RULES, divide_rules
from termloom_services.export.synonyms import rules_export, synonym_rules


def rules_of(pairs, accepted=False):
    entries = (
        {"headword": a, "related": [{"term": b, "type": "synonym", "sure": True, "accepted": accepted}]}
        for a, b in pairs
    )
    return synonym_rules(entries, ())


@pytest.mark.parametrize("seed", range(20))
def test_rules_whose_terms_nest_share_a_set(seed):
    draw = random.Random(seed)
    pairs = {
        tuple(" ".join(f"w{draw.randrange(400)}" for _ in range(draw.randint(1, 2))) for _ in range(2))
        for _ in range(100)
    }
    lines = [", ".join(pair) for pair in sorted(pairs)]
    sets = divide_rules(lines, 40)
    assert sorted(line for one in sets for line in one) == sorted(lines) and max(map(len, sets)) <= 40
    terms = [(f" {term} ", at) for at, one in enumerate(sets) for line in one for term in line.split(", ")]
    assert all(ours == theirs for part, ours in terms for whole, theirs in terms if part in whole)


def test_escaped_and_one_way_terms_connect_rules_too():
    lines = [r"1\,2-diol, glycol", "a, b", "x => x, 1 2 diol ether", "北京, 京城", "c, d", "北京大学, 北大"]
    assert sorted(divide_rules(lines, 2)) == sorted(
        lines[start::step][:2] for start, step in ((0, 2), (1, 3), (3, 2))
    )


def test_a_group_that_no_set_can_hold_is_cut():
    assert list(map(len, divide_rules([f"hub, spoke{number}" for number in range(25)], 10))) == [10, 10, 5]


def test_one_rule_too_many_turns_the_body_into_an_archive():
    pairs = [(f"a{number}", f"b{number}") for number in range(MOST_RULES + 1)]
    body, archive = (rules_export(rules_of(some), "elasticsearch", "") for some in (pairs[1:], pairs))
    assert len(json.loads(b"".join(body.chunks))["synonyms_set"]) == MOST_RULES
    assert (body.suffix, archive.suffix, archive.media_type) == ("json", "zip", "application/zip")
    with zipfile.ZipFile(io.BytesIO(b"".join(archive.chunks))) as files:
        sizes = {name: len(json.loads(files.read(name))["synonyms_set"]) for name in files.namelist()}
    assert sizes == {"synonyms-1.json": MOST_RULES, "synonyms-2.json": 1}


def test_a_pair_that_a_tokenizer_reads_alike_needs_a_person():
    pairs = [("h", "h."), ("heart rate", "heart-rate")]
    assert not rules_of(pairs).lines
    assert len(rules_of(pairs, accepted=True).lines) == 2
