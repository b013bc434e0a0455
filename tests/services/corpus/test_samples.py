"""What reads whole arrays gives the same on segments, and past the bound reads a sample of them."""

import numpy as np
import pytest

from bench.folder_model import FolderModel
from bench.linking_task import scheme_of
from termloom_services.corpus.concepts.definitions import DEFINITIONS
from termloom_services.corpus.concepts.hypernyms import HYPERNYMS
from termloom_services.corpus.matching import count_matches, find
from termloom_services.corpus.samples import CORPUS
from termloom_services.corpus.terms.index import TERMS
from termloom_services.corpus.terms.ranking import rank_terms
from termloom_services.corpus.words import WORDS
from termloom_services.export.corpus import cleaned_text, conllu_text
from termloom_services.parts import TEXT
from termloom_services.relations.ice.lemma_vectors import LEMMA_VECTORS
from termloom_services.results.concordance import in_documents
from termloom_services.results.redaction import Redaction
from termloom_services.sets.expand import expand
from termloom_services.sets.query import Query
from termloom_services.sets.suggestions.suggesting import suggest_sets
from termloom_services.sets.translation import translate
from termloom_services.thesaurus.building import build_thesaurus
from termloom_services.thesaurus.linking.gaps import find_gaps
from termloom_services.thesaurus.linking.linker import Linker
from termloom_services.thesaurus.linking.parts import scheme_part
from termloom_services.thesaurus.options import Options
from tests.sample import DRUGS, reports
from tests.services.analysed import analysed

SEGMENT, SAMPLE = 800, 3000
FIRST = (
    "A zorblax is a small tool that cuts wire. The zorblax was found under the stolen powder. "
    "An adverse drug reaction (ADR) was reported. The ADR was mild."
)
TEXTS = [
    FIRST,
    *(
        one["text"] + f" Drugs such as cocaine and heroin were sold {n} times." * (n % 9 == 0)
        for n, one in enumerate(reports(150))
    ),
]


@pytest.fixture(scope="module")
def text():
    return analysed(TEXTS, meta=[{"tenth": n % 10 == 0, "odd": n % 2 == 1} for n in range(len(TEXTS))])


@pytest.fixture(scope="module")
def whole(text, tmp_path_factory):
    return FolderModel(tmp_path_factory.mktemp("whole"), text, {"epochs": 2})


@pytest.fixture(scope="module")
def sampled(text, tmp_path_factory):
    model = FolderModel(tmp_path_factory.mktemp("sampled"), text, {"epochs": 2}, None, SEGMENT, SAMPLE)
    assert model.get(CORPUS).sample().documents.start[0] > 0  # It lacks FIRST.
    return model


def spelt(text, start, end):
    return [
        text.tokens.forms.take(text.tokens.form[a:b]).to_pylist() for a, b in zip(start, end, strict=True)
    ]


@pytest.mark.parametrize("where", [None, {"tenth": True}, {"odd": True}])
def test_a_sample_is_a_text_with_its_words_and_terms(sampled, where):
    corpus = sampled.get(CORPUS)
    sample, terms = corpus.sample(where), corpus.terms
    assert 0 < len(sample.text.tokens.form) <= SAMPLE
    own, all_of_them = find(sample.words, DRUGS), find(corpus.words, DRUGS)
    inside = all_of_them.take(sample.tokens.positions(all_of_them.start) >= 0)
    assert len(own) and sample.tokens.rows(own.start).tolist() == inside.start.tolist()
    rows = np.flatnonzero(sample.tokens.positions(np.asarray(terms.start)) >= 0)
    assert sample.ids[sample.terms.owner()].tolist() == terms.owner()[rows].tolist()
    assert spelt(sample.text, sample.terms.start, sample.terms.end) == spelt(
        corpus.text, terms.start[rows], terms.end[rows]
    )


def test_a_sample_is_spread_and_declared(sampled, whole):
    corpus = sampled.get(CORPUS)
    documents, size = corpus.sample().documents.rows(), len(corpus.text.tokens.form)
    assert documents[0] < len(TEXTS) / 3 and documents[-1] > 2 * len(TEXTS) / 3
    assert corpus.note() == {"sample": {"tokens": len(corpus.sample().tokens), "of": size}}
    assert corpus.note({"tenth": True}) == whole.get(CORPUS).note() == {}
    assert corpus.sample({"tenth": True}).documents.rows().tolist() == list(range(0, len(TEXTS), 10))
    assert sum(len(one.tokens) for one in corpus.excerpts()) == size


