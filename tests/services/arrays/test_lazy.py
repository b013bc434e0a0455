"""Arrays in parts read as numpy and scipy read their concatenation."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pytest
from scipy.sparse import random_array, vstack

from termloom_services.arrays.lazy import between, splice, splice_offsets
from termloom_services.arrays.postings import Directory, MergedOrder, Postings
from termloom_services.arrays.ranges import offsets_of, within
from termloom_services.arrays.stacked import stacked, stacked_dense
from termloom_services.arrays.strings import strings, take_chunked
from termloom_services.arrays.tallies import Partition, Tally, totals


@pytest.fixture(params=range(8))
def random(request):
    return np.random.default_rng(request.param)


def sizes(random):
    return [5, *random.choice([0, 1, 7, 300], 5), 3]


def test_spliced_arrays_are_indexed_as_their_concatenation(random):
    parts = [random.integers(0, 99, size, np.int32) for size in sizes(random)]
    shifts = random.integers(0, 1000, len(parts))
    lazy, whole = (
        splice(parts, shifts),
        np.concatenate([part + shift for part, shift in zip(parts, shifts, strict=True)]),
    )
    rows = random.integers(-len(whole), len(whole), 5000)
    for index in (
        rows,
        np.sort(rows % len(whole)),
        rows.reshape(2, -1),
        rows[:0],
        6,
        -1,
        slice(2, None, 3),
        whole > 50,
    ):
        assert np.array_equal(lazy[index], whole[index])
    for mode in ("clip", "wrap"):
        assert np.array_equal(lazy.take(3 * rows, mode=mode), whole.take(3 * rows, mode=mode))
    for length in (1, 6):
        start = random.integers(0, len(whole) - length, 20)
        assert np.array_equal(between(lazy, start, start + length), whole[within(start, start + length)])
    assert np.array_equal(lazy + 1, whole + 1) and lazy.sum() == whole.sum()
    for outside in (len(whole), -len(whole) - 1):
        with pytest.raises(IndexError):
            lazy[np.array([outside])]


def test_spliced_offsets_are_searched_as_one(random):
    lengths = [random.integers(0, 3, size) for size in sizes(random)]
    lazy, whole = splice_offsets(list(map(offsets_of, lengths))), offsets_of(np.concatenate(lengths))
    values = random.integers(-1, whole[-1] + 2, 200)
    assert np.array_equal(lazy, whole)
    for side in ("left", "right"):
        assert np.array_equal(np.searchsorted(lazy, values, side), np.searchsorted(whole, values, side))


def test_rows_of_stacked_matrices_and_chunked_columns(random):
    blocks = [random_array((size, 9), density=0.3, format="csr", rng=random) for size in sizes(random)]
    whole = vstack(blocks).toarray()
    order, rows = random.permutation(len(whole)), random.integers(0, len(whole), 50)
    assert np.array_equal(stacked(blocks, order)[rows].toarray(), whole[order][rows])
    dense = stacked_dense([block.toarray() for block in blocks], order)
    assert np.array_equal(dense[rows, 2:5], whole[order][rows, 2:5])
    assert np.array_equal(dense[3], whole[order[3]])
    column = pa.chunked_array([strings(map(str, block.toarray()[:, 0])) for block in blocks])
    assert take_chunked(column, rows).to_pylist() == column.take(rows).to_pylist()
    assert take_chunked(pa.table({"a": column}), rows).equals(pa.table({"a": column}).take(rows))


@dataclass(frozen=True)
class Valued(Postings):
    value: np.ndarray


def test_postings_merge_by_key_and_then_by_index(random):
    keys = [np.sort(random.integers(0, 12, size)) for size in sizes(random)]
    values = [random.random(len(some)) for some in keys]
    directory = Directory(
        [Valued(*Postings.bounds(some), own) for some, own in zip(keys, values, strict=True)]
    )
    keys, values, asked = np.concatenate(keys), np.concatenate(values), random.permutation(15)[:10]
    expected = [values[keys == key] for key in asked]
    offsets, whole = offsets_of(np.array(list(map(len, expected)))), np.concatenate(expected)
    merged, rows = MergedOrder(directory, offsets, asked).column("value"), random.integers(0, len(whole), 40)
    assert np.array_equal(merged, whole) and np.array_equal(merged[rows], whole[rows])
    assert np.array_equal(
        between(merged, offsets[:-1][::-1], offsets[1:][::-1]), np.concatenate(expected[::-1])
    )


def test_tallies_add_up_in_any_order_and_partition(random):
    hashes = random.integers(0, 2**64, 30, np.uint64)
    seen = [random.choice(hashes, size) for size in sizes(random)]
    tallies = [Tally.of(keys, name=strings(map(str, keys))) for keys in seen]
    keys, counts = np.unique(np.concatenate(seen[1:]), return_counts=True)
    terms = [*tallies[::-1], -tallies[0]]
    total = Tally.joined([Tally.sum(terms, Partition(number, 3)) for number in range(3)]).without_zeros()
    assert np.array_equal(total.keys, keys) and np.array_equal(total.counts[:, 0], counts)
    assert total.label("name").to_pylist() == list(map(str, keys))
    assert np.array_equal(totals(terms, keys)[:, 0], counts)
