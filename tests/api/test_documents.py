import gzip
import json
import os
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

import termloom
from termloom.jobs import submit
from termloom_deploy.data_folder import DataFolder
from termloom_deploy.launcher import LocalServer
from tests.mock_site import mock_site
from tests.sample import write_reports


def send(http, corpus, filename, content, **options):
    params = {"filename": filename, "wait": 60, **options}
    return http.post(f"{corpus.path}/documents", params=params, content=content).json()


def counts(result):
    return [result[what] for what in ("added", "replaced", "unchanged", "deleted")]


def stored_anywhere(folder, word):
    files = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return [path for path in files if path.is_file() and word.encode() in _content(path).lower()]


def _content(path):
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return b""


def assert_purged(server, word):
    """Cleanup follows the job, so it gets a moment."""
    if server.data:
        deadline = time.monotonic() + 30
        while (found := stored_anywhere(server.data, word)) and time.monotonic() < deadline:
            time.sleep(0.5)
        assert not found


def test_documents_are_listed_read_replaced_and_deleted(client, http, name, reports_file):
    corpus = client.corpora.create(name, [reports_file])
    again = send(http, corpus, "reports.jsonl.gz", gzip.compress(reports_file.read_bytes()))
    assert counts(again["result"]) == [0, 0, 120, 0]
    paged = corpus.transport.items(f"{corpus.path}/documents", {"limit": 7, "where": '{"year": 2021}'})
    assert [document["id"] for document in paged] == [f"report-0-{n}" for n in range(1, 120, 3)]

    for id in ("report-0-0", "/https://example.org//a b?ü#1"):
        corpus.documents.put(id, "A new text.", {"year": 1999}).wait()
        assert corpus.documents.get(id) == {"id": id, "text": "A new text.", "meta": {"year": 1999}}
    assert corpus.documents.delete(["report-0-1", "nobody"]).wait() == {"deleted": 1, "unknown": ["nobody"]}
    assert corpus.documents.delete(where={"year": {"lt": 2021}}).wait()["deleted"] == 41
    assert http.delete(f"{corpus.path}/documents/report-0-2?wait=60").json()["result"]["deleted"] == 1
    assert http.get(f"{corpus.path}/documents/report-0-2").json()["code"] == "document_not_found"
    assert http.post(f"{corpus.path}/deletions", json={"where": {}}).status_code == 422
    exported = b"".join(corpus.export()).splitlines()
    assert len(exported) == corpus.reload().fields["documents"] == 78


def test_bad_files_are_listed_and_an_unreadable_upload_fails(client, http, name):
    corpus = client.corpora.create(name)
    files = [
        ("a.csv", b"id,text\n1,First text.\n"),
        ("b.csv", b"id,text\n1,Second text.\n"),
        ("c.zip", b"PK\3\4"),
        ("d.txt", b""),
    ]
    result = http.post(f"{corpus.path}/documents?wait=60", files=[("files", file) for file in files]).json()[
        "result"
    ]
    assert (result["added"], result["warning_counts"]) == (2, {"duplicate_id": 1})
    assert [(skipped["source"], skipped["code"]) for skipped in result["skipped"]] == [
        ("c.zip", "broken_file"),
        ("d.txt", "empty_file"),
    ]
    error = send(http, corpus, "a.jsonl", b"{oops", mirror=True)["error"]
    assert error["code"] == "nothing_readable" and "line 1" in error["detail"]
    assert corpus.reload().fields["documents"] == 2


def test_a_long_file_that_shrinks_leaves_no_old_parts(client, http, name):
    corpus = client.corpora.create(name)
    lines = [f"This is line {number}.\n" for number in range(220_000)]
    assert counts(send(http, corpus, "a.txt", "".join(lines))["result"]) == [3, 0, 0, 0]
    assert counts(send(http, corpus, "a.txt", "".join(lines[:120_000]))["result"]) == [0, 1, 1, 1]
    assert corpus.documents.delete("a.txt").wait()["deleted"] == 2


def test_a_corpus_s_masks_apply_to_every_upload(client, http, server, name):
    corpus = client.corpora.create(name, mask=["email"])
    send(http, corpus, "a.txt", "Ask quixzotl@example.org on K-12.", mask_patterns=r"K-\d+")
    assert corpus.documents.get("a.txt")["text"] == f"Ask {'*' * 20} on ****."
    assert_purged(server, "quixzotl")


