import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from termloom_services.reading.masking import Mask
from termloom_shared.errors import InvalidInput
from termloom_shared.spelling import INVISIBLE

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
        "张三@example.com",
        "zhang@例子.中国",
        "用户@例子.广告",
        "li.小明@mail.例子.com",
        "やまだ@例え.テスト",
        "สมชาย@ตัวอย่าง.ไทย",
        "иван@пример.рф",
        "डाटा@डाटामेल.भारत",
        "zhang@example。com",
        "xi%40example.com",
        "xi%2540example%2Ecom",
        "%E5%BC%A0%E4%B8%89%40example.com",
        "xi&#64;example&period;com",
        "xi&amp;#x40;example.com",
        "xi\\u0040example.com",
        "ann\xadika@exam\u200bple.com",
        "ａｎｎ＠ｅｘａｍｐｌｅ．ｃｏｍ",
        "o’neil@example.com",
        '"ann lee"@example.com',
        "ann@[192.0.2.1]",
        "ann[at]example[dot]com",
        "ann (dot) lee (at) example (dot) de",
        "ann at example dot com",
        "ann @ example . com",
        "ann@ example.com",
        "ann@example. com",
        "555\u200b867\xad5309",
        "（４１５）５５５－０１３４",
        "٠٣٠ ١٢٣٤٥٦٧",
        "%2B1%20415%20555%200134",
        "415&#8209;555&nbsp;0134",
        "415\u2009555\u20090134",
        "415_555_0134",
        "+31 ( 0 ) 30 1234567",
        "415 - 555 - 0134",
        "+1.415.555.0134",
        "+1.4155550134",
        "+ 44 20 7946 0958",
        "00 33 1 23 45 67 89",
        "( 415 ) 555-0134",
        "06031-601-0",
        "０９０ー１２３４ー５６７８",
        "root@192.0.2.1",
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
        "ENSG00000139618, NCT01234567, FI4000106299, rs1234567890 and ISBN0306406152",
        "commit fa5558675309bc and k9z5558675309",
        "meet @ 5.30, or 3 @ 4.50 each. We are @ home.Then",
        "follow @termloom.example",
        "谢谢@张三。他说５０％的人（约１２３人）",
        "100%40 of R&amp;D\xa0costs, %ff &#0; &#9999999; \\ud800",
        "100\n200\n3000\n012\n3456",
        "recall@10 is high, mAP@0.5 too. See P@5.Then",
        "react@18.2.0, actions/checkout@v4.1.1, logo@2x.png and q @ k.transpose(0, 1)",
        "He worked at a dot com startup and looked at polka dot dresses.",
        "谢谢大家的支持@张三.李四也来了，感谢@小明。公司今天放假",
        "ISBN 0306406152, 978-1-62468-000-7, ISSN 0028-0836, doi:10.1016/0003-2697(76)90527-3",
        "(03.05.2016), 05.03.2020-07.03.2020, 01/2020-03/2020, 08.30-12.30, 15:05 18.09.15",
        "cells got 250-1275 mg, or 500-1000",
        "the Song (960–1279), pp. 987-1002",
        "€650 123 456, 612 345 678 €, $9999999999, +52.520008 and 000012345",
    ],
)
def test_dates_and_quantities_stay(text):
    assert MASK.text(text) == text


@pytest.mark.parametrize(
    "parts",
    [
        ("请联系", "zhang@example.com", "或者拨打", "13812345678"),
        ("Tél. ", "06 12 34 56 78", " / ", "01 23 45 67 89"),
        ("如有问题请联系", "张三@example.com", "。公司也可以写信给", "王为民@例子.中国"),
        ("后来大家才想起", "欧阳娜娜@example.com", "、お問い合わせは", "山田@example.jp"),
        ("메일은", "ann@example.com", "으로 or see...'", "bob@example.com"),
        ("", "ann@example.com", ".Then call ", "555-1200"),
        ("On 01.02.2020 ", "030 123456", " or abc", "5558675309"),
        ("", "4155550134", ",", "4155550135"),
        ("tel", "5558675309", " or Anna", "555-867-5309"),
        ("FAX", "030 123456", ", Büro A1 at", "+49 30 1234567"),
        ("邮箱：", "zhang@例子.中国", "或者拨打", "１３８１２３４５６７８"),
        ("?to=mailto%3A", "xi%40example.com", "%3Fcall%3D", "5558675309"),
        ("", "4155550134", "\n", "4155550135"),
        ("", "ann@", "\n", "example.com"),
        ("", "ann@exam", "\n", "ple.com"),
        ("", "ann.l=", "\n", "ee@example.com"),
        ("Call ", "(415) 555-", "\n", "0134"),
        ("Call ", "+49 30", "\n", "1234567"),
    ],
)
def test_a_mask_covers_each_match_and_no_more(parts):
    before, first, between, second = parts
    assert MASK.text("".join(parts)) == before + "*" * len(first) + between + "*" * len(second)


