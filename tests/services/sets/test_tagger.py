"""Open sets on made-up case reports, whose drugs have made-up names."""

import random
from itertools import product

import numpy as np
import pytest

from bench.folder_model import FolderModel
from termloom_services.corpus.examples import describe_occurrences
from termloom_services.corpus.matching import Matches
from termloom_services.corpus.segment_views import SEGMENTS
from termloom_services.corpus.words import WORDS
from termloom_services.sets.expand import rank
from termloom_services.sets.query import Query
from termloom_services.sets.tagging import labels
from termloom_services.sets.tagging.applying import tag_corpus
from termloom_services.sets.tagging.decoding import mentions_among
from termloom_services.sets.tagging.gazetteer import Gazetteer
from termloom_services.sets.tagging.lookup import LearntTaggers, tag_texts
from termloom_services.sets.tagging.tagger import OpenSet, tagger_part
from tests.services.analysed import analysed, analyzer_for

STEMS = ["bera", "cloti", "dexa", "flura", "gali", "keto", "lina", "meto", "niva", "oxa", "pira", "rito"]
DRUGS = list(map("".join, product(STEMS, ["zumab", "cillin", "statin", "prazole", "mycin", "olol"])))
ORGANS = ["hepat", "nephr", "derm", "gastr", "neur", "my", "col", "arthr", "ocul", "pulmon", "encephal"]
EFFECTS = list(map("".join, product(ORGANS, ["itis", "opathy", "algia", "osis"])))
PLACES = ["hospital", "clinic", "ward", "laboratory", "pharmacy", "library", "kitchen", "office", "village"]
PEOPLE = ["nurse", "doctor", "student", "teacher", "farmer", "driver", "worker", "lawyer", "painter", "baker"]
TEMPLATES = [
    "The {person} was treated with {drug} for {number} days.",
    "We report a case of {drug}-induced {effect}.",
    "The {person} developed {effect} after a dose of {drug}.",
    "Blood levels of {drug} were measured in the {place}.",
    "A {person} in the {place} suffered from {effect}.",
    "The {person} walked from the {place} to the bus.",
    "Such habits may lead to {effect} in a {person}.",
]


def _reports(count):
    generator = random.Random(0)
    for _ in range(count):
        drug = generator.choices(["lead", *DRUGS], [0.1, *(1 / rank for rank in range(1, len(DRUGS) + 1))])[0]
        names = {"effect": EFFECTS, "place": PLACES, "person": PEOPLE, "number": range(2, 30)}
        yield " ".join(
            template.format(drug=drug, **{kind: generator.choice(some) for kind, some in names.items()})
            for template in generator.sample(TEMPLATES, 3)
        )


def members(terms):
    return [{"term": term, "aliases": [], "code": None} for term in terms]


ACCEPTED, REJECTED = [*DRUGS[:24], "lead"], [*EFFECTS[::3], *PLACES[:5], *PEOPLE[:5], DRUGS[30]]
JUDGED = OpenSet(members(ACCEPTED), REJECTED)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return FolderModel(tmp_path_factory.mktemp("parts"), analysed(_reports(500)))


def tag(model, open_set, *texts, language="en", analyzer="spacy"):
    tagger = model.get(tagger_part(open_set))
    learnt = LearntTaggers({"set": tagger}, model, analyzer_for(language, analyzer))
    return tag_texts(texts, {"set": Gazetteer(open_set.members)}, language, model.get(WORDS), learnt)


def names(model, open_set, text):
    return [mention["text"] for mention in tag(model, open_set, text)[0]]


def in_corpus(model, open_set):
    found = tag_corpus(model, tagger_part(open_set)).at_least(None)
    return list(describe_occurrences(model.text, model.get(WORDS), found))


def test_a_name_that_the_corpus_never_held_is_found(model):
    [[mention]] = tag(model, JUDGED, "Pembrolizumab-induced hepatitis")
    assert (mention["text"], mention["member"]) == ("Pembrolizumab", None)
    assert 0.4 < mention["confidence"] < 1


