from dataclasses import replace

import numpy as np

from termloom_services.corpus.matching import find
from termloom_services.corpus.word_indexing import index_words
from termloom_services.reading.batches import text_batches
from termloom_services.results.set_mentions import NewNames, SetMentions, by_doubt
from termloom_services.results.tagged import Tagged
from termloom_services.sets.tagging.judged import as_judged, locate
from tests.services.analysed import analysed

DOCUMENTS = [
    "Lead pipes lead to pain.",
    "",
    "😀 seizures, a seizure, one seizure and cisplatin-induced pain.",
]
TEXT = analysed(DOCUMENTS, analyzer="plain")
WORDS = index_words(TEXT)
IDS = TEXT.documents["id"].to_pylist()


def guessed(phrases, confidence):
    found = find(WORDS, phrases).longest()
    return Tagged(**vars(replace(found, phrase=np.full(len(found), -1))), confidence=np.float32(confidence))


def mention(document, words, accepted=True, **changes):
    start = DOCUMENTS[document].index(words)
    place = {"document": IDS[document], "start": start, "end": start + len(words)}
    return place | {"text": words, "accepted": accepted} | changes


def test_a_judged_mention_is_found_only_where_its_words_still_are():
    mentions = [
        *(
            mention(2, "cisplatin"),
            mention(0, "ead"),
            mention(0, "lead", text="zinc"),
            mention(0, "Lead pipes"),
        ),
        *(mention(0, "pain") | {"document": other} for other in ("gone", IDS[1])),
    ]
    found = locate(TEXT, WORDS, mentions)
    assert found.phrase.tolist() == [0, 3]
    assert found.characters(WORDS)[0].tolist() == [mentions[0]["start"], 0]
    assert not len(locate(TEXT, WORDS, []))


def test_verdicts_go_before_the_tagger():
    members = [{"term": "cisplatin", "aliases": [], "code": None}]
    mentions = [mention(0, "lead", False), mention(0, "Lead pipes"), mention(2, "cisplatin")]
    found = guessed(["lead", "pain"], [0.5] * 4)
    judged = as_judged(TEXT, WORDS, found, {"members": members, "mentions": mentions})
    rows = SetMentions.of(judged, members, find(WORDS, [])).describe(TEXT, WORDS)
    assert [(one["text"], one["member"], one["confidence"]) for one in rows] == [
        *(("Lead pipes", None, 1), ("pain", None, 0.5), ("cisplatin", "cisplatin", 1), ("pain", None, 0.5))
    ]


def test_doubts_vary_their_names_and_new_names_join_their_spellings():
    found = guessed(["pain", "seizure"], [0.7, 0.5, 0.45, 0.55, 1])
    assert by_doubt(WORDS, found).tolist()[:2] == [1, 0] and len(by_doubt(WORDS, found)) == 4
    names = NewNames.among(TEXT, WORDS, found).describe(TEXT, WORDS, slice(None))
    assert [(one["term"], one["count"], one["confidence"]) for one in names] == [
        *(("seizure", 3, 0.5), ("pain", 2, 0.85))
    ]
    assert not NewNames.among(TEXT, WORDS, found.take(slice(0))).describe(TEXT, WORDS, slice(None))


def test_batches_are_bounded_and_cut_long_texts_between_sentences():
    texts = ["Short.", "", "One is here. " * 9, "x" * 70]
    batches = list(text_batches(texts, 30))
    assert max(sum(len(piece.text) for piece in batch) for batch in batches) <= 30
    pieces = [piece for batch in batches for piece in batch]
    assert all(texts[document].startswith(text, offset) for document, offset, text in pieces)
    assert ["".join(one.text for one in pieces if one.document == at) for at in range(4)] == texts
    assert {one.text.strip()[-1] for one in pieces if one.document == 2} == {"."}
