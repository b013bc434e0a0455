import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from termloom_services.corpus.examples import describe_occurrences
from termloom_services.corpus.matching import Matches, find
from termloom_services.corpus.splitting import Gap
from termloom_services.corpus.word_indexing import index_words
from tests.services.analysed import analysed

ENGLISH = [
    "The mice had seizures. Each mouse was given 5-HT in the U.S. last year.",
    "Parkinson’s disease is rare. Patients with Parkinson 's disease take beta-blockers.",
    "The WHO asked who had seen a seizure. Don't stop the therapist.",
    "They left the river. Banks were shut. We cannot pay.",
]


@pytest.fixture(scope="module")
def english():
    text = analysed(ENGLISH, meta=[{"n": number} for number in range(4)])
    return text, index_words(text)


def found(text, words, *phrases):
    return [one["text"] for one in describe_occurrences(text, words, find(words, phrases))]


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("SEIZURE", ["seizures", "seizure"]),
        ("mouse", ["mice", "mouse"]),
        ("5 ht", ["5-HT"]),
        ("5HT", ["5-HT"]),
        ("u.s.", ["U.S."]),
        ("parkinson's diseases", ["Parkinson’s disease", "Parkinson 's disease"]),
        ("beta blocker", ["beta-blockers"]),
        ("don't stop", ["Don't stop"]),
        ("therapists", ["therapist"]),
        ("WHO", ["WHO"]),
        ("who", ["who"]),
        ("cannot pay", ["cannot pay"]),
        ("the rapist", []),
        ("river banks", []),
        ("unicorn", []),
        ("", []),
        (" - ", []),
    ],
)
def test_a_phrase_is_found_in_all_its_spellings_and_no_others(english, phrase, expected):
    assert found(*english, phrase) == expected


def test_variants_share_a_key_and_unknown_words_have_none(english):
    keys = english[1].keys(["Beta-Blockers", "beta blocker", "blocker beta", "beta unicorn", ""]).tolist()
    assert keys[0] == keys[1] != keys[2] != 0
    assert keys[3:] == [0, 0]


def test_offsets_count_characters_in_the_document(english):
    [one] = describe_occurrences(*english, find(english[1], ["beta blockers"]))
    assert (one["document"], one["meta"]) == ("1", {"n": 1})
    assert ENGLISH[1][one["start"] : one["end"]] == "beta-blockers"
    assert ENGLISH[1][one["sentence_start"] :] == one["sentence"]


def test_new_text_borrows_inflections_from_a_corpus():
    corpus = analysed(["The zorbles were fed. One zorble slept. The mice slept."])
    text = analysed(["One zorble escaped."], analyzer="plain")
    assert found(text, index_words(text), "zorbles") == []
    assert found(text, index_words(text, like=index_words(corpus), wanted=["zorbles"]), "zorbles") == [
        "zorble"
    ]


def test_chinese_is_found_however_it_was_segmented():
    text = analysed(["他在招商银行工作。", "我喜欢《魔兽争霸》。"], "zh")
    words = index_words(text)
    assert found(text, words, "招商银行") == found(text, words, "招 商银行") == ["招商银行"]
    assert found(text, words, "《魔兽争霸》") == ["魔兽争霸"]


def test_a_part_of_a_token_is_found_but_is_no_whole_token():
    text = analysed(["Die US-Armee zog ab."], "de", "plain")
    words = index_words(text)
    assert found(text, words, "US") == ["US"]
    assert find(words, ["US", "US-Armee"]).whole_tokens(words).phrase.tolist() == [1]


def test_a_name_that_holds_a_stop_is_shown_with_both_of_its_sentences():
    text = analysed(["It rained. He joined Yahoo!  Japan in May. He left."], analyzer="plain")
    words = index_words(text)
    [one] = describe_occurrences(text, words, find(words, ["Yahoo! Japan"]))
    assert (one["text"], one["sentence"]) == ("Yahoo!  Japan", "He joined Yahoo!  Japan in May.")


