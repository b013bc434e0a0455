"""A thesaurus follows a model's increments without learning anew."""

import numpy as np
import pytest

from termloom_services.arrays import tables
from termloom_services.building import pipeline
from termloom_services.corpus.matching import count_matches
from termloom_services.corpus.words import WORDS
from termloom_services.pieces import Pieces
from termloom_services.results.edited_thesaurus import EditedThesaurus
from termloom_services.results.synonym_ranking import taught
from termloom_services.thesaurus.building import build_thesaurus
from termloom_services.thesaurus.following.updating import can_follow, follow
from termloom_services.thesaurus.options import Options
from termloom_shared.plain import no_progress
from tests.leftovers import files_holding
from tests.services.building.test_pipeline import Corpus, in_batches
from tests.thesaurus_sample import documents

TEXTS = list(documents(120))
OPTIONS = {
    "default": Options(),
    "alt": Options.of({"method": "alt", "min_count": 2, "dimensions": 24, "epochs": 30, "sample": 0.01}),
}
SECRET = [
    "A quuxer is a small tool that cuts wire. The quuxer broke. Quick lateral flow (QLF) found the quuxers. "
    "The QLF was slow. A wrench is a metal tool that turns blorbs. The garages burned."
    " They built garages such as palettes. We saw palettes and other garages."
]
NOVEL = [
    "She parked the zorbcar in the garage. The mechanic repaired the zorbcar with a wrench.",
    "A stolen zorbcar crashed on the highway. He drove his zorbcar across the bridge.",
    "A zorbcar is a small car that runs on steam. Its zorb drive unit (ZDU) failed. The ZDU was new.",
    "The hermit met the doctor.",
]


class Growing(Corpus):
    """It builds no part once it has a thesaurus."""

    def __init__(self, folder, options):
        super().__init__(folder, [[*SECRET, "A hermit sang.", *TEXTS[:4]], *in_batches(TEXTS[4:], 8)])
        self.options, self._parts = options, {}
        self.first = build_thesaurus(self, options)
        self._parts = None

    def require(self, *parts):
        pass

    def get(self, part):
        if part.view:
            return super().get(part)
        if part.recipe("") not in self._parts:
            self._parts[part.recipe("")] = part.build(self, no_progress)
        return self._parts[part.recipe("")]

    def followed(self, old):
        assert self.build().is_increment and can_follow(self, old)
        return follow(self, old, self.options)


@pytest.fixture(scope="module", params=OPTIONS)
def states(request, tmp_path_factory):
    """The thesaurus at first, after an addition and after a deletion."""
    corpus = Growing(tmp_path_factory.mktemp("pieces"), OPTIONS[request.param])
    corpus.put(100, NOVEL)
    added = corpus.followed(corpus.first)
    corpus.put(0, corpus.texts[0][1:])
    return corpus, added, corpus.followed(added)


def entry(thesaurus, word):
    return next(thesaurus.entries(thesaurus.words.find([word])[1][:1]))


def related(thesaurus, word):
    return [one["term"] for one in entry(thesaurus, word)["related"]]


def test_what_was_learnt_stays_and_counts_follow(states):
    corpus, added, last = states
    for word in ("physician", "automobile"):
        assert entry(corpus.first, word)["related"] == entry(last, word)["related"] != []
        rows = [one.words.find([word])[1][0] for one in (corpus.first, last)]
        assert np.array_equal(corpus.first.vectors[rows[0]], last.vectors[rows[1]])
    assert entry(added, "highway")["count"] == entry(corpus.first, "highway")["count"] + 1
    assert (np.diff(last.words.count) <= 0).all() and (np.diff(last.suggestions.row) >= 0).all()
    assert last.summary()["updates"] == 2
    if corpus.options.method == "default":
        assert (
            last.words.matches.tolist()
            == count_matches(corpus.get(WORDS), last.words.term.to_pylist()).tolist()
        )


def test_new_words_get_suggestions(states):
    corpus, _, last = states
    assert entry(last, "zorbcar")["count"] == 5
    # On so little text, alt's neighbours are the words of a topic.
    expected = {"car", "automobile"} if corpus.options.method == "default" else {"stolen", "crashed"}
    assert expected & set(related(last, "zorbcar"))
    assert not corpus.first.listed[corpus.first.words.find(["hermit"])[1]].any()
    assert last.listed[last.words.find(["hermit"])[1]].tolist() == [True]
    if corpus.options.method == "default":
        assert entry(last, "zorbcar")["definition"]["document"] == "100-2"
        assert entry(last, "ZDU")["related"][0]["term"] == "zorb drive unit"
        assert "ZDU" in related(last, "zorb drive unit")


def test_judgements_still_teach(states):
    corpus, _, last = states
    pair = [last.words.find([word])[1][:1] for word in ("doctor", "physician")]
    assert EditedThesaurus(last).lookup("doctor")
    if corpus.options.method == "default":
        scores = [entry(one, "doctor")["related"][0]["score"] for one in (last, taught(last, *pair, [False]))]
        assert scores[1] < scores[0]


def test_deleted_text_is_gone(states, tmp_path):
    corpus, added, last = states
    tables.save(added, tmp_path / "before")
    tables.save(last, tmp_path / "after")
    default = ["QLF", "lateral flow", "cuts wire", "blorb", "garages"] * (corpus.options.method == "default")
    for marker in ("quuxer", *default):
        assert files_holding(tmp_path / "before", marker), marker
        assert not files_holding(tmp_path / "after", marker), marker


def test_what_only_a_deleted_document_stated_is_gone(states):
    corpus, added, last = states
    if corpus.options.method == "default":
        broader = [
            [one["term"] for one in entry(tables, "palette")["related"] if one["type"] == "broader"]
            for tables in (added, last)
        ]
        assert broader == [["garage"], []]


def test_a_full_training_is_not_followed_even_after_an_increment(states):
    corpus, _, last = states
    corpus.pieces = Pieces(pipeline.build(corpus.workshop, corpus.plan(full=True)), corpus.workshop)
    assert not can_follow(corpus, last)
    corpus.put(101, ["The doctor sang."])
    assert corpus.build().is_increment and not can_follow(corpus, last)
