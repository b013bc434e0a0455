import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from termloom_services.corpus.examples import describe
from termloom_services.corpus.matching import Matches, find
from termloom_services.corpus.words import index_words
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


def found(text, words, phrase, **options):
    matches = find(text, words, [phrase], **options)
    return [one["text"] for one in describe(text, matches.start, matches.end)]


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
        ("who", ["WHO", "who"]),
        ("cannot pay", ["cannot pay"]),
        ("the rapist", []),
        ("river. Banks", []),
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
    matches = find(*english, ["beta blockers"])
    [one] = describe(english[0], matches.start, matches.end)
    assert (one["document"], one["meta"]) == ("1", {"n": 1})
    assert ENGLISH[1][one["start"] : one["end"]] == "beta-blockers"
    assert ENGLISH[1][one["sentence_start"] :] == one["sentence"]


def test_new_text_borrows_inflections_from_a_corpus(english):
    text = analysed(["One mouse escaped."])
    assert found(text, index_words(text), "mice") == []
    assert found(text, index_words(text, like=english[1]), "mice") == ["mouse"]


def test_chinese_is_found_however_it_was_segmented():
    text = analysed(["他在招商银行工作。", "我喜欢《魔兽争霸》。"], "zh")
    words = index_words(text)
    assert found(text, words, "招商银行") == found(text, words, "招 商银行") == ["招商银行"]
    assert found(text, words, "《魔兽争霸》") == ["魔兽争霸"]


def test_a_part_of_a_token_is_found_on_request():
    text = analysed(["Die US-Armee zog ab."], "de", "plain")
    assert found(text, index_words(text), "US") == []
    assert found(text, index_words(text), "US", inside_tokens=True) == ["US-Armee"]


SYLLABLES = st.lists(st.sampled_from(["ka", "lo", "mi"]), min_size=1, max_size=8)


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(SYLLABLES, min_size=1, max_size=4), st.lists(SYLLABLES, max_size=6))
def test_find_agrees_with_a_plain_search(documents, phrases):
    text = analysed([" ".join(document) for document in documents], "en", "plain")
    matches = find(text, index_words(text), [" ".join(phrase) for phrase in phrases])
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