def test_a_match_stays_within_its_block_and_document():
    text = analysed(["Ask Yahoo!\nJapan is far.", "Ask Yahoo!", "Japan is far."], analyzer="plain")
    assert found(text, index_words(text), "Yahoo! Japan") == []


def test_a_list_in_capitals_means_ordinary_words():
    text = analysed(["The pain and nausea led to vomiting. The LED and the WHO."], analyzer="plain")
    words = index_words(text)
    assert found(text, words, "PAIN", "NAUSEA") == ["nausea"]
    assert found(text, words, "PAIN", "LED", "NAUSEA", "VOMITING") == ["pain", "LED", "nausea", "vomiting"]


def test_a_heading_is_read_as_its_document_writes_the_word():
    documents = ["SAD TIMES\nShe was sad.", "SAD EXPLAINED\nWinter brings SAD."]
    text = analysed(documents, analyzer="plain")
    words = index_words(text)
    for phrase, document in (("sad", "0"), ("SAD", "1")):
        lines = describe_occurrences(text, words, find(words, [phrase]))
        assert [one["document"] for one in lines] == [document] * 2


def test_a_text_without_words_matches_nothing():
    for documents in ([], [""], ["-"]):
        text = analysed(documents, analyzer="plain")
        assert found(text, index_words(text), "AIDS", "e-mail", "") == []


CHARACTERS = st.text("aAbBsß12²₂ \n-–—+#&./'’´《中é\u0301\u200b\xad!", max_size=30)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(CHARACTERS, st.data())
def test_any_stretch_of_text_finds_itself(document, data):
    """From one word to another, where a match may begin and end and where no sign changes its meaning."""
    text = analysed([document], analyzer="plain")
    words = index_words(text)
    starts, ends = words.start.tolist(), (words.start + words.length).tolist()
    assert all(start < end for start, end in zip(starts, ends, strict=True))
    assert all(end <= start for end, start in zip(ends, starts[1:], strict=False))
    gaps = [*words.gap.tolist(), Gap.BREAK]
    spans = [
        (starts[first], ends[last])
        for first in range(len(starts))
        for last in range(first, len(starts))
        if Gap.BOUND not in (gaps[first], gaps[last + 1]) and Gap.BREAK not in gaps[first + 1 : last + 1]
        if document[starts[first]].isalpha() and document[ends[last] - 1].isalpha()
    ]
    if spans:
        start, end = data.draw(st.sampled_from(spans))
        assert (start, end) in zip(*find(words, [document[start:end]]).characters(words), strict=True)


SYLLABLES = st.lists(st.sampled_from(["ka", "lo", "mi"]), min_size=1, max_size=8)


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(SYLLABLES, min_size=1, max_size=4), st.lists(SYLLABLES, max_size=6))
def test_find_agrees_with_a_plain_search(documents, phrases):
    text = analysed([" ".join(document) for document in documents], "en", "plain")
    matches = find(index_words(text), [" ".join(phrase) for phrase in phrases])
    origins = np.cumsum([0, *map(len, documents)])
    assert list(zip(matches.phrase, matches.start, matches.end, strict=True)) == [
        (number, origin + at, origin + at + len(phrase))
        for number, phrase in enumerate(phrases)
        for origin, document in zip(origins, documents, strict=False)
        for at in range(len(document))
        if document[at : at + len(phrase)] == phrase
    ]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 20), st.integers(1, 5)), max_size=20))
def test_longest_agrees_with_a_greedy_walk(spans):
    expected = []
    for start, length in sorted(spans, key=lambda span: (span[0], -span[1])):
        if not expected or start >= expected[-1][1]:
            expected.append((start, start + length))
    start, length = np.array(spans, np.int32).reshape(-1, 2).T
    chosen = Matches(np.arange(len(spans)), start, start + length).longest()
    assert list(zip(chosen.start, chosen.end, strict=True)) == expected
