import numpy as np
import pytest

from termloom_services.vectors.ngrams import ngram_vectors
from termloom_services.vectors.sparse_neighbours import ranked_nearest


def test_the_closest_spelling_comes_first_with_its_cosine():
    vectors = ngram_vectors(["Anaemia", "ischemia", "anemia", "anaemia", "肝炎"])
    found, cosine = ranked_nearest(vectors, np.array([0, 4]), np.array([1, 2, 3]), 3)
    assert found.tolist() == [[3, 2, 1], [-1, -1, -1]]
    assert cosine[0] == pytest.approx((vectors @ vectors.T).toarray()[0, [3, 2, 1]])
    assert cosine[0, 0] == pytest.approx(1) and not cosine[1].any()


def test_a_rare_word_counts_for_more_than_a_common_one():
    vectors = ngram_vectors(["acute gout", "mild gout", "acute pain", *(f"acute {n}" for n in range(30))])
    cosine = (vectors @ vectors.T).toarray()[0]
    assert cosine[1] > cosine[2]


@pytest.mark.parametrize("names", [[], [""], ["a", "\ud800"]])
def test_odd_names_get_their_rows(names):
    assert ngram_vectors(names, (2, 3, 4)).shape[0] == len(names)
