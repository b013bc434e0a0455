import pytest

from termloom_services.corpus.concepts.linking.building import link_names
from termloom_services.corpus.concepts.links import Doubt
from termloom_services.corpus.terms.indexing import index_terms
from termloom_services.corpus.word_indexing import index_words
from tests.services.analysed import analysed


def links_in(texts, language="en", analyzer="plain"):
    text = analysed(texts, language, analyzer)
    words = index_words(text)
    return {(one.other, one.full): one for one in link_names(text, words, index_terms(text, words)).rows()}


@pytest.mark.parametrize("texts", [[], [""], ["."], ["a"], ["(AB)"], ["Nothing is defined here."]])
@pytest.mark.parametrize("language", ["en", "de", "zh", "xx"])
def test_a_tiny_corpus_has_no_links(texts, language):
    assert links_in(texts, language) == {}
    assert Doubt.NONE.detail