def test_unjudged_terms_are_found_and_rejected_ones_never(model):
    found = {mention["text"] for mention in in_corpus(model, JUDGED)}
    held = {drug for drug in DRUGS for text in _reports(500) if drug in text}
    assert DRUGS[30] in held - found and len(found ^ held) <= 4
    assert names(model, JUDGED, f"The nurse was treated with {DRUGS[30].title()} for 3 days.") == []


def test_an_overlong_word_is_no_name(model):
    texts = [f"Blood levels of {part * 500} were measured." for part in ("berazumab", "a", "x", "olol")]
    assert tag(model, JUDGED, *texts) == [[]] * len(texts)


def test_context_tells_the_metal_from_the_verb(model):
    assert names(model, JUDGED, "Blood levels of lead were measured.") == ["lead"]
    assert names(model, JUDGED, "This can lead to pain, and she leads the team.") == []
    assert not [one for one in in_corpus(model, JUDGED) if "may lead" in one["sentence"]]


def test_an_abbreviation_follows_its_long_form_within_its_document(model):
    drug, effect = (f"She had {long} (BZM). BZM was the topic." for long in ("berazumab", "big zoo museum"))
    assert [[one["text"] for one in own] for own in tag(model, JUDGED, drug, effect)] == [
        ["berazumab", "BZM", "BZM"],
        [],
    ]


def test_a_text_is_tagged_alike_alone_and_among_others(model):
    texts = ["He took zolimycin and berazumab.", "", "???", *_reports(20), "Zolimycin is a village."]
    assert tag(model, JUDGED, *texts) == [tag(model, JUDGED, text)[0] for text in texts]


def test_two_seeds_alone_tag_nothing_of_another_kind(model):
    seeded = OpenSet(members(DRUGS[:2]))
    assert set(DRUGS[:2]) <= {mention["text"] for mention in in_corpus(model, seeded)} <= {*DRUGS, "lead"}
    assert model.get(tagger_part(seeded)).estimate == {"precision": None, "recall": None, "judgements": 2}


def test_the_estimate_is_high_where_the_tagger_is_right(model):
    estimate = model.get(tagger_part(JUDGED)).estimate
    assert estimate["judgements"] == len(ACCEPTED) + len(REJECTED)
    assert 0.8 < estimate["precision"] < 1 and 0.7 < estimate["recall"] <= 1


def test_judged_mentions_teach_the_tagger_about_new_text(model):
    levels = [
        one for one in in_corpus(model, JUDGED) if one["text"] == DRUGS[0] and "levels" in one["sentence"]
    ]
    verdicts = [
        {key: one[key] for key in ("document", "start", "end", "text")} | {"accepted": False}
        for one in levels
    ]
    others = [
        one for one in in_corpus(model, JUDGED) if one["text"] == DRUGS[0] and "treated" in one["sentence"]
    ]
    verdicts += [
        {key: one[key] for key in ("document", "start", "end", "text")} | {"accepted": True} for one in others
    ]
    taught = OpenSet(JUDGED.members, REJECTED, mentions=verdicts)
    assert names(model, taught, f"Urine levels of {DRUGS[0]} were high.") == []
    assert names(model, taught, f"A child was treated with {DRUGS[0]} for a week.") == [DRUGS[0]]
    assert names(model, taught, f"Urine levels of {DRUGS[1]} were high.") == [DRUGS[1]]


def test_segments_are_tagged_as_one_text_is(model, tmp_path):
    cut = FolderModel(tmp_path, model.text, segment_tokens=6_000)
    assert len(cut.get(SEGMENTS)) > 2
    found, whole = in_corpus(cut, JUDGED), in_corpus(model, JUDGED)
    assert len([one for one in found if one not in whole]) + abs(len(found) - len(whole)) < 0.01 * len(whole)
    verdict = {key: found[-1][key] for key in ("document", "start", "end", "text")} | {"accepted": False}
    assert found[-1] not in in_corpus(cut, OpenSet(JUDGED.members, REJECTED, mentions=[verdict]))


