"""Broader and narrower terms in a thesaurus."""

import numpy as np
from scipy.sparse import csr_array

from termloom_services.corpus.concepts.hypernyms import HYPERNYMS
from termloom_services.corpus.terms.index import TERMS
from termloom_services.results.thesaurus import Link
from termloom_services.thesaurus.default.parts import LEXICON
from termloom_services.thesaurus.default.taxonomy import stated_broader, taxonomy_links

WORDS = ["dog", "animal", "poodle", "hot dog", "guide dog", "sled dog", "pet", "thing"]


def links(stated, heads=(), limit=10, unlisted=()):
    def matrix(cells):
        dense = np.zeros((len(WORDS),) * 2, np.float32)
        for (low, high), value in cells.items():
            dense[WORDS.index(low), WORDS.index(high)] = value
        return csr_array(dense)

    topics = np.array([[word != "hot dog", word == "hot dog"] for word in WORDS], np.float32)
    listed = ~np.isin(WORDS, unlisted)
    found = taxonomy_links(matrix(stated), matrix(dict.fromkeys(heads, 1)), topics, listed, limit)
    assert not found.sure.any()
    return {
        (WORDS[row], Link(link).type, WORDS[target])
        for row, link, target in zip(found.row, found.link, found.target, strict=True)
    }


def test_a_link_goes_one_way_and_has_its_inverse():
    stated = {("dog", "animal"): 0.9, ("animal", "dog"): 0.7, ("dog", "thing"): 0.3, ("dog", "pet"): 0.9}
    assert links(stated, unlisted=["pet"]) == {("dog", "broader", "animal"), ("animal", "narrower", "dog")}


def test_a_head_is_broader_only_in_like_contexts_and_crowds_nothing_out():
    found = links({("poodle", "dog"): 0.7}, [(word, "dog") for word in WORDS[3:6]], limit=1)
    assert found == {
        ("poodle", "broader", "dog"),
        ("guide dog", "broader", "dog"),
        ("sled dog", "broader", "dog"),
        ("dog", "narrower", "poodle"),
    }


def test_no_statement_gives_no_link():
    assert links({}) == set()


def test_terms_become_the_lexicons_nouns(model):
    lexicon = model.get(LEXICON)
    stated, names = (
        stated_broader(lexicon, model.get(TERMS), model.get(HYPERNYMS)),
        lexicon.words.term.to_pylist(),
    )
    assert stated[names.index("apples"), names.index("fruit")] > 0.65
    assert stated[names.index("fruit"), names.index("apples")] == 0
