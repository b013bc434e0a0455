import random
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logit

from bench.folder_model import FolderModel
from termloom_services.corpus.matching import count_matches
from termloom_services.corpus.terms import candidates, learning, likeness
from termloom_services.corpus.terms.index import TERMS
from termloom_services.corpus.terms.keyness import Background
from termloom_services.corpus.terms.ranking import rank_terms
from termloom_services.corpus.words import WORDS
from termloom_services.parts import TEXT
from termloom_shared.errors import InvalidInput
from tests.services.analysed import analysed

DATABASE = ["table", "index", "trigger", "tuple", "replication slot", "query planner", "tablespace", "cursor"]
KITCHEN = ["saucepan", "ladle", "colander", "whisk", "baking tray", "skillet", "grater", "spatula"]
FRAMES = {
    "database": [
        "The server locks the {}, and then writes the {}.",
        "A {} is stored on disk beside the {}.",
        "For example, a transaction can drop a {} or a {}.",
        "The server rebuilds each immutable {} from the {}.",
    ],
    "kitchen": [
        "The cook rinses the {}, and then dries the {}.",
        "A {} hangs above the stove beside the {}.",
        "For example, a chef may grease a {} or a {}.",
    ],
}


def manual(language="en", analyzer="spacy"):
    rng, texts = random.Random(0), []
    for number in range(40):
        topic, names = ("kitchen", KITCHEN) if number % 2 else ("database", DATABASE)
        sentences = [frame.format(*rng.sample(names, 2)) for frame in FRAMES[topic]]
        texts.append(" ".join([*sentences, f"See Section {number} for f = {number}."]))
    texts[0] += " Changes go to the write-ahead log (WAL) first. Replicas keep a spare folder."
    meta = [{"topic": topic} for topic in FRAMES] * 20
    return analysed(texts, language, analyzer, meta=meta)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return FolderModel(tmp_path_factory.mktemp("parts"), manual())


def chances(ranked):
    return dict(zip(ranked.term.to_pylist(), ranked.chances.tolist(), strict=True))


def chance(ranked, term):
    [found] = [
        value
        for one, forms, value in zip(
            ranked.term.to_pylist(), ranked.forms.to_pylist(), ranked.chances, strict=True
        )
        if term in (one, *forms)
    ]
    return found


def background_of(model):
    return Background(model.text, model.get(WORDS), model.get(TERMS))


def test_everyday_words_of_the_domain_come_before_boilerplate(model):
    ranked = rank_terms(model)
    assert ranked.against == "general" and (np.diff(ranked.chances) <= 0).all()
    boilerplate = max(chance(ranked, one) for one in ("Section", "example", "f"))
    assert min(chance(ranked, one) for one in DATABASE) > 2 * boilerplate


def test_a_phrase_with_an_abbreviation_is_likelier_than_another_as_rare(model):
    ranked = rank_terms(model)
    assert logit(chance(ranked, "write-ahead log")) > logit(chance(ranked, "spare folder")) + 0.5


def test_an_adjective_is_a_candidate_and_all_counts_are_the_matchers(model):
    ranked = rank_terms(model)
    terms = ranked.term.to_pylist()
    assert ranked.ids[terms.index("immutable")] == -1
    assert ranked.counts.tolist() == count_matches(model.get(WORDS), terms).tolist()
    indexed = ranked.ids >= 0
    assert model.get(TERMS).term.take(ranked.ids[indexed]) == ranked.term.filter(indexed)


def test_verdicts_cover_inflections_and_are_not_asked_again(model):
    ranked = rank_terms(model, accepted=["Ladles"], rejected=["tuples"])
    terms = ranked.term.to_pylist()
    assert terms[0] == "ladle" and ranked.chances[0] == 1 and "tuple" not in terms
    assert np.flatnonzero(ranked.accepted).tolist() == [0]
    assert sorted(ranked.questions) == list(range(1, len(ranked)))


def test_a_verdict_on_the_very_spelling_outweighs_one_on_a_variant(model):
    assert rank_terms(model, accepted=["ladle"], rejected=["ladles"]).term[0].as_py() == "ladle"


