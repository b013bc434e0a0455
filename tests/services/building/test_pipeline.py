"""However a corpus is cut into segments, and in whatever order it came, it has the same counts."""

import random

import numpy as np
import pytest

from bench.folder_model import store_shards
from termloom_services.building import pipeline, planning
from termloom_services.building.local import LocalWorkshop
from termloom_services.corpus.concepts.links import NAME_LINKS
from termloom_services.corpus.matching import count_matches, find
from termloom_services.corpus.terms.index import TERMS
from termloom_services.corpus.words import WORDS
from termloom_services.parts import TEXT
from termloom_services.pieces import Pieces
from termloom_services.results.concordance import lines
from termloom_services.sets.expand import expand, rank
from termloom_services.sets.profiles.store import PROFILES
from termloom_services.sets.query import Query
from termloom_shared.errors import LimitExceeded
from tests.sample import DRUGS, reports
from tests.services.analysed import analysed

SEGMENT = 1500
SETTINGS = {"epochs": 2}
REPORTS = [report["text"] for report in reports(150)]
NOVEL = [
    "Officers seized zorblaxine and cocaine in Boston. The dealer sold zorblaxine to the gang.",
    "Police found heroin, zorblaxine and opium in a truck. Quick lateral flow (QLF) tests found zorblaxine.",
]


class Corpus:
    """A list of shards, and the model that was last built of them."""

    def __init__(self, folder, batches, segment_tokens=SEGMENT):
        self.workshop, self.segment_tokens = LocalWorkshop(folder), segment_tokens
        self.texts, self.shards, self.pieces = {}, {}, None
        for position, texts in enumerate(batches):
            self.put(position, texts)
        self.build()

    def put(self, position, texts):
        ids = [f"{position}-{number}" for number in range(len(texts))]
        [self.shards[position]] = store_shards(self.workshop, analysed(texts, ids=ids), 10**9, position)
        self.texts[position] = texts

    def remove(self, position):
        del self.shards[position], self.texts[position]

    def plan(self, full=False, settings=SETTINGS):
        shards = [self.shards[position] for position in sorted(self.shards)]
        training = planning.plan_training("en", shards, settings, None, self.segment_tokens)
        return (
            planning.plan_update(self.pieces, training, self.segment_tokens, full=full)
            if self.pieces
            else training
        )

    def build(self):
        draft = self.plan()
        self.pieces = Pieces(pipeline.build(self.workshop, draft), self.workshop)
        return draft

    def from_scratch(self, folder):
        return Corpus(folder, [self.texts[position] for position in sorted(self.texts)], 10**9)

    def get(self, part):
        return self.pieces.view(part.view)

    def terms(self):
        """By spelling: the counts, and where the occurrences are."""
        terms = self.get(TERMS)
        found = terms.occurrences(np.arange(len(terms)))
        spans = np.split(np.column_stack([found.start, found.end]), terms.offsets[1:-1])
        columns = terms.folded.to_pylist(), terms.matches.tolist(), spans
        return {term: (matches, sorted(map(tuple, own))) for term, matches, own in zip(*columns, strict=True)}


def in_batches(texts, size=10):
    return [texts[first : first + size] for first in range(0, len(texts), size)]


