import ast
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np
import pytest

import termloom_services
import termloom_worker
from termloom_services.relations.ice.lemma_vectors import LEMMA_VECTORS
from tests.needs import need_encoder
from tests.versions import record
from tests.versions.outputs import OUTPUTS, PARTS, Sample


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    return Sample(tmp_path_factory.mktemp("parts"))


@pytest.mark.parametrize(
    "output",
    [pytest.param(one, id=one.name, marks=[pytest.mark.extras] * one.needs_encoder) for one in OUTPUTS],
)
def test_an_output_changes_only_with_its_version(sample, output):
    if output.needs_encoder:
        need_encoder()
    taken, recorded = sample.take(output), record.read()
    if objection := record.objection(output, taken, recorded):
        pytest.fail(objection)
    is_recorded = taken["recipe"] in recorded
    assert is_recorded, "Its version or its inputs are new. Run `make fingerprints`."


def test_every_part_in_the_source_is_among_the_outputs():
    declared = list(parts_in_source())
    assert LEMMA_VECTORS.name in dict(declared)
    forgotten = [
        f"{name} ({builder})"
        for name, builder in declared
        if not any(fnmatchcase(part.name, name) and fnmatchcase(part.builder, builder) for part in PARTS)
    ]
    assert not forgotten, "Add them to PARTS in outputs.py."


def parts_in_source():
    """The name and builder of each `Part(...)` that has one, with * for what is computed."""

    def glob(node):
        if isinstance(node, ast.JoinedStr):
            return "".join(map(glob, node.values))
        return node.value if isinstance(node, ast.Constant) else "*"

    for package in (termloom_services, termloom_worker):
        for path in Path(package.__file__).parent.rglob("*.py"):
            for call in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(call, ast.Call) and ast.unparse(call.func).partition("[")[0] == "Part":
                    given = dict(zip(("name", "kind", "builder"), call.args, strict=False))
                    given |= {keyword.arg: keyword.value for keyword in call.keywords}
                    if "builder" in given:
                        yield glob(given["name"]), glob(given["builder"])


def test_a_change_is_recorded_only_under_a_new_version(sample, tmp_path):
    [output] = (one for one in OUTPUTS if one.name == LEMMA_VECTORS.name)

    def scaled(factor):
        def make(model):
            vectors = output.make(model)
            return replace(vectors, matrix=vectors.matrix * np.float32(factor))

        return replace(output, make=make)

    (path := tmp_path / "recorded.jsonl").touch()
    record.rewrite(sample, [output], path)
    first = path.read_text()
    record.rewrite(sample, [scaled(1.0001)], path)
    with pytest.raises(SystemExit, match=r"changed in \.matrix.*Raise the `version`"):
        record.rewrite(sample, [scaled(1.01)], path)
    assert path.read_text() == first

    raised = replace(LEMMA_VECTORS, version=LEMMA_VECTORS.version + 1)
    record.rewrite(sample, [replace(scaled(1.01), recipe=raised.recipe)], path)
    assert path.read_text() != first