@pytest.mark.parametrize("surveyed", [2_000, 500])
def test_a_sample_of_the_corpus_teaches_nearly_as_much(model, monkeypatch, surveyed):
    monkeypatch.setattr(labels, "_SAMPLED_TOKENS", 4_000)
    monkeypatch.setattr(labels, "_SURVEYED", surveyed)
    sampled = OpenSet(JUDGED.members, [*REJECTED, f"absent {surveyed}"])  # Not a tagger that is stored.
    assert len(model.get(tagger_part(sampled)).weights.term_share)
    found, whole = (
        {(one["document"], one["start"]) for one in in_corpus(model, own)} for own in (sampled, JUDGED)
    )
    assert len(found ^ whole) < 0.03 * len(whole)


@pytest.mark.parametrize(
    ("language", "texts", "seed"),
    [
        ("zh", ["他住在北京。", "她去了上海和北京。"], "北京"),
        ("fr", ["Il prend de l'aspirine."], "aspirine"),
        ("en", ["Yahoo! Japan opened."], "Yahoo! Japan"),
        ("en", ["... ---", "5"], "5"),
    ],
)
def test_members_are_found_in_any_small_text(tmp_path, language, texts, seed):
    small = FolderModel(tmp_path, analysed(texts, language, "plain"))
    found = tag(small, OpenSet(members([seed, "absent"])), *texts, language=language, analyzer="plain")
    assert sum(one["member"] == seed for own in found for one in own) == "".join(texts).count(seed)


def test_an_open_set_asks_about_doubtful_terms_and_a_closed_one_about_sure_ones(model):
    closed, opened = (
        rank(model, Query(ACCEPTED, REJECTED, limit=20, open=is_open)) for is_open in (False, True)
    )
    assert set(closed) <= set(DRUGS)
    assert len(set(opened)) == 20 and len(set(opened) - set(DRUGS)) >= 3
    assert not set(opened) & {*ACCEPTED, *REJECTED}


@pytest.mark.parametrize("seed", range(20))
def test_mentions_are_those_of_a_plain_greedy_choice(seed):
    generator = np.random.default_rng(seed)
    spans = sorted({(start, start + generator.integers(1, 5)) for start in generator.integers(0, 30, 40)})
    chance = generator.random(len(spans)) ** 2

    def overlap(one, other):
        return one[0] < other[1] and other[0] < one[1]

    def confidence(own, span):
        longer = [
            p
            for p, other in zip(chance, spans, strict=True)
            if overlap(span, other) and np.ptp(other) > np.ptp(span)
        ]
        return own * (1 - max((p for p in longer if p >= 0.1), default=0))

    expected = {}
    for sure, span in sorted(zip(map(confidence, chance, spans), spans, strict=True), reverse=True):
        if sure >= 0.1 and not any(overlap(span, other) for other in expected):
            expected[span] = sure
    rows, found = mentions_among(Matches(np.zeros(len(spans)), *np.array(spans).T), chance, 0.1)
    assert [spans[row] for row in rows] == sorted(expected)
    assert found.tolist() == pytest.approx([expected[span] for span in sorted(expected)])


def test_a_heading_s_capitals_make_no_long_name(model):
    heading = f"{DRUGS[0].title()} and {DRUGS[1].title()} in Young Adults with {DRUGS[2].upper()}"
    assert [name.lower() for name in names(model, JUDGED, heading)] == DRUGS[:3]


def test_without_rejections_no_longer_guess_displaces_a_member(tmp_path):
    texts = [f"He took {drug} today. She left the {PLACES[at % 9]}." for at, drug in enumerate(DRUGS[:48])]
    small = FolderModel(tmp_path, analysed(texts))
    found = in_corpus(small, OpenSet(members(DRUGS[:48])))
    assert [one["text"] for one in found if "took" in one["sentence"]] == DRUGS[:48]