def test_the_concordance_pages_and_filters(reports, http):
    lines = list(reports.concordance("STOLEN Trucks"))
    assert lines and all(line["text"] == "stolen truck" for line in lines)
    first = lines[0]
    assert first["left"] + first["text"] + first["right"] == first["sentence"]
    assert reports.documents.get(first["document"])["text"][first["start"] : first["end"]] == "stolen truck"
    page = http.get(f"{reports.path}/concordance", params={"term": "of", "limit": 1}).json()
    everything = list(reports.concordance("of"))
    assert len({(line["document"], line["start"]) for line in everything}) == page["total"] > 100
    assert list(reports.concordance("of", {"year": 2020})) == [
        line for line in everything if line["meta"]["year"] == 2020
    ]
    assert list(reports.concordance("zeppelin")) == []


def test_after_the_next_build_a_deleted_document_is_nowhere(client, server, name, tmp_path):
    corpus = client.corpora.create(name, [write_reports(tmp_path / "a.jsonl")], language="en")
    sentences = [
        "The dealer sold zyxomorph in Boston.",
        "Officers seized zyxomorph and heroin.",
        "He sold zyxomorph.",
    ]
    more = [f"Doctors treated {count} patients for an overdose of zyxomorph." for count in range(2, 12)]
    corpus.documents.put("private", " ".join([*sentences, *more])).wait()
    corpus.build().wait(300)
    assert "zyxomorph" in [found.term for found in corpus.expand(["cocaine", "heroin"], limit=30)]
    drugs = corpus.sets.create("drugs", ["cocaine", "heroin"])
    sales = corpus.relations.create("sales", seed_verbs=["sell"])
    thesaurus = f"{corpus.path}/thesauri"
    submit(corpus.transport, thesaurus, {"name": "all"}).wait(300)

    def exports():
        made = [drugs.export_mentions(), sales.export(), corpus.transport.download(f"{thesaurus}/all/export")]
        return [b"".join(chunks) for chunks in (*made, *map(corpus.export, ("jsonl", "text", "conllu")))]

    assert all(b"zyxomorph" in export for export in exports())
    with pytest.raises(termloom.TermloomError, match="Did you mean 'zyxomorph'"):
        corpus.expand(["zyxomorf"])
    assert not server.data or stored_anywhere(server.data, "zyxomorph")

    corpus.documents.delete("private").wait()
    assert corpus.build().wait(300)["newly_annotated_sentences"] == 0
    assert "zyxomorph" not in repr(list(corpus.expand(["cocaine", "heroin"], limit=30)))
    assert list(corpus.concordance("zyxomorph")) == []
    assert not any(b"zyxomorph" in export for export in exports())
    assert_purged(server, "zyxomorph")


def test_a_path_s_corpus_mirrors_it_and_is_not_sent_twice(cli, tmp_path):
    for letter in "ab":
        (tmp_path / f"{letter}.txt").write_text(f"Text {letter}.")
    assert "2 added" in cli("corpora", "export", tmp_path).stderr
    assert cli("corpora", "export", tmp_path).stderr == ""
    (tmp_path / "a.txt").unlink()
    assert json.loads(cli("corpora", "export", tmp_path).stdout)["text"] == "Text b."


def test_a_path_s_corpus_keeps_its_reading_options_and_masks(cli, tmp_path):
    (tmp_path / "a.csv").write_text(
        "id,title,story\n1,Ask ann@example.org today,It is a far longer text than that."
    )
    first = cli("corpora", "export", tmp_path, "--text-field", "title", "--mask", "email").stdout
    assert json.loads(first)["text"] == "Ask *************** today"
    assert cli("corpora", "export", tmp_path, "--mask", "phone").stdout == first


def test_a_mirror_keeps_the_documents_of_a_file_that_it_cannot_read(client, name, tmp_path):
    (tmp_path / "gone.txt").write_text("Soon deleted.")
    (tmp_path / "stays.txt").write_text("It stays.")
    (tmp_path / "old.csv").write_text("id,question\n1,Where is my parcel now?")
    corpus = client.corpora.create(name, [tmp_path])
    (tmp_path / "old.csv").rename(tmp_path / "new.csv")
    assert counts(corpus.upload([tmp_path], mirror=True).wait()) == [0, 0, 3, 0]

    (tmp_path / "gone.txt").unlink()
    (tmp_path / "new.csv").write_text(
        "id,question,answer\n1,Where is my parcel now?,It is on its way to you."
    )
    result = corpus.upload([tmp_path], mirror=True).wait()
    assert (counts(result), result["warning_counts"]) == ([0, 0, 1, 1], {"kept_documents": 1})
    assert corpus.documents.get("1")["text"] == "Where is my parcel now?"
    with pytest.raises(termloom.TermloomError, match="empty string"):
        corpus.upload([""], mirror=True)


