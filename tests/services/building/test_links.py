"""However a corpus is cut into segments, and in whatever order it came, it has the same links."""

import pytest

from termloom_services.building import links, pipeline
from termloom_services.corpus.concepts.linking import names
from termloom_services.corpus.concepts.links import NAME_LINKS, Doubt
from termloom_services.corpus.terms.index import TERMS
from termloom_services.corpus.words import WORDS
from termloom_services.parts import TEXT
from tests.services.building.test_pipeline import REPORTS, Corpus, in_batches

FILLER = in_batches(REPORTS[:100])
# Every link needs both halves. The first has the commoner names, so that no tie decides their order.
ONE = [
    "They had a computed tomography (CT). We gave dacarbazine (DTIC). Then DTIC was stopped.",
    "We saw a hemolytic reaction. The hemolytic reaction was bad. A hemolytic reaction is rare.",
    "We gave MK-801 today. The MK-801 worked. They sold the MK-801.",
    "The blood loss stopped. Any blood loss is bad. We saw the blood loss.",
    "We saw LV dysfunction. The LV dysfunction hit the left ventricular wall. We gave adriamycin (ADR).",
]
OTHER = [
    "She saw a haemolytic reaction. The haemolytic reaction went.",
    "They gave MK801 today. The MK801 failed.",
    "The loss of blood was great. A loss of blood is bad.",
    "The left ventricular (LV) wall grew. The left ventricular dysfunction went.",
    "She had left ventricular dysfunction. We saw an adverse drug reaction (ADR).",
]
OF_BOTH = {
    ("hemolytic", "haemolytic"),
    ("hemolytic reaction", "haemolytic reaction"),
    ("MK-801", "MK801"),
    ("blood loss", "loss of blood"),
    ("left ventricular dysfunction", "LV dysfunction"),
    ("adverse drug reaction", "ADR"),
}


def doubts(corpus):
    return {link[:2]: link.doubt for link in corpus.get(NAME_LINKS).rows()}


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    found = doubts(Corpus(tmp_path_factory.mktemp("whole"), [ONE, *FILLER, OTHER], 10**9))
    assert found.keys() > OF_BOTH and found["adriamycin", "ADR"] == Doubt.AMBIGUOUS
    return found


def test_segments_and_partitions_make_the_same_links_as_one_text(whole, tmp_path, monkeypatch):
    monkeypatch.setattr(pipeline, "_ADDED_A_LINKING", 1)
    corpus = Corpus(tmp_path, [ONE, *FILLER, OTHER])
    assert len(corpus.pieces) > 2
    assert doubts(corpus) == whole


@pytest.mark.parametrize(("first", "second"), [(ONE, OTHER), (OTHER, ONE)])
def test_an_increment_links_its_names_and_a_deletion_unlinks_them(whole, tmp_path, first, second):
    corpus = Corpus(tmp_path, [first, *FILLER])
    before = doubts(corpus)
    assert before.keys() != whole.keys()
    corpus.put(100, second)
    assert corpus.build().is_increment
    assert doubts(corpus) == whole
    corpus.remove(100)
    assert corpus.build().is_increment
    assert doubts(corpus) == before


def test_links_between_increments_outlast_the_deletion_of_other_text(whole, tmp_path):
    corpus = Corpus(tmp_path, [["We counted red blood cells (RBCs)."], *FILLER])
    for position, texts in enumerate((ONE, OTHER), 100):
        corpus.put(position, texts)
        assert corpus.build().is_increment
    assert doubts(corpus).keys() - whole.keys() == {("red blood cells", "RBCs")}
    corpus.remove(0)
    assert corpus.build().is_increment
    assert doubts(corpus) == whole


def test_a_name_loses_a_spelling_that_only_deleted_text_had(tmp_path):
    deleted = ["The heart-rate fell.", "Her heart-rate rose.", "We took the heart-rate.", "They RBC it."]
    defining = ["The heart rate (HR) fell. A heart rate varies. We counted red blood cells (RBCs)."]
    corpus = Corpus(tmp_path, [deleted, *FILLER, defining])
    assert doubts(corpus).keys() >= {("heart-rate", "HR"), ("red blood cells", "RBC")}
    corpus.remove(0)
    assert corpus.build().is_increment
    defined = {pair for pair in doubts(corpus) if pair[1] in ("HR", "RBC", "RBCs")}
    assert defined == {("heart rate", "HR"), ("red blood cells", "RBCs")}


def test_a_deletion_leaves_the_other_short_forms_of_its_segment_alone(tmp_path, monkeypatch):
    corpus = Corpus(tmp_path, [ONE[:1], ONE[-1:], *FILLER])
    redone, link = [], links.abbreviation_links
    monkeypatch.setattr(links, "abbreviation_links", lambda *given: redone.extend(given[1]) or link(*given))
    corpus.remove(1)
    assert corpus.build().added == [0]
    assert "CT" not in [one.short for one in redone]
    assert {"CT", "DTIC", "ADR"} & {other for _, other in doubts(corpus)} == {"CT", "DTIC"}


def test_common_names_are_sampled_from_the_whole_corpus(tmp_path, monkeypatch):
    corpus = Corpus(tmp_path, FILLER)
    asked = names.Names(corpus.get(TEXT), corpus.get(WORDS), corpus.get(TERMS))
    every, some = (asked.documents(["the"], most)["the"] for most in (10**6, 10))
    assert some < every and len(some) <= 10 and max(some) - min(some) > len(every) / 2
    searched = asked.documents(["New York"])
    monkeypatch.setattr(names, "_MOST_TRIALS", 1)
    indexed = asked.documents(["New York"])
    assert len(indexed["New York"]) > 1 and indexed["New York"] <= searched["New York"]