@pytest.mark.parametrize("where", [None, {"tenth": True}, {"odd": True}])
def test_key_phrases_have_the_whole_corpus_s_counts(sampled, where):
    ranked = rank_terms(sampled, where)
    phrases = ranked.term.to_pylist()
    found = in_documents(sampled.get(TEXT), find(sampled.get(WORDS), phrases), where or {})
    assert ranked.counts.tolist() == np.bincount(found.phrase, minlength=len(phrases)).tolist()
    assert sampled.get(TERMS).term[ranked.ids[phrases.index("cocaine")]].as_py() == "cocaine"
    assert ("zorblax" in phrases) == (where == {"tenth": True})


def test_definitions_come_from_the_whole_corpus(sampled, whole):
    def defined(model):
        found = model.get(DEFINITIONS)
        names = model.get(TERMS).term.take(found.term).to_pylist()
        return set(zip(names, found.text.to_pylist(), found.sentence.tolist(), strict=True))

    assert ("zorblax", "A zorblax is a small tool that cuts wire.", 0) in defined(sampled) == defined(whole)


def test_broader_terms_and_suggested_sets_name_the_corpus_s_terms(sampled):
    found, names = sampled.get(HYPERNYMS), sampled.get(TERMS).folded
    assert "cocaine" in names.take(found.narrower).to_pylist()
    assert any(len(set(one["members"]) & set(DRUGS)) >= 3 for one in suggest_sets(sampled, 5, 8, {}))
    assert "seize" in sampled.get(LEMMA_VECTORS).keys.to_pylist()


@pytest.mark.parametrize("method", ["default", "alt"])
def test_a_thesaurus_of_a_sample_says_so_and_has_the_corpus_s_counts(sampled, method):
    tables = build_thesaurus(sampled, Options.of({"method": method, "min_count": 2, "dimensions": 16}))
    [entry] = tables.entries(tables.words.find(["cocaine"])[1])
    assert entry["count"] == count_matches(sampled.get(WORDS), ["cocaine"])[0]
    assert tables.summary()["sample"]["tokens"] <= SAMPLE


@pytest.mark.parametrize("vectors", ["sparse", "units", "summed-quantifiers"])
def test_ice_ranks_the_sample_s_terms(sampled, vectors):
    proposed = expand(sampled, Query(DRUGS[:3], limit=3, method=f"cosine.{vectors}"))["candidates"]
    counts = count_matches(sampled.get(WORDS), [one["term"] for one in proposed])
    assert len(proposed) == 3 and [one["count"] for one in proposed] == counts.tolist()
    assert vectors != "sparse" or proposed[0]["term"] in DRUGS


def test_linking_knows_the_short_forms_of_the_whole_corpus(sampled):
    scheme = scheme_of({"R": ["Adverse Drug Reactions"], "C": ["Cocaine"], "D": ["Drugs"]}, {"C": ["D"]})
    linker = Linker(sampled, sampled.given(scheme_part("drugs"), scheme))
    found = linker.suggestions(linker.link([["ADR"], ["cocaine"]]), 1)
    assert [one["code"] for [one] in found] == ["R", "C"]
    heroin = {"term": "heroin", "aliases": [], "forms": [], "count": 1, "code": None}
    assert find_gaps(sampled, linker, [heroin], 1, 0.5)["gaps"][0]["parent"]["code"] == "D"


def test_a_set_is_carried_into_segments(sampled):
    members = [{"term": name, "aliases": [], "code": None} for name in DRUGS[:3]]
    assert [one["term"] for one in translate(sampled, members, [])] == DRUGS[:3]


def test_exports_and_redaction_read_segments(sampled, whole):
    for export in (lambda text: conllu_text(text, {"odd": True}), lambda text: cleaned_text(text, [], {})):
        assert b"".join(export(sampled.get(TEXT))) == b"".join(export(whole.get(TEXT))) != b""
    redaction = Redaction({2: ["0"]}, [(1, sampled)], FolderModel.get)
    lost = {"zorblax", "stolen powder", "found under the"}
    assert redaction.lost([*lost, "the powder", "cocaine", "was", "unheard"]) == lost
