import csv
import io
import json
import sqlite3
from contextlib import closing

import pytest

import termloom
from tests.needs import need_encoder
from tests.sample import write_reports
from tests.waiting import eventually

TABLE = """code,name,synonyms,parent
N0,Narcotics,,
N1,Cocaine,coke,N0
N2,Diamorphine,heroin|smack,N0
N3,Methamphetamines,,N0
V1,Trucks,,
"""


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    (path := tmp_path_factory.mktemp("vocabulary") / "drugs.csv").write_text(TABLE)
    return path


@pytest.fixture(scope="module")
def vocabularies(reports, table):
    reports.vocabularies.put("drugs", [table]).wait(60)
    return reports.vocabularies


def best(row):
    return next((one["code"] for one in row["suggested_codes"]), None)


def codes_in(found):
    members = map(json.loads, b"".join(found.export("jsonl")).splitlines())
    return {one["term"]: one["code"] for one in members}


def test_terms_get_ranked_codes_or_none(vocabularies):
    summary = {"concepts": 5, "names": 8, "parents": 3, "left_out": {}, "notes": []}
    assert vocabularies.get("drugs")["summary"] == summary
    heroin, city = vocabularies.link("drugs", ["heroin", "Boston"]).wait(120)["terms"]
    assert heroin["suggested_codes"] == [{"code": "N2", "name": "Diamorphine", "score": 1}]
    assert city == {"term": "Boston", "suggested_codes": []}


def test_storing_codes_is_one_change_that_leaves_peoples_codes(reports, vocabularies, name):
    members = ["cocaine", "heroin", "methamphetamine", "opium"]
    found = reports.sets.create(name, members, merge=[{"label": "cocaine", "code": "mine"}])
    before = codes_in(found)
    result = vocabularies.store_codes("drugs", name, by="ann").wait(120)
    assert codes_in(found) == {"cocaine": "mine", "heroin": "N2", "methamphetamine": "N3", "opium": None}
    assert [(one["term"], one["code"], one["own_code"]) for one in result["kept"]] == [
        ("cocaine", "N1", "mine")
    ]
    assert vocabularies.store_codes("drugs", name).wait(60)["change"] is None
    assert codes_in(found.undo(result["change"])) == before

    vocabularies.store_codes("drugs", name, {"Opium": "N0"}).wait(60)
    assert codes_in(found) == before | {"opium": "N0"}
    for codes, cause in ({"heroin": "N9"}, "no code 'N9'"), ({"tea": "N0"}, "no member"):
        with pytest.raises(termloom.TermloomError, match=cause):
            vocabularies.store_codes("drugs", name, codes).wait(60)


@pytest.mark.parametrize("open", [False, True])
def test_mentions_follow_the_set_and_the_vocabulary(reports, table, http, tmp_path, name, open):
    reports.vocabularies.put(name, [table]).wait(60)
    found = reports.sets.create(name, ["heroin", "opium"], open=open)

    def suggested():
        return {one["text"]: best(one) for one in found.mentions(vocabulary=name) if one["member"]}

    assert suggested() == {"heroin": "N2", "opium": None}
    found.judge(accept=["cocaine"])
    assert suggested() == {"heroin": "N2", "opium": None, "cocaine": "N1"}
    (tmp_path / "new.csv").write_text("code,name\nO1,opium\n")
    reports.vocabularies.put(name, [tmp_path / "new.csv"]).wait(60)
    assert suggested() == {"heroin": None, "opium": "O1", "cocaine": None}

    rows = csv.DictReader(io.StringIO(b"".join(found.export_mentions("csv", vocabulary=name)).decode()))
    assert {(row["text"], row["suggested_code"]) for row in rows if row["suggested_code"]} == {
        ("opium", "O1")
    }
    page = http.get(f"{found.path}/mentions", params={"vocabulary": name}).json()["items"]
    assert {best(one) for one in page} == {"O1", None}
    [tagged] = reports.sets.tag([name], ["They sold opium."], vocabulary=name).wait(120)["documents"]
    assert list(map(best, tagged["mentions"])) == ["O1"]

    reports.vocabularies.delete(name)
    with pytest.raises(termloom.TermloomError, match="no vocabulary named"):
        suggested()
    found.delete()


def test_gaps_among_key_phrases_and_members(reports, vocabularies, name):
    terms = {one["term"] for one in vocabularies.gaps("drugs").wait(120)["gaps"]}
    assert "fentanyl" in terms and not terms & {"cocaine", "heroin", "truck"}
    reports.sets.create(name, ["heroin", "stolen blue truck", "ketamine"])
    ketamine, truck = vocabularies.gaps("drugs", name).wait(120)["gaps"]
    assert ketamine["term"] == "ketamine" and ketamine["count"] > 10
    assert truck["parent"] == {"code": "V1", "name": "Trucks", "via": "head"}


def test_a_vocabulary_travels_in_an_archive(client, table, reports_file, tmp_path, name):
    source = client.corpora.create(name, [reports_file], language="en", analyzer="plain")
    source.vocabularies.put("drugs", [table]).wait(60)
    with pytest.raises(termloom.TermloomError, match="build"):
        source.vocabularies.link("drugs", ["smack"])
    (tmp_path / "a.tar").write_bytes(b"".join(source.archive()))
    copy = client.corpora.put(f"{name}-copy")
    copy.restore(tmp_path / "a.tar").wait(120)
    copy.build().wait(120)
    assert best(copy.vocabularies.link("drugs", ["smack"]).wait(120)["terms"][0]) == "N2"


@pytest.mark.extras
def test_encoded_names_outlast_a_build_and_all_goes_with_the_vocabulary(
    client, server, table, reports_file, name
):
    need_encoder()
    if not server.data:
        pytest.skip("It reads the database of a local server.")
    corpus = client.corpora.create(name, [reports_file], language="en", analyzer="plain")
    corpus.vocabularies.put("drugs", [table]).wait(60)

    def stored():
        with closing(sqlite3.connect(server.data / "records.db")) as database:
            own = "corpus_id = (select id from corpora where name = ?) and kind like '%vocabulary%'"
            return dict(database.execute(f"select kind, id from artifacts where {own}", [name]))

    def linked():
        corpus.build(encoder="sentence-transformers/all-MiniLM-L6-v2").wait(300)
        return best(corpus.vocabularies.link("drugs", ["lorry"], min_score=0).wait(300)["terms"][0])

    assert linked() == "V1"
    before = stored()
    corpus.upload([write_reports(table.with_name("more.jsonl"), 5, seed=1)]).wait(60)
    assert linked() == "V1"
    eventually(lambda: stored()["vocabulary index"] != before["vocabulary index"])
    assert stored()["encoded vocabulary"] == before["encoded vocabulary"]
    corpus.vocabularies.delete("drugs")
    eventually(lambda: not stored())


def test_the_commands(cli, reports, table, name):
    def run(*arguments):
        ran = cli("vocabularies", arguments[0], reports.name, name, *arguments[1:])
        assert ran.returncode == 0, ran.stderr
        return ran

    reports.sets.create(name, ["heroin", "opium"])
    assert "5 concepts with 8 names" in run("upload", table).stderr
    assert run("link", "coke", "tea").stdout.splitlines()[1:] == ["coke\tN1\tCocaine\t1.0", "tea\t\t\t"]
    assert [one["term"] for one in json.loads(run("gaps", "--set", name, "--json").stdout)] == ["opium"]
    assert "heroin\tN2" in run("store-codes", "--set", name).stdout
