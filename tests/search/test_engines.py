"""The exported rules in real engines. conda-forge has no Elasticsearch, so OpenSearch reads its sets."""

import io
import json
import zipfile
from functools import cache

import pytest

from termloom_services.export.synonym_sets import MOST_RULES
from termloom_services.export.synonyms import rules_export, synonym_rules
from termloom_services.languages.language import get_language
from termloom_shared.errors import Unavailable
from tests.needs import need
from tests.search import engines
from tests.search.index import Index

pytestmark = pytest.mark.extras

AWKWARD = [
    ("1,2-diol", "glycol"),
    ("x => y", "implication"),
    ("#tag", "hashtag"),
    ("back\\slash", "reverse solidus"),
    ('say "<hi>" & go', "greeting"),
    ("Übermaß", "excess"),
    ("line\nbreak", "newline"),
    ("北京大学", "北大"),
    ("コンピュータ", "電算機"),
    ("대한민국", "한국"),
    ("loss of blood", "haemorrhage"),
    ("blood pressure", "BP"),
    ("z" * 300, "snore"),
]
# An analyzer leaves nothing of these, which would keep an index from opening.
REMOVED = [("+++", "strongly"), ("½", "moiety"), ("①", "firstly"), ("_", "underscore"), ("the", "article")]
# In the order of the file, the fillers stand between these.
NESTED = [("anemia", "anaemia"), ("severe anemia", "SA"), ("anaemia", "bloodlessness")]
FILLERS = [(f"item{number} kind", f"k{number}") for number in range(2 * MOST_RULES + 500)]
PAIRS = [*AWKWARD, *NESTED, *FILLERS[::400]]
NAMES = list(dict.fromkeys(name for pair in PAIRS for name in pair))
SCHEMA = """<schema name="rules" version="1.7">
  <fieldType name="string" class="solr.StrField"/>
  <fieldType name="text" class="solr.TextField" autoGeneratePhraseQueries="true">
    <analyzer type="index"><tokenizer name="standard"/><filter name="lowercase"/></analyzer>
    <analyzer type="query">
      <tokenizer name="standard"/>
      <filter name="lowercase"/>
      <filter name="synonymGraph" synonyms="synonyms.txt" ignoreCase="true"
              tokenizerFactory="solr.StandardTokenizerFactory"/>
    </analyzer>
  </fieldType>
  <field name="id" type="string"/>
  <field name="text" type="text"/>
</schema>"""


@cache
def exported(format):
    entries = [
        {"headword": a, "related": [{"term": b, "type": "synonym", "sure": True, "accepted": False}]}
        for a, b in (*AWKWARD, *REMOVED, *NESTED, *FILLERS)
    ]
    rules = synonym_rules(entries, get_language("en").stop_words)
    assert rules.left_out == len(REMOVED)
    return b"".join(rules_export(rules, format, "Awkward\nterms, => all").chunks)


def expected(name):
    """The names whose text has the name or a synonym."""
    wanted = {name} | {other for pair in PAIRS if name in pair for other in pair}
    return {at for at, text in enumerate(NAMES) if any(f" {one} " in f" {text} " for one in wanted)}


def chained(client, name, sets):
    filters = {f"set{number}": {"synonyms": rules} for number, rules in enumerate(sets)}
    return Index(client, name, NAMES, filters, {"chained": list(filters)})


@pytest.fixture(scope="module", autouse=True)
def _installed():
    try:
        engines.install()
    except Unavailable as error:
        need(False, f"OpenSearch and Solr from conda-forge ({error})")


@pytest.fixture(scope="module")
def opensearch():
    with engines.opensearch() as (client, config):
        (config / "synonyms.txt").write_bytes(exported("solr"))
        yield client


@pytest.mark.parametrize("before", [["lowercase"], ["lowercase", "kstem"]])
def test_opensearch_finds_each_name_by_its_synonyms(opensearch, before):
    filters = {"rules": {"synonyms_path": "synonyms.txt"}}
    index = Index(opensearch, before[-1], NAMES, filters, {"expanded": ["rules"]}, before)
    assert index.search(NAMES, "expanded") == list(map(expected, NAMES))
    assert index.search(["BP"], "plain") == [{NAMES.index("BP")}]


def test_divided_sets_work_as_chained_filters(opensearch):
    with zipfile.ZipFile(io.BytesIO(exported("elasticsearch"))) as archive:
        bodies = [json.loads(archive.read(name))["synonyms_set"] for name in archive.namelist()]
    sets = [[rule["synonyms"] for rule in body] for body in bodies]
    assert len(sets) == 3 and max(map(len, sets)) <= MOST_RULES
    assert chained(opensearch, "divided", sets).search(NAMES, "chained") == list(map(expected, NAMES))
    lines = sorted((line for rules in sets for line in rules), key=str.casefold)
    with pytest.raises(AssertionError, match="Failed to build synonyms"):
        chained(opensearch, "cut", [lines[:100], lines[-100:]])


def test_solr_finds_each_name_by_its_synonyms():
    with engines.solr() as (client, home):
        (conf := home / "rules/conf").mkdir(parents=True)
        conf.parent.chmod(0o777)
        (conf / "schema.xml").write_text(SCHEMA)
        (conf / "synonyms.txt").write_bytes(exported("solr"))
        (conf / "solrconfig.xml").write_text(
            "<config><luceneMatchVersion>LATEST</luceneMatchVersion>"
            '<schemaFactory class="ClassicIndexSchemaFactory"/>'
            '<requestHandler name="/select" class="solr.SearchHandler"/></config>'
        )
        created = client.get("/solr/admin/cores", params={"action": "CREATE", "name": "rules"})
        assert created.is_success, created.text[:2000]
        documents = [{"id": str(at), "text": name} for at, name in enumerate(NAMES)]
        client.post("/solr/rules/update?commit=true", json=documents).raise_for_status()
        for name in NAMES:
            answer = client.get("/solr/rules/select", params={"q": "{!field f=text}" + name}).json()
            assert {int(found["id"]) for found in answer["response"]["docs"]} == expected(name), name