DISGUISES = (
    str,
    lambda one: "".join(f"%{byte:02X}" for byte in one.encode()),
    lambda one: f"&#{ord(one)};",
    lambda one: f"&#x{ord(one):x};",
    lambda one: f"\\u{ord(one):04x}",
    lambda one: chr(ord(one) + 0xFEE0) if "!" <= one <= "~" else one,
)
CONTACTS = st.from_regex(
    r"([a-z][a-z0-9._]{0,8}|[张王李]{2,3}|иван)@([a-z]{2,8}|例子)\.(com|co\.uk|中国)"
    r"|\+[1-9][0-9] [0-9]{3} [0-9]{6}|\([2-9][0-9]{2}\) [0-9]{3}-[0-9]{4}|[2-9][0-9]{9}",
    fullmatch=True,
)
SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=200)


@SEEDED
@given(
    CONTACTS, st.randoms(use_true_random=True), st.sampled_from(["Ask: ", "50%25 off\xa0&lt;", "联系：", ""])
)
def test_no_mix_of_disguises_hides_a_contact(contact, random, before):
    written = random.choice(DISGUISES)(contact[0])
    for character in contact[1:]:
        written += random.choice(["", "", random.choice(INVISIBLE)]) + random.choice(DISGUISES)(character)
    assert MASK.text(f"{before}{written}, thanks") == f"{before}{'*' * len(written)}, thanks"


@SEEDED
@given(st.lists(st.sampled_from([*"a张@.5 0-\n\xad％（", "%40", "&amp;", "com", "8675309"])).map("".join))
def test_masking_only_turns_characters_into_asterisks(text):
    masked = MASK.text(text)
    assert all(new in (old, "*") for old, new in zip(text, masked, strict=True))
    assert masked.count("\n") == text.count("\n")


def test_own_patterns_see_through_disguises_too():
    assert Mask([], [r"CUST-\d+"]).text("See CU\u200bST%2D１2.") == "See **********."


def test_masks_that_come_one_after_another_give_what_both_give():
    id, first, second = "4155550134@example.org/4155550135", Mask(["phone"], []), Mask(["email"], [])
    assert MASK.id(first.id(id)) == MASK.id(second.id(id)) == MASK.id(MASK.id(id)) == MASK.id(id) != id


def test_meta_keys_that_are_masked_alike_keep_their_values():
    meta = {"bob@a.org": 2, "ann@a.org": 1, "cat@a.org": 3, "*********#2": 0}
    assert MASK.value(meta) == {"*********": 1, "*********#2": 0, "*********#3": 2, "*********#4": 3}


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


@pytest.mark.parametrize(
    ("row", "options", "code"),
    [
        (
            {"Ask ann@example.org": "Some running text.", "Or 4155550134": "More running text."},
            {},
            "ambiguous_text_field",
        ),
        ({"A long name that ends in an address, ann@example.org": 1, "b": 2}, {}, "no_text_field"),
        ({"ann\u200b@example.org": "Some running text."}, {"text_field": "body"}, "unknown_field"),
    ],
)
def test_reports_quote_nothing_that_is_masked(read, row, options, code):
    result = read("ann@example.org.jsonl", json.dumps(row), mask=("email", "phone"), **options)
    assert result.codes == [code] and "***" in result.reports[0].detail
    assert not any(piece in repr(result.reports) for piece in ("ann@", " ann", "example", "555"))


def test_an_exported_id_keeps_no_fingerprint_of_the_clear_text(read):
    rows = json.dumps({"text": "Please call 4155550134."})
    [clear], masked = read("a.jsonl", rows).documents, read("a.jsonl", rows, mask=("phone",))
    export = json.dumps({"id": clear.id, "text": clear.text})
    assert read("b.jsonl", export, mask=("phone",)).ids == masked.ids != [clear.id]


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
@pytest.mark.parametrize(
    "piece",
    [
        "a",
        "1",
        "0 ",
        "+1 ",
        "a@",
        "a.",
        "%40",
        "张@",
        "*",
        "a\u200b",
        "1\n",
        "a dot ",
        ".a ",
        "a张",
        "a1",
        '"@a.b',
    ],
)
def test_built_in_masks_take_linear_time(piece):
    text = "@ a@" + piece * 50_000 + "5558675309@a.b"
    assert len(MASK.text(text)) == len(text)
