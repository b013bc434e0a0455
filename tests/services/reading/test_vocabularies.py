import csv
import gzip
import io
import zipfile

import openpyxl
import pytest
import rdflib
from hypothesis import given, settings
from hypothesis import strategies as st

from termloom_services.reading.options import ReadOptions
from termloom_services.reading.schemes import scheme as schemes
from termloom_services.reading.schemes.files import read_scheme
from termloom_shared.errors import DomainError

PREFIXES = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix : <http://example.org/> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
"""
TURTLE = f"""{PREFIXES}
:all a skos:ConceptScheme ; skos:prefLabel "Everything"@en .
:a skos:notation "D1" ; skos:prefLabel "Disease"@en-GB, "Krankheit"@de ; skos:narrower :b .
:b skos:notation "D2" ; xl:prefLabel [ xl:literalForm "Ménière's disease"@en ] ; skos:altLabel "vertigo, aural" ;
    skos:definition "Of the ear."@en .
:old skos:notation "D3" ; skos:prefLabel "Dropsy"@en ; owl:deprecated true .
"""  # noqa: E501
EXPECTED = {"D1": (["Disease"], []), "D2": (["Ménière's disease", "vertigo, aural"], ["D1"])}
RDF_XML = """<?xml version="1.0" encoding="ISO-8859-1"?><!DOCTYPE rdf:RDF [{}]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:s="http://www.w3.org/2004/02/skos/core#">
<s:Concept rdf:about="&base;a"><s:prefLabel>maladie de Ménière</s:prefLabel></s:Concept></rdf:RDF>"""
ROWS = [
    ["Code", "Name", "Synonyms", "Parent"],
    ["D1", "Disease", "", ""],
    ["D2", "Ménière's disease", "vertigo, aural", "D1"],
]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("vocabulary") / "file"

    def read(content, name, language="en", **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_scheme([(path, name)], path.stat().st_size, ReadOptions(language, **options))

    return read


def concepts(scheme):
    codes, names = scheme.code.to_pylist(), scheme.name.to_pylist()
    return {
        code: (
            names[slice(*scheme.offsets[at : at + 2])],
            [codes[one] for one in scheme.parent[scheme.child == at]],
        )
        for at, code in enumerate(codes)
    }


def as_csv(rows, delimiter=","):
    csv.writer(file := io.StringIO(), delimiter=delimiter).writerows(rows)
    return file.getvalue()


def as_workbook(rows):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    workbook.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("format", ["turtle", "xml", "pretty-xml", "nt", "json-ld"])
def test_skos_reads_alike_in_each_syntax_whatever_the_file_is_called(read, format):
    scheme, summary = read(rdflib.Graph().parse(data=TURTLE).serialize(format=format), "export")
    assert concepts(scheme) == EXPECTED
    assert sorted(scheme.definition.to_pylist()) == ["", "Of the ear."]
    assert summary["left_out"] == {"obsolete": 1, "other_languages": 1}


def test_skos_gives_the_names_of_one_language_and_iris_for_missing_notations(read):
    turtle = f'{PREFIXES} :a skos:prefLabel "liver"@en, "Leber"@de . :b skos:prefLabel "kidney"@en .'
    scheme, summary = read(turtle, "a.ttl", "de")
    assert concepts(scheme) == {"http://example.org/a": (["Leber"], [])}
    assert summary["left_out"] == {"unnamed": 1, "other_languages": 2}
    for language in ("fr", None):
        with pytest.raises(DomainError, match="names are in en, de"):
            read(turtle, "a.ttl", language)


def test_xml_entities_may_abbreviate_and_do_nothing_else(read, tmp_path):
    declared = RDF_XML.format('<!ENTITY base "http://example.org/">')
    assert concepts(read(declared.encode("latin-1"), "a.rdf")[0]) == {
        "http://example.org/a": (["maladie de Ménière"], [])
    }
    (secret := tmp_path / "secret").write_text("http://example.org/")
    growing = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(9))
    for entities in (f'<!ENTITY base SYSTEM "{secret.as_uri()}">', f'<!ENTITY e0 "ha">{growing}'):
        with pytest.raises(DomainError, match="external, or over"):
            read(RDF_XML.format(entities), "a.rdf")


def test_a_context_outside_the_file_is_not_loaded(read, tmp_path):
    (context := tmp_path / "context").write_text(f'{{"@context": {{"name": "{rdflib.SKOS.prefLabel}"}}}}')
    with pytest.raises(DomainError, match="Nothing is fetched"):
        read(f'{{"@context": "{context.as_uri()}", "@id": "urn:a", "name": "liver"}}', "a.jsonld")


def test_obo_has_scopes_comments_and_obsolete_terms(read):
    scheme, summary = read(
        """format-version: 1.2
        [Term]
        id: X:1
        name: acid {bound}
        [Term]
        id: X:2
        name: 5\\"-acid ! a comment
        def: "One \\"acid\\"." [PMID:1]
        synonym: "five acid" EXACT layperson []
        synonym: "sour stuff" BROAD []
        is_a: X:1 {source="a"} ! acid
        is_a: Y:9
        [Term]
        id: X:3
        name: old
        is_obsolete: true
        [Typedef]
        id: part_of
        name: part of""",
        "download",
    )
    assert concepts(scheme) == {
        "X:1": (["acid {bound}"], []),
        "X:2": (['5"-acid', "five acid", "sour stuff"], ["X:1"]),
    }
    assert scheme.exact.tolist() == [True, True, True, False]
    assert scheme.definition[1].as_py() == 'One "acid".'
    assert summary["left_out"] == {"obsolete": 1, "unknown_parents": 1}


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(
        st.text('ab é"\\!{}[]:=', min_size=1).map(lambda name: " ".join(f"x{name}".split())),
        min_size=1,
        unique=True,
    )
)
def test_any_escaped_name_comes_back_from_obo(read, names):
    label, *others = ("".join(f"\\{sign}" if sign in '"\\!{' else sign for sign in name) for name in names)
    lines = ["[Term]", "id: X:1", f"name: {label} ! note", *(f'synonym: "{one}" EXACT []' for one in others)]
    assert read("\n".join(lines), "a.obo", encoding="utf-8")[0].name.to_pylist() == names


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", as_csv(ROWS)),
        ("a.csv", as_csv([["Our terms"], [], *ROWS], ";").encode("utf-16")),
        ("a.tsv.gz", gzip.compress(as_csv(ROWS, "\t").encode())),
        ("a.xlsx", as_workbook(ROWS)),
        ("names.csv", 'term,id,broader\nDisease,D1\nMénière\'s disease,D2,Disease\n"vertigo, aural",D2\n'),
        (
            "icd.csv",
            "Code;Description;Alias 1;Parent code\nD1;Disease\nD2;Ménière's disease;vertigo, aural;D1\n",
        ),
    ],
    ids=range(6),
)
def test_tables_as_people_save_them(read, name, content):
    assert concepts(read(content, name)[0]) == EXPECTED


def test_a_table_without_a_header_or_with_an_unusual_one(read):
    expected = {"007": (["liver", "hepar"], []), "008": (["kidney"], [])}
    assert concepts(read("liver\t007\thepar\nkidney\t008\n", "a.txt")[0]) == expected
    table = "Nr,Benennung,Pflege\n007,liver,Ann\n007,hepar,Ann\n008,kidney,Bo\n"
    with pytest.raises(DomainError, match=r"among Nr, Benennung, Pflege\. Name it with `code_field`"):
        read(table, "a.csv")
    scheme, summary = read(table, "a.csv", id_field="nr", text_field="Benennung")
    assert concepts(scheme) == expected
    assert summary["notes"] == ["a.csv: These columns were not used: Pflege."]


def test_a_parent_may_have_become_a_float_but_a_code_keeps_its_zero(read):
    scheme, _ = read("code,name,parent\n250,diabetes,\n12,other,250.0\n7.0,seven,\n", "a.csv")
    assert concepts(scheme) == {"250": (["diabetes"], []), "12": (["other"], ["250"]), "7.0": (["seven"], [])}


def test_an_archive_of_descriptions_keeps_the_active_ones(read):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        header = "id\tactive\tconceptId\tlanguageCode\tterm\n"
        archive.writestr(
            "one.txt", f"{header}1\t1\t10\ten\tliver\n2\t0\t10\ten\tlivre\n3\t0\t11\ten\tspleen\n"
        )
        archive.writestr("two.txt", f"{header}4\t1\t10\ten\thepar\n5\t1\t10\tes\thígado\n")
    scheme, summary = read(file.getvalue(), "release.zip")
    assert concepts(scheme) == {"10": (["liver", "hepar"], [])}
    assert summary["left_out"] == {"obsolete": 1, "other_languages": 1}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.ttl", TURTLE[:-20], "a.ttl: It cannot be read as RDF: .*line 8"),
        ("a.csv.gz", gzip.compress(as_csv(ROWS * 50).encode())[:-30], "damaged or cut off"),
        ("a.csv", "code,name\n1.23457E+17,liver\n", "rounded by a spreadsheet"),
        ("a.txt", "liver\nkidney\n", "which column holds the codes"),
        ("a.obo", "[Term]\nname: liver\n", "line 1 has no id"),
        ("a.csv", "code,name\n", "no current concept"),
        ("a.csv", "", "empty"),
    ],
    ids=range(7),
)
def test_what_cannot_be_read_is_refused_with_its_cause(read, name, content, cause):
    with pytest.raises(DomainError, match=cause):
        read(content, name)


@pytest.mark.parametrize(("name", "content"), [("a.csv", as_csv(ROWS)), ("a.ttl", TURTLE)], ids=range(2))
def test_too_many_names_are_refused(read, monkeypatch, name, content):
    monkeypatch.setattr(schemes, "MAX_NAMES", 2)
    with pytest.raises(DomainError, match="up to 2 names") as refused:
        read(content, name)
    assert refused.value.status == 413