def test_a_mirror_of_a_half_written_file_deletes_nothing(client, http, name):
    corpus, rows = client.corpora.create(name), '{"id": 1, "text": "One."}\n{"id": 2, "text": "Two."}'
    send(http, corpus, "a.jsonl", rows)
    assert counts(send(http, corpus, "a.jsonl", rows[:-9], mirror=True)["result"]) == [0, 0, 1, 0]


def test_a_filter_does_not_see_replaced_documents(client, name):
    corpus = client.corpora.create(name)
    for day in ("12/31/2020", "2020-12-31"):
        corpus.documents.put("a", "A text.", {"day": day}).wait()
    assert corpus.documents.delete(where={"day": {"lt": 2021}}).wait()["deleted"] == 1


def test_a_masked_id_still_replaces_and_deletes_its_document(client, server, http, name):
    corpus = client.corpora.create(name, mask=["phone"])
    send(http, corpus, "a.csv", "id,text\n4155550134,The old text.")
    assert counts(send(http, corpus, "a.csv", "id,text\n4155550134,The new text.")["result"]) == [0, 1, 0, 0]
    assert "mask_key" not in corpus.reload().fields
    assert corpus.documents.delete(["4155550134"]).wait() == {"deleted": 1, "unknown": []}
    if server.data:
        with closing(sqlite3.connect(server.data / "records.db")) as database:
            assert "4155550134" not in repr(database.execute("SELECT * FROM jobs").fetchall())


def test_commands_filter_on_meta(cli, client, reports, name, reports_file):
    found = cli("concordance", reports.name, "stolen truck", "--where", "year>=2022", "--json")
    assert {line["meta"]["year"] for line in json.loads(found.stdout)} == {2022}
    client.corpora.create(name, [reports_file])
    assert (
        "80 deleted"
        in cli("documents", "delete", name, "--yes", "--where", "year=2020", "--where", "year=2021").stderr
    )
    assert cli("documents", "list", name, "-n", 1).stdout.splitlines()[1].startswith("report-0-2\t")


def test_s3_is_read_only_within_allowed_prefixes_and_limits_fail_the_upload(tmp_path, monkeypatch):
    with mock_site() as site:
        site.files |= {"/data/default/a.txt": b"Ours.", "/data/default-2/b.txt": b"Theirs."}
        site.files["/data/default/big/c.gz"] = gzip.compress(b"word " * 500_000)
        environment = {
            "AWS_ENDPOINT": site.url,
            "AWS_ALLOW_HTTP": "true",
            "AWS_ACCESS_KEY_ID": "test",
            "AWS_SECRET_ACCESS_KEY": "test",
            "TERMLOOM_ALLOWED_SOURCES": "s3://data/{workspace}",
            "TERMLOOM_MAX_EXPANDED_BYTES": "2400000",
        }
        for variable, value in environment.items():
            monkeypatch.setenv(variable, value)
        folder = DataFolder.at(tmp_path)
        with (
            LocalServer(folder, "127.0.0.1", 0, print, on_demand=True) as local,
            termloom.Client(local.url, folder.api_key()) as client,
        ):
            corpus = client.corpora.create("fetched")
            refusals = {
                "s3://data/default-2": "source_not_allowed",
                "s3://data/default/../default-2": "invalid_source",
                f"{site.url}/data/default/a.txt": "invalid_source",
                "s3://data/default/none": "source_not_found",
                "s3://data/default/": "expanded_too_large",
            }
            for url, code in refusals.items():
                with pytest.raises(termloom.TermloomError) as raised:
                    corpus.fetch(url).wait(60)
                assert raised.value.code == code
            assert counts(corpus.fetch("s3://data/default/a.txt").wait(60)) == [1, 0, 0, 0]
            del site.files["/data/default/big/c.gz"]
            assert counts(corpus.fetch("s3://data/default").wait(60)) == [0, 0, 1, 0]
            for month in ("jan", "feb"):
                site.files[f"/data/default/{month}.csv"] = f"id,text\n1,It is {month} now.".encode()
            corpus.fetch("s3://data/default/jan.csv").wait(60)
            with pytest.raises(termloom.TermloomError, match="only count its rows"):
                corpus.fetch("s3://data/default/feb.csv").wait(60)
            kept = corpus.fetch("s3://data/default/feb.csv", on_conflict="keep")
            assert counts(kept.wait(60)) == [1, 0, 0, 0]
            site.files["/data/default/feb.csv"] = b"id,text\n1,It is February."
            assert counts(corpus.fetch("s3://data/default").wait(60)) == [1, 0, 2, 1]
        assert not any("default-2" in path for _, path, _ in site.requests)
