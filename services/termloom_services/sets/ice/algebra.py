"""The few operations that must work alike on dense and on sparse vectors."""

import numpy as np
from scipy.sparse import csr_array, vstack

from termloom_services.annotation import Text
from termloom_services.arrays.ranges import spread
from termloom_services.corpus.matching import Matches
from termloom_services.sets.ice.spaces import Matrix
from termloom_services.vectors.sparse import count_pairs
from termloom_services.vectors.store import row_products


def bags_of(text: Text, word: np.ndarray, spans: Matches, shape: tuple[int, int]) -> csr_array:
    """Ones for the words of each span's phrase. `word` is a form's word."""
    owner, token = spread(spans.start, spans.end)
    return count_pairs(spans.phrase[owner], word[text.tokens.form[token]], shape).sign()


def row_lengths(matrix: Matrix) -> np.ndarray:
    return np.sqrt(row_products(matrix, matrix))


def scaled(matrix: Matrix, factors: np.ndarray) -> Matrix:
    product = matrix * factors.astype(np.float32)[:, None]
    return product if isinstance(product, np.ndarray) else product.tocsr()


def stacked(matrices: list[Matrix]) -> Matrix:
    return np.vstack(matrices) if isinstance(matrices[0], np.ndarray) else vstack(matrices, "csr")


def all_products(left: Matrix, right: Matrix) -> np.ndarray:
    products = left @ right.T
    return products if isinstance(products, np.ndarray) else products.toarray()
