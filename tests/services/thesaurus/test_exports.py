"""Each format is read by a real consumer, with terms that hold every character that is special to one."""

import csv
import io
import json
import os
import shutil
import subprocess
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from rdflib import SKOS, Graph, Literal

from termloom_services.arrays.strings import strings
from termloom_services.export.alt_scheme import entry_concepts
from termloom_services.export.skos import SchemeHeader, skos_export
from termloom_services.export.synonyms import RULE_FORMATS, rules_export
from termloom_services.export.thesaurus import ThesaurusExport
from termloom_services.results.edited_thesaurus import EditedThesaurus
from termloom_services.results.pair_edits import Edit
from termloom_services.thesaurus.building import thesaurus_of_vectors
from termloom_services.thesaurus.options import Options
from termloom_services.vectors.store import Vectors
from tests.needs import need, need_bench_data

HERE = Path(__file__).parent
AWKWARD = ["1,2-diol", "a => b", "#tag", "back\\slash", 'say "<hi>" & go', "Übermaß", "x|y", "=sum"]
EDITS = [
    *(Edit("car", term, True) for term in AWKWARD),
    Edit("car", "+++", True),
    Edit("car", "vehicle", True, "broader"),
    Edit("vehicle", "machine", True, "broader"),
    Edit("machine", "car", True, "related"),
]
METADATA = SchemeHeader('Cars & "more"\nx, y', "urn:test:", "CC0 <1.0>", ["Reports of 2020"])


def exported(thesaurus, format, min_score=None, edits=EDITS, imprint=METADATA):
    source = ThesaurusExport(EditedThesaurus(thesaurus, edits), min_score)
    if format == "skos":
        export = skos_export(source.scheme().concepts(), thesaurus.language, imprint)
    elif format in RULE_FORMATS:
        export = rules_export(source.rules(), format, imprint.title)
    else:
        export = source.file(format, imprint)
    return b"".join(export.chunks), export.left_out


