import io
import json
import tarfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from termloom_services.evaluation.references import read_reference
from termloom_services.evaluation.thesaurus import evaluate, plots_of
from termloom_services.results.edited_thesaurus import EditedThesaurus
from termloom_shared.errors import InvalidInput

WORDNET = (
    "  1 A licence line\n"
    "00000001 06 n 02 car 0 motor_car 0 001 @ 00000002 n 0000 | a gloss\n"
    "00000002 06 n 01 vehicle 0 001 ~ 00000001 n 0000 | a gloss\n"
)
TYPED = {"motor car": "synonym", "vehicle": "broader"}
WIKTIONARY = {
    "word": "car",
    "synonyms": [{"word": "motor car"}],
    "senses": [{"hypernyms": [{"word": "vehicle"}]}],
}


def read(folder, name, content):
    (folder / "file").write_bytes(content.encode() if isinstance(content, str) else content)
    return read_reference([(folder / "file", name)])


def packed(name, text):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz") as tar:
        member = tarfile.TarInfo(name)
        member.size = len(text)
        tar.addfile(member, io.BytesIO(text.encode()))
    return archive.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("openthesaurus.txt", "# A note\nCar;motor car (dated)\nx;y;z\n", {"motor car": "synonym"}),
        ("th.dat", b"ISO8859-1\ncar|1\n(noun)|motor car|vehicle (generic term)\n\xe4|1\n-|b\n", TYPED),
        ("data.noun", WORDNET, TYPED),
        ("wordnet.tar.gz", packed("dict/data.noun", WORDNET), TYPED),
        ("kaikki.jsonl", json.dumps(WIKTIONARY), TYPED),
        ("en-hypernyms.tsv", "car\tvehicle | machine\n", {"vehicle": "broader", "machine": "broader"}),
        ("pairs.csv", "Term;Headword;Type\nmotor car;car;\n\nvehicle;car;Hypernym\n".encode("utf-16"), TYPED),
        ("pairs.csv", "headword,term,relation\ncar,motor car,synonym\ncar,vehicle,broader\n", TYPED),
        ("pairs.csv", "Term;Synonyms;Broader\ncar;motor car;vehicle\n", TYPED),
        ("pairs.csv", 'Word,Synonym\ncar,"auto, motor car"\n', {"auto": "synonym", "motor car": "synonym"}),
        ("pairs.csv", '"car";"motor car"\n"bus";"coach"\n', {"motor car": "synonym"}),
        ("pairs.csv", "car,motor car\nbus,coach\n", {"motor car": "synonym"}),
    ],
)
def test_formats(tmp_path, name, content, expected):
    assert read(tmp_path, name, content)["car"] == expected


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(
        st.sampled_from(
            ["UTF-8\n", "car", "|2\n", "|", ";", "\t", "{", '{"word":', "}", "\n", WORDNET[19:45], "PK\3\4"]
        )
    )
)
def test_any_file_is_read_or_refused_clearly(tmp_path_factory, pieces):
    try:
        assert read(tmp_path_factory.getbasetemp(), "reference", "".join(pieces))
    except InvalidInput as error:
        assert error.detail


def test_figures(thesaurus):
    reference = {
        "colour": {"color": "synonym", "hue": "synonym"},
        "legal": {"illegal": "antonym"},
        "monday": {"color": "synonym"},
    }
    report = evaluate(thesaurus, reference)
    assert report["common"] == {"headwords": 2, "precision": 1, "recall": 0.5, "f1": 0.667, "p1": 0.5}
    assert report["all"]["recall"] == 0.333 and report["all"]["precision"] < 0.5
    assert sum(band["headwords"] for band in report["bands"]) == 2
    assert report["relevance"]["thesaurus"] == 3
    assert plots_of({**report, "sweep": []}, "svg")["frequency.svg"].count("precision") == 1


def test_a_thesaurus_agrees_with_its_own_export(thesaurus, tmp_path):
    lines = "\n".join(map(json.dumps, EditedThesaurus(thesaurus).entries()))
    assert evaluate(thesaurus, read(tmp_path, "own.jsonl", lines))["all"]["f1"] == 1


def test_a_reference_in_another_language_is_refused(thesaurus):
    with pytest.raises(InvalidInput, match="language"):
        evaluate(thesaurus, {"haus": {"gebäude": "synonym"}})
