"""What the text says that a term is a kind of."""

import random

import numpy as np
import pytest

from bench.folder_model import FolderModel
from termloom_services.corpus.concepts.hypernyms import HYPERNYMS
from termloom_services.corpus.terms.index import TERMS
from tests.services.analysed import analysed


@pytest.fixture
def chances(tmp_path):
    def chances(texts, language="en", analyzer="spacy"):
        model = FolderModel(tmp_path, analysed(texts, language, analyzer))
        found, names = model.get(HYPERNYMS), model.get(TERMS).term.to_pylist()
        assert np.lexsort((-found.chance, found.narrower)).tolist() == list(range(len(found.chance)))
        assert ((found.chance > 0) & (found.chance < 1) & (found.narrower != found.broader)).all()
        rows = zip(found.narrower, found.broader, found.chance, strict=True)
        return {(names[low].lower(), names[high].lower()): chance for low, high, chance in rows}

    return chances


@pytest.mark.parametrize(
    ("language", "analyzer", "sentence", "members", "kinds"),
    [
        (
            "en",
            "spacy",
            "They mine heavy metals such as copper, zinc and tin.",
            "copper zinc tin",
            ["metals", "heavy metals"],
        ),
        (
            "en",
            "plain",
            "They look for the metals such as copper, zinc and tin.",
            "copper zinc tin",
            ["metals"],
        ),
        ("en", "spacy", "They mine copper, zinc and other metals.", "copper zinc", ["metals"]),
        ("en", "spacy", "We sell three metals (copper, zinc and tin).", "copper zinc tin", ["metals"]),
        ("en", "spacy", "We treat diseases of the heart, such as angina.", "angina", ["diseases"]),
        ("en", "spacy", "An oak is a kind of tree that bears acorns.", "oak", ["tree"]),
        ("en", "spacy", "Paris is one of the cities on the Seine.", "paris", ["cities"]),
        ("en", "spacy", "They met Tagore, a poet from Bengal.", "tagore", ["poet"]),
        ("en", "spacy", "They read the poet Homer at school.", "homer", ["poet"]),
        (
            "en",
            "spacy",
            "You can raise the work_mem parameter. It is the value of work_mem.",
            "work_mem",
            ["parameter"],
        ),
        ("de", "spacy", "Sie fördern Metalle wie etwa Kupfer und Zink.", "kupfer zink", ["metalle"]),
        (
            "fr",
            "plain",
            "Les métaux, tels que le cuivre et le zinc.",
            "cuivre zinc",
            ["métaux"],
        ),
        ("es", "plain", "El cobre, el zinc y otros metales.", "cobre zinc", ["metales"]),
        ("zh", "plain", "苹果、香蕉等水果。", "苹果 香蕉", ["水果"]),
    ],
)
def test_a_pattern_gives_its_pairs_and_no_others(chances, language, analyzer, sentence, members, kinds):
    found = {pair for pair, chance in chances([sentence], language, analyzer).items() if chance >= 0.15}
    assert found == {(member, kind) for member in members.split() for kind in kinds}


@pytest.mark.parametrize(
    "sentence",
    [
        "A whale is not a fish.",
        "In Rome, a crowd gathered.",
        "They met the king of Spain.",
        "We need things such as rope and nails.",
        "They visited the city center.",
    ],
)
def test_a_lookalike_gives_nothing(chances, sentence):
    assert max(chances([sentence]).values(), default=0) < 0.15


def test_a_second_pattern_raises_the_chance_and_the_opposite_claim_lowers_it(chances):
    stated = "They mine metals such as copper."
    once, twice, denied = (
        chances([stated, other])["copper", "metals"]
        for other in (
            "It rains.",
            "They sell copper and other metals.",
            "They sell metals and other coppers.",
        )
    )
    assert denied < once < twice


def test_a_term_takes_the_class_of_those_that_it_is_listed_with(chances):
    found = chances(
        [
            "They mine metals such as copper, zinc and iron.",
            "They sell copper, zinc, iron and other metals.",
            "The ship carried copper, nickel, zinc and iron.",
            "The cart carried copper and hay.",
        ]
    )
    assert 0.15 < found["nickel", "metals"] < found["zinc", "metals"]
    assert ("hay", "metals") not in found


@pytest.mark.parametrize("language", ["en", "zh", "cy"])
def test_any_jumble_of_cues_is_read(chances, language):
    assert chances([], language, "plain") == chances(["tin, zinc,"], language, "plain") == {}
    pieces = ["is called", "such as", "and other", "one of", "kind of", "\n"]
    pieces += [*'(),:—."', "a", "the", "is", "metals", "tin", "Rome", "x_y", "'s", "等", "是指"]
    rng = random.Random(0)
    for _ in range(25):
        chances(
            [" ".join(rng.choices(pieces, k=rng.randint(1, 12))) for _ in range(rng.randint(1, 3))],
            language,
            "plain",
        )
