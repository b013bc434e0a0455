import gzip

import pytest

from termloom import TermloomError
from termloom.corpus_file import read_corpus_file
from termloom.sources import files_of, stamp_of
from tests.mock_site import mock_site

BOOK = b"*** START OF THE PROJECT GUTENBERG EBOOK A ***\n\nDer Hund bellt.\n"
CATALOGUE = b"Text#,Type,Title,Language\n1,Text,A,de\n2,Sound,B,de\n3,Text,C,en\n4,Text,Gone,de\n"


@pytest.fixture
def site(monkeypatch):
    with mock_site() as running:
        for name in ("WIKIPEDIA", "GUTENBERG", "OPUS"):
            monkeypatch.setenv(f"TERMLOOM_{name}_URL", running.url)
        yield running


def contents(source):
    return {file.name: b"".join(file.open()[1]) for file in files_of([source], print)}


@pytest.mark.parametrize(
    ("source", "path"),
    [
        ("wikipedia:de", "/dewiki/latest/dewiki-latest-pages-articles.xml.bz2"),
        ("gutenberg:11", "/cache/epub/11/pg11.txt"),
        ("europarl:de", "/OPUS-Europarl/v8/mono/de.txt.gz"),
        ("dgt:de", "/OPUS-DGT/v2019/mono/de.txt.gz"),
    ],
)
def test_public_corpora_go_by_name(site, source, path):
    site.files[path] = b"content"
    assert list(contents(source).values()) == [b"content"]


def test_a_language_s_books_are_sent_although_one_is_missing(site, client, name, caplog):
    site.files |= {
        "/cache/epub/feeds/pg_catalog.csv.gz": gzip.compress(CATALOGUE),
        "/cache/epub/1/pg1.txt": BOOK,
    }
    corpus = client.corpora.create(name, ["gutenberg:de"])
    assert [(d["id"], d["beginning"]) for d in corpus.documents.list()] == [
        ("gutenberg/1.txt", "Der Hund bellt.")
    ]
    assert "gutenberg/4.txt" in caplog.text
    assert not any("Authorization" in headers for _, _, headers in site.requests)


def test_a_broken_download_resumes(site):
    site.files["/a.txt"], site.breaks_after = bytes(range(250)) * 4, 150
    assert contents(f"{site.url}/a.txt") == {"127.0.0.1/a.txt": site.files["/a.txt"]}


@pytest.mark.parametrize(
    "headers", [{"Content-Type": "text/csv"}, {"Content-Disposition": 'attachment; filename="a.csv"'}]
)
def test_a_download_s_headers_tell_its_format(site, client, name, headers):
    site.files["/export"], site.headers = b"id,text\nfirst,The dealer sold cocaine.", headers
    corpus = client.corpora.create(name, [f"{site.url}/export?format=csv"])
    assert [one["id"] for one in corpus.documents.list()] == ["first"]


def test_a_failed_download_adds_nothing_and_shows_no_secret(site, client, name):
    site.files["/a.txt"] = b"A text."
    corpus = client.corpora.create(name)
    with pytest.raises(TermloomError, match="404") as raised:
        corpus.upload([f"{site.url}/a.txt", f"{site.url}/b.txt?token=secret"])
    assert "secret" not in raised.value.detail
    assert corpus.reload().fields["documents"] == 0


def test_a_folder_leaves_out_what_is_hidden_and_its_stamp_follows_its_files(tmp_path):
    for path in ("reports/sub/a.txt", "reports/.git/config"):
        (tmp_path / path).parent.mkdir(parents=True)
        (tmp_path / path).write_text("A text.")
    skipped = []
    files = files_of([tmp_path / "reports"], lambda name, reason: skipped.append(name))
    assert ([file.name for file in files], skipped) == (["reports/sub/a.txt"], ["reports/.git"])
    assert stamp_of(files, {}) == stamp_of(files_of([tmp_path / "reports"], print), {}) != stamp_of(files, [])
    (tmp_path / "reports/sub/a.txt").write_text("Another text.")
    assert stamp_of(files, {}) != stamp_of(files_of([tmp_path / "reports"], print), {})


def test_corpus_files_in_both_forms(tmp_path):
    (tmp_path / "books").mkdir()
    (tmp_path / "stop.txt").write_text("og | and\nså\n", "utf-16")
    (file := tmp_path / "c.yaml").write_text(
        "craft:\n  deu:\n    gutenberg: books\n    stopwords: >\n      aber, als,\n      am\n"
    )
    [craft] = read_corpus_file(file)
    assert (craft.name, craft.sources) == ("deu", [str(tmp_path / "books")])
    assert (craft.settings["language"], craft.settings["stop_words"]) == ("de", ["aber", "als", "am"])
    file.write_text(
        "corpora:\n  a:\n    language: no\n    sources: [wikipedia:no]\n"
        "    stop_words: [on]\n    stop_words_file: stop.txt\n"
    )
    [own] = read_corpus_file(file)
    assert (own.settings["language"], own.settings["stop_words"]) == ("no", ["on", "og", "så"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "The file"),
        ("corpora: [", "line 1"),
        ("corpora: {a: {source: x}}", "'source'"),
        ("corpora: {a: {sources: x}}", "no file"),
    ],
)
def test_a_bad_corpus_file_names_the_cause(tmp_path, content, cause):
    (file := tmp_path / "c.yaml").write_text(content)
    with pytest.raises(TermloomError, match=cause):
        read_corpus_file(file)
