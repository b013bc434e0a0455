"""Whatever people have merged and judged, a glossary's concepts divide its names among them."""

import random

import pytest

from bench.folder_model import FolderModel
from termloom_services.corpus.words import WORDS
from termloom_services.thesaurus.glossary.compiling import GlossaryInputs, compile_glossary
from termloom_shared.plain import KnownSynonyms
from tests.sample import DRUGS, VEHICLES, reports
from tests.services.analysed import analysed

NAMES = [*DRUGS, *VEHICLES, "smack", "getaway car"]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    text = analysed([one["text"] for one in reports(40)], analyzer="plain")
    return FolderModel(tmp_path_factory.mktemp("model"), text)


def concepts_of(model, terms, statements=(), **synonyms):
    glossary = compile_glossary(model, GlossaryInputs(statements, KnownSynonyms(**synonyms)))
    return list(glossary.describe(glossary.rows_of(model.get(WORDS), terms)))


def test_a_word_of_two_senses_joins_no_two_concepts(model):
    pairs = [("van", "boat"), ("van", "heroin")]
    boat, heroin, van = concepts_of(model, ["boat", "heroin", "van"], accepted=pairs)
    assert boat != heroin and van in (boat, heroin)
    said = [{"term": "boat", "verdict": "accept"}, {"term": "heroin", "verdict": "reject"}]
    found = concepts_of(model, ["boat", "heroin"], said, accepted=pairs)
    assert [one["verdict"] for one in found] == ["accept", "reject"]


def test_of_concepts_that_became_one_the_later_verdict_and_the_set_label_hold(model):
    said = [{"term": "opium", "verdict": "reject"}, {"term": "heroin", "verdict": "accept"}]
    [found] = concepts_of(model, ["opium"], said, merged=[["opium", "heroin", "smack"]])
    assert (found["term"], found["aliases"], found["verdict"]) == ("opium", ["heroin", "smack"], "accept")
    [found] = concepts_of(model, ["heroin"], said[::-1], merged=[["smack", "heroin", "opium"]])
    assert found["verdict"] == "reject" and found["count"] > 0


@pytest.mark.parametrize("seed", range(20))
def test_each_name_is_in_one_concept_and_the_last_verdict_holds(model, seed):
    chance = random.Random(seed)
    synonyms = KnownSynonyms(
        accepted=[tuple(chance.sample(NAMES, 2)) for _ in range(4)],
        merged=[chance.sample(NAMES, 3) for _ in range(2)],
        apart=[tuple(chance.sample(NAMES, 2)) for _ in range(4)],
    )
    said = [{"term": term, "label": chance.choice(NAMES)} for term in chance.sample(NAMES, 3)]
    said += [
        {"term": term, "verdict": chance.choice(["accept", "reject", "undecided"])}
        for term in chance.sample(NAMES, 5)
    ]
    glossary = compile_glossary(model, GlossaryInputs(said, synonyms))
    rows, keys = glossary.concepts.to_pylist(), glossary.keys.flatten().to_pylist()
    assert len(keys) == len(set(keys))
    judged = glossary.rows_of(model.get(WORDS), [one["term"] for one in said[3:]])
    assert min(judged) >= 0 and rows[judged[-1]]["verdict"] == said[-1]["verdict"]
    assert [one["score"] for one in rows] == sorted((one["score"] for one in rows), reverse=True)
    assert all(one["term"] not in one["forms"] and set(one["aliases"]) <= set(one["forms"]) for one in rows)
    assert {rows[row]["verdict"] for row in glossary.questions} == {None}
    first = compile_glossary(model, GlossaryInputs(said, synonyms), limit=9).concepts.to_pylist()
    assert first == [one for one in rows if one["total"] and one["verdict"] != "reject"][:9]


@pytest.mark.parametrize("text", ["...", "12 34", "the", "Tuple."])
def test_a_corpus_with_hardly_a_term_has_what_people_added(tmp_path, text):
    model = FolderModel(tmp_path, analysed([text], analyzer="plain"))
    assert len(compile_glossary(model, GlossaryInputs()).select(contains="heap", set="any")) == 0
    [heap] = concepts_of(model, ["Heap"], [{"term": "heap", "verdict": "accept"}])
    assert (heap["term"], heap["count"], heap["sure"]) == ("heap", 0, True)