@pytest.mark.parametrize("axes", [300, 3])
def test_verdicts_carry_over_to_terms_of_the_same_topic(model, monkeypatch, axes):
    monkeypatch.setattr(learning, "_MOST_AXES", axes)
    one = chances(rank_terms(model, accepted=DATABASE[:4], rejected=KITCHEN[:4]))
    other = chances(rank_terms(model, accepted=KITCHEN[:4], rejected=DATABASE[:4]))
    assert all(one[term] > other[term] for term in DATABASE[4:])
    assert all(one[term] < other[term] for term in KITCHEN[4:])


def test_the_first_questions_are_doubtful_terms(model):
    ranked = rank_terms(model)
    doubt = ranked.chances * (1 - ranked.chances)
    assert doubt[ranked.questions[:5]].min() > np.median(doubt)


def test_an_accepted_phrase_is_added_if_the_text_has_it(model):
    ranked = rank_terms(model, accepted=["stored on disk", "Stored on disk", "flux capacitor", "?!"])
    assert ranked.term.filter(ranked.accepted).to_pylist() == ["stored on disk"]
    assert (ranked.ids[0], ranked.counts[0]) == (-1, 20) and 0 not in ranked.questions


def test_a_filter_chooses_the_documents(model):
    ranked = rank_terms(model, {"topic": "kitchen"}, accepted=["tuple"])
    counts = dict(zip(ranked.term.to_pylist(), ranked.counts.tolist(), strict=True))
    assert set(KITCHEN) <= set(counts) and not set(DATABASE) & set(counts)
    assert counts["Section"] == 20
    with pytest.raises(InvalidInput, match="No document matches"):
        rank_terms(model, {"topic": "garden"})


def test_a_background_leaves_what_is_commoner_here(model):
    ranked = rank_terms(model, {"topic": "kitchen"}, background_of(model))
    assert ranked.against == "corpus" and set(KITCHEN) <= set(ranked.term[:15].to_pylist())
    assert chances(ranked).get("Section", 0) < 0.01
    assert not len(rank_terms(model, background=background_of(model), rejected=["tuple"]))


def test_a_large_corpus_gives_its_commonest_candidates(model, tmp_path, monkeypatch):
    monkeypatch.setattr(candidates, "MOST_CANDIDATES", 30)
    monkeypatch.setattr(candidates, "_MOST_OCCURRENCES", 5)
    ranked = rank_terms(FolderModel(tmp_path, model.text))
    assert len(ranked) == 30 and ranked.counts.min() > 5


def test_a_language_without_a_frequency_list_or_a_tagger(tmp_path):
    ranked = rank_terms(FolderModel(tmp_path, manual("cy", "plain")))
    assert ranked.against == "nothing"
    assert chance(ranked, "query planner") > chance(ranked, "example")


@pytest.mark.parametrize("texts", [[""], ["..."], ["of the"], ["Cocaine"], ["Run!"], ["12 13"]])
def test_a_tiny_corpus(tmp_path, texts):
    tiny = FolderModel(tmp_path, analysed(texts, "en", "spacy"))
    for background in (None, background_of(tiny)):
        ranked = rank_terms(tiny, background=background, accepted=["cocaine"], rejected=["heroin"])
        assert ranked.term.filter(ranked.accepted).to_pylist() == ["Cocaine"] * (texts == ["Cocaine"])
        assert np.isfinite(ranked.chances).all()


def test_the_ranking_does_not_depend_on_how_shards_number_the_forms(model, tmp_path, monkeypatch):
    monkeypatch.setattr(likeness, "_DIMENSIONS", 4)  # Far below the rank, as in real text.
    text, forms = model.get(TEXT), model.get(TEXT).tokens.forms
    backwards = replace(text.tokens, forms=forms[::-1], form=len(forms) - 1 - text.tokens.form)
    first, second = (
        chances(rank_terms(FolderModel(tmp_path / name, replace(text, tokens=tokens))))
        for name, tokens in (("first", text.tokens), ("second", backwards))
    )
    assert first == pytest.approx(second)
