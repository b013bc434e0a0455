"""Synonyms among a domain's rare and long names, and what judgements teach about them."""

import numpy as np
import pytest
from scipy.special import expit

from bench.folder_model import FolderModel
from termloom_services.annotation import Pos
from termloom_services.results.edited_thesaurus import EditedThesaurus
from termloom_services.results.synonym_ranking import LIKELY, taught
from termloom_services.results.thesaurus import Link
from termloom_services.thesaurus.building import build_thesaurus
from termloom_services.thesaurus.default.single_words import _without_slips
from termloom_services.thesaurus.options import Options
from tests.services.analysed import analysed
from tests.services.thesaurus.test_default import related
from tests.thesaurus_sample import documents, reports


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    return FolderModel(tmp_path_factory.mktemp("clinic"), analysed([*documents(60), *reports()]))


@pytest.fixture(scope="module")
def terms(clinic):
    return build_thesaurus(clinic, Options())


def synonyms(thesaurus, word):
    return {term: item for term, item in related(thesaurus, word).items() if item["type"] == "synonym"}


@pytest.mark.parametrize(
    ("word", "term", "kind"),
    [
        ("neurologic toxicity", "neurological toxicity", None),
        ("renal failure", "kidney failure", None),
        ("ARF", "acute kidney failure", None),
        ("hypertension", "hypertensive", "derived"),
        ("acetaminophen", "paracetamol", None),
    ],
)
def test_a_likely_synonym_is_listed_both_ways_as_a_guess(terms, word, term, kind):
    item = synonyms(terms, word)[term]
    assert (item["kind"], item["sure"], item["doubt"]) == (kind, False, "unlikely")
    assert LIKELY <= item["score"] == synonyms(terms, term)[word]["score"] < 1


@pytest.mark.parametrize(
    ("word", "term"),
    [("hepatitis B", "hepatitis C"), ("hypertension", "hypotension"), ("left atrium", "right atrium")],
)
def test_a_lookalike_is_not(terms, word, term):
    assert terms.words.holds([word, term]).sum() == 2
    assert term not in synonyms(terms, word)


def test_rarer_words_than_min_count_get_no_entry(clinic):
    assert "neurological toxicity" not in synonyms(
        build_thesaurus(clinic, Options(min_count=3)), "neurologic toxicity"
    )


def test_two_spellings_of_one_term_are_both_headwords(terms):
    assert synonyms(terms, "MK-801")["MK801"]["sure"] and synonyms(terms, "MK801")["MK-801"]["sure"]


def test_an_entry_has_its_definition(clinic, terms):
    [entry] = EditedThesaurus(terms).lookup("stent")
    assert entry["definition"]["text"].startswith("A stent is a tube")
    assert entry["definition"]["document"] == clinic.text.documents["id"][-1].as_py()
    assert EditedThesaurus(terms).lookup("garage")[0]["definition"] is None


def test_a_plural_in_a_title_is_no_name(tmp_path):
    pages = ["The query returns two rows. It deletes the rows and keeps a row."] * 9
    pages += ["See the chapter Returning Modified Rows for details."] * 6
    words = build_thesaurus(FolderModel(tmp_path, analysed([*documents(60), *pages])), Options()).words
    assert words.term.take(words.find(["rows"], all_forms=True)[1]).to_pylist() == ["row"]


@pytest.mark.parametrize(
    ("tagged", "everyday", "expected"),
    [
        ({(Pos.ADV, True): 32, (Pos.NOUN, True): 26}, False, {Pos.NOUN}),  # acetaminophen
        ({(Pos.NOUN, True): 900, (Pos.VERB, True): 75}, True, {Pos.NOUN}),  # row, which is never "rowed"
        ({(Pos.NOUN, True): 900, (Pos.VERB, False): 75}, True, {Pos.NOUN, Pos.VERB}),  # index, indexed
        ({(Pos.NOUN, True): 30, (Pos.ADJ, True): 10}, True, {Pos.NOUN, Pos.ADJ}),  # firm
        ({(Pos.NOUN, True): 30, (Pos.ADJ, True): 2}, True, {Pos.NOUN}),
    ],
)
def test_a_second_part_of_speech_needs_evidence(tagged, everyday, expected):
    pos, is_base = np.repeat(list(tagged), list(tagged.values()), axis=0).T
    same = np.zeros(len(pos), int)
    settled = _without_slips(same, pos, 1 - is_base, is_base > 0, same + everyday > 0, same > 0)
    assert set(settled.tolist()) == expected


def scores(thesaurus):
    found = thesaurus.suggestions
    return dict(zip(zip(found.row.tolist(), found.target.tolist(), strict=True), found.score, strict=True))


@pytest.mark.parametrize("accepted", [True, False])
def test_verdicts_move_the_unjudged_pairs_and_nothing_else(terms, accepted):
    best = terms.candidates.take(np.argsort(-terms.candidates.odds)[:10])
    after = taught(terms, best.second[1:], best.first[1:], np.full(9, accepted))
    pair = best.first[0], best.second[0]
    assert (scores(after)[pair] > scores(terms)[pair]) == accepted
    assert scores(after)[pair] == scores(after)[pair[::-1]]
    found, old = after.suggestions, terms.suggestions
    fixed = [one.take(one.sure | (one.link > Link.LONG_FORM)) for one in (found, old)]
    assert all(map(np.array_equal, *(vars(one).values() for one in fixed)))
    found = found.take(found.link <= Link.LONG_FORM)
    assert np.array_equal(np.lexsort((-found.score, found.row)), np.arange(len(found.row)))


def test_verdicts_can_bring_an_unlisted_pair_in(terms):
    listed = scores(terms)
    pairs = zip(terms.candidates.first.tolist(), terms.candidates.second.tolist(), strict=True)
    unlisted = terms.candidates.take(np.array([pair not in listed for pair in pairs]))
    unlisted = unlisted.take(expit(unlisted.odds) < LIKELY)  # The others are past `max_suggestions`.
    best = unlisted.take(np.argsort(-unlisted.odds)[:30])
    after = taught(terms, best.first[1:], best.second[1:], np.ones(29, bool))
    assert (best.first[0], best.second[0]) in scores(after)


def test_without_a_verdict_on_a_candidate_nothing_changes(clinic, terms):
    nothing = np.zeros(0, int)
    assert taught(terms, nothing, nothing, nothing) is terms
    alt = build_thesaurus(clinic, Options("alt"))
    assert taught(alt, alt.suggestions.row[:1], alt.suggestions.target[:1], [True]) is alt
