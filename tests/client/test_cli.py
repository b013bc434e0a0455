import json
import subprocess
import sys

import pytest

from termloom.cli.output import printable, write_download
from tests.client.reference import PAGE, reference


def test_the_reference_is_current():
    assert PAGE.read_text("utf-8") == reference(), "Run `make docs`."


def test_help_imports_nothing_heavy():
    shown = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "termloom", "--help"], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in shown.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"numpy", "pyarrow", "sqlalchemy", "spacy", "termloom_deploy"}


def test_results_go_to_stdout_and_a_failure_is_one_line(cli, reports):
    listed = cli("corpora", "list", "--json")
    assert reports.name in [corpus["name"] for corpus in json.loads(listed.stdout)]
    failed = cli("expand", "no-such-thing", "--seed", "a")
    assert (failed.returncode, failed.stdout, failed.stderr.count("\n")) == (1, "", 1)
    assert "no-such-thing" in failed.stderr


def test_text_cannot_steer_the_terminal():
    assert printable("a\x1b[2J\tb\x9b\n") == "a [2J b "


def test_a_broken_download_leaves_the_old_file(tmp_path):
    def chunks():
        yield b"half"
        raise ConnectionError

    target = tmp_path / "synonyms.txt"
    target.write_text("whole")
    with pytest.raises(ConnectionError):
        write_download(chunks(), target)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["whole"]