def run(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return [line.split("\t") for line in done.stdout.splitlines()]


@pytest.mark.extras
def test_lucene_reads_the_rules(thesaurus, tmp_path):
    jars = [
        jar
        for kind in ("core", "analyzers-common")
        for jar in Path("/usr/share/java").glob(f"lucene-{kind}-8*")
    ]
    need(jars and shutil.which("java"), "Java and Debian's liblucene8-java")
    (tmp_path / "rules").write_bytes(
        exported(thesaurus, "solr", 0, [*EDITS, Edit("doctor", "physician", False)])[0]
    )
    (tmp_path / "queries").write_text("\n".join(["car", "MRI", "doctor", *AWKWARD]), "utf-8")
    java = "java", "-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8", "-cp", os.pathsep.join(map(str, jars))
    car, scan, doctor, *awkward = run(
        *java, HERE / "ReadSynonyms.java", tmp_path / "rules", tmp_path / "queries"
    )
    assert {"car", "automobile", *AWKWARD} <= set(car) and "vehicle" not in car
    assert {"MRI", "magnetic resonance imaging"} <= set(scan)
    assert "doctor" in doctor and "physician" not in doctor
    assert [set(found) for found in awkward] == [{"car", term} for term in AWKWARD]


def test_only_sure_pairs_are_rules_by_default(thesaurus):
    (few, left_out), (many, still_left_out) = (exported(thesaurus, "solr", score, []) for score in (None, 0))
    rules = [line for line in few.decode().splitlines() if not line.startswith("#")]
    assert rules == ["color, colour", "magnetic resonance imaging, MRI"]
    assert b"car => car, automobile" in many and left_out > still_left_out
    body = json.loads(exported(thesaurus, "elasticsearch", edits=[])[0])
    assert [rule["synonyms"] for rule in body["synonyms_set"]] == rules


@pytest.mark.extras
def test_libmythes_looks_words_up(thesaurus, tmp_path):
    need(Path("/usr/include/mythes.hxx").exists() and shutil.which("g++"), "g++ and Debian's libmythes-dev")
    run("g++", HERE / "read_mythes.cpp", "-lmythes-1.2", "-o", tmp_path / "read")
    archive, left_out = exported(thesaurus, "mythes")
    zipfile.ZipFile(io.BytesIO(archive)).extractall(tmp_path)
    headwords = {entry["headword"].lower() for entry in EditedThesaurus(thesaurus, EDITS).entries()} - {"x|y"}
    found = run(tmp_path / "read", tmp_path / "th_en.idx", tmp_path / "th_en.dat", *headwords)
    assert {line[0] for line in found} == headwords and left_out == 2
    assert {"automobile", "Übermaß", "vehicle (generic term)"} <= {
        t for line in found if line[0] == "car" for t in line
    }


def test_tei_carries_entries_and_credits(thesaurus):
    tei = etree.fromstring(exported(thesaurus, "tei")[0])
    header = "".join(tei.find("{*}teiHeader").itertext())
    assert all(text in header for text in (METADATA.title, METADATA.licence, *METADATA.sources))
    assert tei.findtext(".//{*}extent") == f"{len(tei.findall('.//{*}entry'))} headwords"
    car = next(entry for entry in tei.iterfind(".//{*}entry") if entry.findtext("{*}form/{*}orth") == "car")
    assert {"automobile", *AWKWARD} <= {ref.text for ref in car.iterfind(".//{*}xr[@type='syn']/{*}ref")}


@pytest.mark.parametrize(
    ("min_score", "edits", "licence"), [(None, EDITS, "CC0 (https://example.org/cc0)"), (1, [], None)]
)
@pytest.mark.extras
def test_tei_is_valid_against_the_freedict_schema(thesaurus, min_score, edits, licence):
    schema = need_bench_data() / "lexicons/freedict/freedict-P5.rng"
    tei, _ = exported(thesaurus, "tei", min_score, edits, replace(METADATA, licence=licence))
    etree.RelaxNG(file=str(schema)).assertValid(etree.fromstring(tei))


@pytest.mark.parametrize("min_score", [None, 0])
def test_skos_keeps_its_integrity_conditions(thesaurus, min_score):
    graph = Graph().parse(data=exported(thesaurus, "skos", min_score)[0], format="turtle")
    car, vehicle = (graph.value(None, SKOS.prefLabel, Literal(label, "en")) for label in ("car", "vehicle"))
    assert {*AWKWARD} <= set(map(str, graph.objects(car, SKOS.altLabel))) and (
        car,
        SKOS.broader,
        vehicle,
    ) in graph
    for concept in set(graph.subjects(SKOS.inScheme)) | set(graph.objects(None, SKOS.broader | SKOS.related)):
        labels = [
            list(graph.objects(concept, kind)) for kind in (SKOS.prefLabel, SKOS.altLabel, SKOS.hiddenLabel)
        ]
        assert len(labels[0]) == 1 and len(set().union(*labels)) == sum(map(len, labels))
        assert not {concept, *graph.objects(concept, SKOS.related)} & set(
            graph.objects(concept, SKOS.broader * "+")
        )
        assert ((None, SKOS.hasTopConcept, concept) in graph) == ((concept, SKOS.broader, None) not in graph)
    assert ((None, SKOS.altLabel, Literal("physician", "en")) in graph) == (min_score is not None)


def test_tables_hold_the_pairs_of_the_entries(thesaurus):
    entries = map(json.loads, exported(thesaurus, "jsonl")[0].splitlines())
    pairs = [(entry["id"], item["term"]) for entry in entries for item in entry["related"]]
    rows = pq.read_table(io.BytesIO(exported(thesaurus, "parquet")[0])).to_pylist()
    assert [(row["id"], row["term"]) for row in rows] == pairs
    rows = csv.DictReader(io.StringIO(exported(thesaurus, "csv")[0].decode("utf-8-sig")))
    assert [(row["id"], row["term"].removeprefix("'")) for row in rows] == pairs


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.text(min_size=1).filter(str.strip))
def test_any_added_term_leaves_the_files_well_formed(thesaurus, term):
    edits = [Edit("car", f"x{term}", True)]
    assert etree.fromstring(exported(thesaurus, "tei", 1, edits)[0]).findall(".//{*}entry")
    graph = Graph().parse(data=exported(thesaurus, "skos", 1, edits)[0], format="turtle")
    car = graph.value(None, SKOS.prefLabel, Literal("car", "en"))
    assert (car, SKOS.altLabel, Literal(f"x{term}", "en")) in graph
    plain, added = (exported(thesaurus, "solr", edits=some)[0].decode().splitlines() for some in ([], edits))
    assert len(added) == len(plain) + 1


def test_alt_keeps_casings_apart_and_draws_no_conclusions():
    keys = ["Bank", "bank", "car", "auto", "motor car"]
    vectors = Vectors(strings(keys), np.eye(5, dtype=np.float32)[[0, 0, 0, 1, 2]], np.full(5, 9))
    tables = thesaurus_of_vectors(vectors, "en", Options(method="alt"))
    edits = [Edit("motor car", "car", True), Edit("motor car", "auto", True)]
    concepts = entry_concepts(ThesaurusExport(EditedThesaurus(tables, edits, is_alt=True)).entries())
    names = {concept.label: concept.guesses for concept in concepts}
    assert names["Bank"] == names["bank"] == ["car"] and names["motor car"] == ["car", "auto"]
    assert names["auto"] == ["motor car"] and sorted(names["car"]) == ["Bank", "bank", "motor car"]
