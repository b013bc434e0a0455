import json

import pytest

from termloom_services.reading.masking import Mask
from termloom_shared.errors import InvalidInput

MASK = Mask(["email", "phone"], [])


@pytest.mark.parametrize(
    "private",
    [
        "jo.o'neil+x@mail.example.org",
        "jörg@bücher.example",
        "+1 (415) 555-0134",
        "415-555-0134",
        "(415) 555-0134",
        "415.555.0134",
        "(415) 5550134",
        "415-5550134",
        "415–555–0134",
        "555-0134",
        "+49 (0)30 1234567",
        "030/123 45 67",
        "01 23 45 67 89",
        "01.23.45.67.89",
        "020 7946 0958",
        "+442079460958",
        "612 345 678",
        "612345678",
        "91 123 45 67",
        "98765-43210",
        "8 (495) 123-45-67",
        "13812345678",
    ],
)
def test_addresses_and_numbers_are_masked_in_place(private):
    assert MASK.text(f"Reach me at {private}. Bye") == f"Reach me at {'*' * len(private)}. Bye"


@pytest.mark.parametrize(
    "text",
    [
        "on 01.02.2020 12:30",
        "on 2020-01-02",
        "2020-01-05 - 2020-02-07",
        "2024-01-05T10:00:00.123456Z",
        "3f2b8c1e-0123-4567-8901-0123456789ab",
        "1990-1995",
        "1,234,567,890",
        "p = 0.00012345",
        "3.1415926535",
        "900 000 000 people",
        "@home",
        "from 500-1000 mg",
        "pages 123-145",
    ],
)
def test_dates_and_quantities_stay(text):
    assert MASK.text(text) == text


@pytest.mark.parametrize(
    "parts",
    [
        ("请联系", "zhang@example.com", "或者拨打", "13812345678"),
        ("Tél. ", "06 12 34 56 78", " / ", "01 23 45 67 89"),
        ("", "4155550134", ",", "4155550135"),
    ],
)
def test_a_mask_covers_each_match_and_no_more(parts):
    before, first, between, second = parts
    assert MASK.text("".join(parts)) == before + "*" * len(first) + between + "*" * len(second)


def test_ids_meta_and_own_patterns_are_masked_and_documents_stay_apart(read):
    rows = [
        {
            "id": f"{who}@example.org",
            "text": f"Case AB-12 of Dr. Müller, part {number}.",
            "to": ["x@example.org"],
        }
        for number, who in enumerate(["ann", "bob"])
    ]
    result = read("a.json", json.dumps(rows), mask=("email",), mask_patterns=(r"AB-\d+", r"(?<=Dr\. )\w+"))
    assert result.texts[0] == "Case ***** of Dr. ******, part 0."
    assert "example" not in repr(result) and len(set(result.ids)) == 2 and not result.reports


def test_a_masked_id_depends_on_the_id_and_the_key_alone(read):
    def ids(text, key):
        rows = "\n".join(json.dumps({"id": id, "text": text}) for id in ("4155550134", "4155550135"))
        return read("a.jsonl", rows, mask=("phone",), mask_key=key).ids

    assert ids("Old text.", "one") == ids("New text.", "one") != ids("Old text.", "other")
    assert len(set(ids("Old text.", "one"))) == 2
    assert MASK.id("a@example.org.txt#part-2") == MASK.id("a@example.org.txt") + "#part-2"


@pytest.mark.timeout(60)
def test_a_pattern_that_backtracks_ends_the_reading_with_nothing_unmasked(read):
    rows = "".join(json.dumps({"id": number, "text": "a" * 200 + "!"}) + "\n" for number in range(500))
    result = read("a.jsonl", rows, mask_patterns=(r"(a|aa)+$",))
    assert (result.documents, result.codes) == ([], ["pattern_too_slow"])


@pytest.mark.parametrize("pattern", ["(", "((a{9999}){9999}){9999}", "(?x)((a{ 9999 }){ 9999 }){ 9999 }"])
def test_an_unusable_pattern_is_refused(pattern):
    with pytest.raises(InvalidInput, match="mask pattern"):
        Mask([], [pattern])


@pytest.mark.timeout(30)
@pytest.mark.parametrize("piece", ["a", "1", "0 ", "+1 ", "a@", "a."])
def test_built_in_masks_take_linear_time(piece):
    text = "@ " + piece * 100_000
    assert len(MASK.text(text)) == len(text)
