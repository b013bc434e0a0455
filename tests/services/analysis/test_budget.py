import numpy as np
import pytest

from termloom_services.analysis.budget import ANNOTATED_WHOLE, choose_sentences, default_budget, share_budget
from tests.services.analysed import analyzer_for


def shard(seed, sentences=1000):
    """Ten tokens a sentence, with words as unevenly frequent as real ones."""
    words = np.random.default_rng(seed).zipf(1.3, (sentences, 10)) % 3000
    return analyzer_for("en", "plain").tokenize([" ".join(map(str, row)) for row in words])


def nothing(shards):
    return [np.zeros(len(tokens.sentences), bool) for tokens in shards]


@pytest.fixture(scope="module")
def shards():
    return [shard(seed) for seed in range(3)]


def test_the_budget_covers_a_small_corpus_and_grows_slower_than_a_large_one():
    assert [default_budget(size) for size in (0, 1000, ANNOTATED_WHOLE)] == [0, 1000, ANNOTATED_WHOLE]
    assert default_budget(16 * ANNOTATED_WHOLE) == 4 * ANNOTATED_WHOLE


def test_repeated_and_covered_sentences_are_never_chosen():
    shards = [analyzer_for("en", "plain").tokenize(texts) for texts in (["a b", "c", "a b"], ["c", "d", "d"])]
    covered = [np.array([False] * 3), np.array([True, False, False])]
    chosen = choose_sentences(shards, covered, 100)
    assert [mask.tolist() for mask in chosen] == [[True, False, False], [False, True, False]]
    assert not np.concatenate(choose_sentences(shards, nothing(shards), 0)).any()


def test_the_budget_is_kept_and_reaches_more_words_than_an_even_sample(shards):
    def words(masks):
        pairs = zip(shards, masks, strict=True)
        return {
            word
            for tokens, mask in pairs
            for line in tokens.sentences.filter(mask).to_pylist()
            for word in line.split()
        }

    chosen = choose_sentences(shards, nothing(shards), 6000)
    assert sum(mask.sum() for mask in chosen) == 600
    assert len(words(chosen)) > 1.1 * len(words([np.arange(1000) % 5 == 0] * 3))


def test_new_documents_get_their_share_and_old_shards_are_left_alone(shards):
    covered = choose_sentences(shards, nothing(shards), 6000)
    assert not np.concatenate(choose_sentences(shards, covered, 6000)).any()
    added = [shard(9, 50)]
    *old, new = choose_sentences(shards + added, covered + nothing(added), 6050)
    assert not np.concatenate(old).any()
    assert 9 <= new.sum() <= 11
    assert sum(mask.sum() for mask in choose_sentences(shards, covered, 9000)) == 300


def test_a_large_corpus_shares_its_budget_among_the_shards_that_need_it():
    sizes, done = np.full(40, 500_000), np.full(40, 100_000)
    first = share_budget(sizes, 0 * done, 4_000_000, is_new=False)
    assert np.concatenate([group for group, _ in first]).tolist() == list(range(40))
    assert len(first) == 3 and sum(budget for _, budget in first) == 4_000_000
    assert sum(budget for _, budget in share_budget(sizes, 0 * done, 9_000, is_new=False)) < 9_500
    done[-1] = 0
    for budget, share in ((4_000_000, 100_000), (20_000_000, 500_000)):
        [(group, given)] = share_budget(sizes, done, budget, is_new=False)
        assert (group.tolist(), given) == ([39], share)
    assert len(share_budget(sizes, done, 20_000_000, is_new=True)) == 3