def assert_alike(corpus, scratch):
    text, whole = corpus.get(TEXT), scratch.get(TEXT)
    spelt = [one.tokens.forms.take(np.asarray(one.tokens.form)).to_pylist() for one in (text, whole)]
    assert spelt[0] == spelt[1]
    assert set(text.tokens.forms.to_pylist()) - {""} == set(spelt[1])
    assert np.array_equal(text.tokens.sentence_starts, whole.tokens.sentence_starts)
    assert np.count_nonzero(text.repeated) == np.count_nonzero(whole.repeated)
    ours, theirs = corpus.terms(), scratch.terms()
    assert len(ours.keys() ^ theirs.keys()) <= len(theirs) // 20  # A segment alone decides what is a name.
    shared = sorted(ours.keys() & theirs.keys())
    assert [(ours[term][0], len(ours[term][1])) for term in shared] == [
        (theirs[term][0], len(theirs[term][1])) for term in shared
    ]
    terms = corpus.get(TERMS)
    assert (np.diff(terms.count) <= 0).all()
    assert count_matches(corpus.get(WORDS), terms.term.to_pylist()).tolist() == terms.matches.tolist()
    found = find(corpus.get(WORDS), terms.term.to_pylist())
    matched = set(zip(found.phrase.tolist(), found.start.tolist(), strict=True))
    assert matched.issuperset(zip(terms.owner().tolist(), np.asarray(terms.start).tolist(), strict=True))


@pytest.fixture
def corpus(tmp_path):
    return Corpus(tmp_path / "segments", in_batches(REPORTS))


def test_segments_make_the_same_index_as_one_text(corpus, tmp_path):
    scratch = corpus.from_scratch(tmp_path / "whole")
    assert len(corpus.pieces) > 3 and len(scratch.pieces) == 1
    assert_alike(corpus, scratch)
    assert corpus.terms()["cocaine"] == scratch.terms()["cocaine"]
    shown = [
        lines(one.get(TEXT), one.get(WORDS), find(one.get(WORDS), ["New York"])) for one in (corpus, scratch)
    ]
    assert shown[0] == shown[1] != []
    assert set(rank(corpus, Query(DRUGS[:2], limit=len(DRUGS) - 3))) < set(DRUGS[2:])


def test_an_increment_s_terms_are_seeds_and_proposals(corpus):
    before = corpus.pieces.catalog
    corpus.put(100, NOVEL)
    draft = corpus.build()
    assert (draft.added, draft.removed) == ([len(before.segments)], [])
    assert corpus.pieces.catalog.segments[:-1] == before.segments
    assert corpus.pieces.catalog.pieces["word vectors"] == before.pieces["word vectors"]
    proposed = expand(corpus, Query(DRUGS[:2], limit=len(DRUGS)))["candidates"]
    [new] = [one for one in proposed if one["term"] == "zorblaxine"]
    assert new["count"] == 4 and new["reasons"] and new["examples"][0]["document"].startswith("100-")
    assert set(rank(corpus, Query(["zorblaxine"], limit=3))) < set(DRUGS)
    assert ("Quick lateral flow", "QLF") in [link[:2] for link in corpus.get(NAME_LINKS).rows()]
    profiles, ids = corpus.get(PROFILES), corpus.get(TERMS).ids(corpus.get(WORDS), ["zorblaxine", "cocaine"])
    assert np.allclose(*np.linalg.norm(profiles.dense[ids, slice(*profiles.views["word2vec"])], axis=1))


def test_a_new_term_is_found_in_the_text_from_before(tmp_path):
    corpus = Corpus(tmp_path / "segments", [["They will flurb the door."], *in_batches(REPORTS)])
    assert "flurb" not in corpus.terms()
    corpus.put(100, ["The flurb is a tool. A flurb was sold."])
    corpus.build()
    assert corpus.terms()["flurb"][0] == len(corpus.terms()["flurb"][1]) == 3
    corpus.remove(0)
    assert corpus.build().is_increment
    assert_alike(corpus, corpus.from_scratch(tmp_path / "whole"))


def test_a_deletion_leaves_none_of_its_text(tmp_path):
    corpus = Corpus(tmp_path, [*in_batches(REPORTS[:50]), [REPORTS[50], *NOVEL], *in_batches(REPORTS[51:])])
    corpus.put(5, [REPORTS[50]])
    draft = corpus.build()
    assert draft.is_increment and len(draft.removed) <= 2
    files = [
        path
        for recipe in corpus.pieces.catalog.recipes()
        for path in corpus.workshop.made[recipe].rglob("*.*")
    ]
    assert not [path for path in files if b"zorblax" in path.read_bytes() or b"QLF" in path.read_bytes()]


