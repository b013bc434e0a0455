import gzip

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given, settings
from hypothesis import strategies as st

from termloom_services.arrays.strings import strings
from termloom_services.vectors.files import read_vectors, write_vectors
from termloom_services.vectors.store import Vectors
from termloom_shared.errors import InvalidInput, LimitExceeded

WORDS = st.text(st.characters(categories=["L", "N", "S"]), min_size=1, max_size=5)


def read(folder, content):
    (folder / "file").write_bytes(content)
    return read_vectors(folder / "file")


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.lists(WORDS, min_size=1, max_size=3).map(" ".join), min_size=1, unique=True), st.booleans()
)
def test_what_is_written_is_read_again_here_and_by_gensim(tmp_path_factory, keys, binary):
    path = tmp_path_factory.getbasetemp() / "vectors"
    matrix = np.random.default_rng(len(keys)).normal(size=(len(keys), 4)).astype(np.float32)
    write_vectors(Vectors(strings(keys), matrix, np.zeros(len(keys), np.int64)), path, binary)
    again = read_vectors(path)
    assert again.keys.to_pylist() == keys and np.allclose(again.matrix, matrix)
    assert len(KeyedVectors.load_word2vec_format(str(path), binary=binary)) == len(keys)


@pytest.mark.parametrize(
    "content",
    [
        b"cat 1 2 3\nnew york 4 5 6\n",
        b"\xef\xbb\xbf2 3\r\ncat 1 2 3 \r\n\r\nnew_york\t4\t5\t6\r\n",
        gzip.compress(b"3 3\ncat 1 2 3\ncat 0 0 0\nnew york 4e0 5.0 +6"),
    ],
)
def test_files_as_people_save_them(tmp_path, content):
    vectors = read(tmp_path, content)
    assert (vectors.keys.to_pylist(), vectors.matrix.tolist()) == (
        ["cat", "new york"],
        [[1, 2, 3], [4, 5, 6]],
    )


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"just words\n",
        b"\x80\x04\x95pickle",
        b"3 2\na 1 2\n",
        b"a 1 2\nb 1\n",
        b"a nan 2\n",
        b"2 3\na \0\0\0",
        gzip.compress(b"a 1 2\n")[:-9],
    ],
)
def test_bad_files_are_refused(tmp_path, content):
    with pytest.raises(InvalidInput, match="word2vec"):
        read(tmp_path, content)


def test_a_huge_header_is_refused_at_once(tmp_path):
    with pytest.raises(LimitExceeded):
        read(tmp_path, b"999999999999 300\n")
