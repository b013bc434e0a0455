import pytest

from termloom_services.sets.tagging.lookup import tag_texts


def tagged(text, language, *terms):
    members = [{"term": term, "aliases": [], "code": None} for term in terms]
    [mentions] = tag_texts([text], {"set": members}, language)
    assert all(text[one["start"] : one["end"]] == one["text"] for one in mentions)
    return [one["text"] for one in mentions]


@pytest.mark.parametrize(
    ("text", "language", "terms", "expected"),
    [
        (
            "Acute renal failures and renal failure.",
            "en",
            ["renal failure", "acute renal failure"],
            ["Acute renal failures", "renal failure"],
        ),
        ("CO2 is not CO.", "en", ["CO"], ["CO"]),
        ("The WHO knows who won.", "en", ["WHO"], ["WHO"]),
        ("Der CDU-CSU-Streit in den Städten.", "de", ["CSU", "CDU", "Stadt"], ["CDU", "CSU", "Städten"]),
        ("他在北京大学读书。", "zh", ["北京"], ["北京"]),
        ("A .* and a (b).", "en", [".*", "zebra"], [".*"]),
        ("", "en", ["cocaine"], []),
        ("Nothing to find.", "en", [], []),
    ],
)
def test_mentions_have_exact_offsets(text, language, terms, expected):
    assert tagged(text, language, *terms) == expected
