import numpy as np
import pytest
from scipy.sparse import random_array

from termloom_services.vectors.encoder import Encoder
from termloom_services.vectors.neighbours import nearest
from termloom_services.vectors.settings import Word2Vec
from termloom_services.vectors.sparse import count_pairs, ppmi, svd
from termloom_services.vectors.sparse_neighbours import likely_nearest, pair_dots
from termloom_services.vectors.store import unit_rows
from termloom_services.vectors.word2vec import train, train_pairs
from tests.needs import need_encoder

# Each sentence draws its words from one of ten topics of ten words.
RANDOM = np.random.default_rng(0)
SENTENCES = 10 * RANDOM.integers(10, size=(3000, 1)) + RANDOM.integers(10, size=(3000, 6))
TOKENS, STARTS = SENTENCES.ravel(), np.arange(0, SENTENCES.size + 1, 6)


def in_topic(vectors):
    rows = unit_rows(vectors[:100])
    return (nearest(rows, rows, 9, skip=np.arange(100))[0] // 10 == np.arange(100)[:, None] // 10).mean()


@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
@pytest.mark.parametrize(("dimensions", "hierarchical"), [(20, False), (128, False), (20, True)])
def test_words_of_a_topic_come_together(architecture, dimensions, hierarchical):
    vectors = train(
        TOKENS, STARTS, 101, Word2Vec(architecture, dimensions, hierarchical=hierarchical, sample=0)
    )
    assert vectors.shape == (101, dimensions) and not vectors[100].any()
    assert in_topic(vectors) > 0.95


@pytest.mark.timeout(60)
def test_hierarchical_softmax_takes_ids_with_gaps():
    vectors = train(2 * TOKENS + 1, STARTS, 200, Word2Vec(dimensions=20, hierarchical=True, sample=0))
    assert not vectors[::2].any() and in_topic(vectors[1::2]) > 0.95


@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
def test_windows_end_with_their_sentence(architecture):
    alone = train(TOKENS, np.arange(len(TOKENS) + 1), 100, Word2Vec(architecture, 20, sample=0))
    assert in_topic(alone) < 0.2


@pytest.mark.parametrize("length", [2, 5, 32, 33, 63])
def test_cbow_reaches_the_words_after_the_last_whole_group(length):
    once, twice = (
        train(
            np.arange(length), np.array([0, length]), length, Word2Vec("cbow", 20, 1, sample=0, epochs=epochs)
        )
        for epochs in (1, 3)
    )
    assert (once != twice).any(axis=1).all()


def test_pairs():
    assert in_topic(train_pairs(TOKENS, TOKENS // 10, 100, Word2Vec(dimensions=20, sample=0))) > 0.95


def test_one_thread_repeats_its_result():
    runs = [train(TOKENS, STARTS, 100, Word2Vec(dimensions=20, threads=1, seed=seed)) for seed in (1, 1, 2)]
    assert (runs[0] == runs[1]).all() and (runs[0] != runs[2]).any()


def test_progress_can_stop_training():
    def cancel(done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(TOKENS, STARTS, 100, Word2Vec(dimensions=20, epochs=100_000), progress=cancel)


def test_ids_are_checked_and_skipped():
    with pytest.raises(ValueError, match="between"):
        train(TOKENS, STARTS, 99, Word2Vec())
    assert not train(np.full(5, -1), np.array([0, 5]), 3, Word2Vec()).any()


def test_nearest_is_exact_across_tiles():
    rows = unit_rows(RANDOM.normal(size=(2500, 8)))
    scores = rows @ rows.T
    np.fill_diagonal(scores, -9)
    index, score = nearest(rows, rows, 5, skip=np.arange(len(rows)))
    assert np.allclose(score, -np.sort(-scores)[:, :5], atol=1e-5)
    assert np.allclose(np.take_along_axis(scores, index, 1), score, atol=1e-5)
    assert nearest(rows[:1], rows[:2], 3)[0].tolist() == [[0, 1, -1]]


def test_sparse_neighbours_and_dots():
    matrix = random_array((200, 50), density=0.2, format="csr", rng=0)
    scores, rows = (matrix @ matrix.T).toarray(), np.arange(200)
    others = RANDOM.integers(200, size=200)
    assert np.allclose(pair_dots(matrix, rows, others), scores[rows, others], atol=1e-5)
    np.fill_diagonal(scores, 0)
    assert (likely_nearest(matrix, rows, rows, 1)[:, 0] == scores.argmax(axis=1)).all()


def test_ppmi():
    counts = count_pairs(np.array([0, 0, 0, 1, -1]), np.array([0, 0, 1, 1, 0]), (2, 2))
    assert np.allclose(ppmi(counts, smoothing=1).toarray(), np.log([[4 / 3, 1], [1, 2]]))


def test_svd_keeps_dot_products_of_a_low_rank():
    matrix = random_array((60, 8), density=0.5, format="csr", rng=0)
    reduced = svd(matrix, 12, power=1)
    assert np.allclose(reduced @ reduced.T, (matrix @ matrix.T).toarray(), atol=1e-2)


@pytest.mark.extras
def test_the_encoder_agrees_with_the_published_onnx_model():
    need_encoder()
    from huggingface_hub import hf_hub_download
    from onnxruntime import InferenceSession

    ids = np.array([[101, 2540, 2886, 102]])  # "heart attack"
    published = InferenceSession(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))
    states = published.run(
        None, {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
    )[0]
    ours = Encoder.for_language("en").encode(["a longer text than that", "heart attack"])[1]
    assert np.allclose(ours, unit_rows(states.mean(axis=1))[0], atol=1e-4)