def test_a_replaced_document_leaves_neither_its_spelling_nor_its_list(tmp_path):
    corpus = Corpus(
        tmp_path, [["Police found Zorbex Corp, Blarvo and Quuxol in a van."], *in_batches(REPORTS)]
    )
    corpus.put(0, ["Police found ZORBEX Corp, Quuxol and cocaine in a van with Blarvo."])
    assert corpus.build().is_increment
    terms = corpus.get(TERMS)
    firm, first, second = terms.ids(corpus.get(WORDS), ["Zorbex Corp", "Blarvo", "Quuxol"])
    assert terms.entry(firm) == {"term": "ZORBEX Corp", "forms": [], "count": 1}
    assert corpus.get(PROFILES).conjuncts[[second]].indices.tolist().count(first) == 0


def test_a_term_counts_a_spelling_that_comes_later(tmp_path):
    corpus = Corpus(tmp_path, [["The e-mail was long. An e-mail came."], *in_batches(REPORTS)])
    corpus.put(100, ["The email was short."])
    assert corpus.build().is_increment
    assert [matches for term, (matches, _) in corpus.terms().items() if term in ("e-mail", "email")] == [3, 3]


def test_a_copy_counts_once_its_original_is_deleted(tmp_path):
    corpus = Corpus(tmp_path, [NOVEL, *in_batches(REPORTS), NOVEL])
    assert corpus.terms()["zorblaxine"][0] == 2 * len(corpus.terms()["zorblaxine"][1]) == 8
    corpus.remove(0)
    assert corpus.build().is_increment
    assert corpus.terms()["zorblaxine"][0] == len(corpus.terms()["zorblaxine"][1]) == 4


@pytest.mark.parametrize("seed", range(2))
def test_counts_add_up_after_any_changes(corpus, tmp_path, seed, monkeypatch):
    monkeypatch.setattr(planning, "MOST_CHANGE", 10)
    chance, unused = random.Random(seed), [*NOVEL, *[report["text"] for report in reports(200)][150:]]
    for step in range(6):
        position = chance.choice(list(corpus.texts))
        match chance.choice(["add", "add", "thin", "remove"]):
            case "add":
                corpus.put(100 + step, chance.sample(unused, 4))
            case "thin" if len(corpus.texts[position]) > 1:
                corpus.put(position, corpus.texts[position][1:])
            case _:
                corpus.remove(position)
        assert corpus.build().is_increment
    assert_alike(corpus, corpus.from_scratch(tmp_path / "whole"))
    assert set(rank(corpus, Query(DRUGS[:2], limit=4))) < {*DRUGS, "zorblaxine"}


def test_a_full_training_comes_when_asked_for_or_due(corpus):
    assert corpus.plan() is None and corpus.plan(full=True) is None
    assert not corpus.plan(settings={"dimensions": 16}).is_increment
    corpus.put(100, NOVEL)
    assert corpus.plan().is_increment and not corpus.plan(full=True).is_increment
    corpus.build()
    assert corpus.plan() is None and not corpus.plan(full=True).is_increment
    corpus.put(101, REPORTS[:35])
    assert not corpus.plan().is_increment


def test_small_uploads_share_a_segment_and_a_block(corpus):
    sizes = []
    for position in range(100, 103):
        corpus.put(position, [f"The gang sold zorblax{'a' * (position - 99)}."])
        corpus.build()
        sizes.append((len(corpus.pieces), len(corpus.pieces.catalog.pieces["dense profiles"])))
    assert len(set(sizes)) == 1


def test_a_corpus_past_the_limit_is_refused():
    with pytest.raises(LimitExceeded, match="Divide it"):
        planning.plan_training("en", [{"size": 10**9}] * 3, {}, None, SEGMENT)
