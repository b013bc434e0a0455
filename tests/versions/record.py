"""`make fingerprints`: rewrites the record, unless an output has changed under its old recipe."""

import json
import sys
import tempfile
from pathlib import Path

from tests.versions.fingerprints import differences
from tests.versions.outputs import OUTPUTS, Sample

RECORD = Path(__file__).with_name("recorded.jsonl")


def read(path=RECORD):
    """The fields' fingerprints by recipe."""
    return {line["recipe"]: line["fields"] for line in map(json.loads, path.read_text("utf-8").splitlines())}


def objection(output, taken, recorded):
    earlier = recorded.get(taken["recipe"], taken["fields"])
    if changed := differences(earlier, taken["fields"], output.tolerance):
        return (
            f"The output {output.name} has changed in {', '.join(changed)}, under the same recipe. "
            f"Raise {output.version}, then run `make fingerprints`."
        )
    return None


def rewrite(sample, outputs=OUTPUTS, path=RECORD):
    recorded, taken = read(path), [(output, sample.take(output)) for output in outputs]
    if objections := list(filter(None, (objection(*one, recorded) for one in taken))):
        sys.exit("\n".join(objections))
    # What is recorded stays to the digit, so that another processor's rounding makes no diff.
    lines = (
        {"name": output.name, **one, "fields": recorded.get(one["recipe"], one["fields"])}
        for output, one in taken
    )
    path.write_text("".join(f"{json.dumps(line)}\n" for line in lines), "utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        rewrite(Sample(folder))
