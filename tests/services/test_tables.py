import json
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pytest
from scipy.sparse import csr_array

from termloom_services.arrays import tables
from termloom_services.parts import TEXT, Part
from termloom_shared.errors import Conflict


@dataclass(frozen=True)
class Inner:
    numbers: np.ndarray


@dataclass(frozen=True)
class Outer:
    inner: Inner
    words: pa.Array
    table: pa.Table
    matrix: csr_array
    label: str


@pytest.mark.parametrize("size", [0, 3])
def test_every_kind_of_field_comes_back(tmp_path, size):
    words = pa.array(["é"] * size, pa.large_string())
    tables.save(
        Outer(Inner(np.arange(size)), words, pa.table({"w": words}), csr_array(np.eye(size, 4)), "x"),
        tmp_path,
    )
    loaded = tables.load(Outer, tmp_path)
    assert loaded.inner.numbers.tolist() == list(range(size))
    assert loaded.words == words
    assert loaded.table["w"].to_pylist() == words.to_pylist()
    assert np.array_equal(loaded.matrix.toarray(), np.eye(size, 4))
    assert loaded.label == "x"


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / tables.MANIFEST).write_text(json.dumps({"format": 999, "fields": {}}))
    with pytest.raises(Conflict, match="Upgrade"):
        tables.load(Inner, tmp_path)


def test_a_recipe_follows_text_settings_and_version_and_survives_json():
    def part(**changes):
        inner = Part("inner", TEXT.kind, "m:f", (TEXT,), **changes)
        return Part("outer", TEXT.kind, "m:g", (inner,))

    recipes = [
        part().recipe("a"),
        part().recipe("b"),
        part(settings={"n": 1}).recipe("a"),
        part(version=2).recipe("a"),
    ]
    assert len(set(recipes)) == 4
    assert Part.from_json(json.loads(json.dumps(part().as_json()))).recipe("a") == recipes[0]
