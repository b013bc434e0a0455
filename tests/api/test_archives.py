"""A corpus's archive: the round trip, and archives that have been damaged or tampered with."""

import io
import json
import pickle
import tarfile

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from backports import zstd

import termloom
from tests.api.tenants import NAME, new_tenant

STORED = (
    "export",
    f"sets/{NAME}/export",
    "sets",
    f"sets/{NAME}/history",
    f"sets/{NAME}/mention-judgements",
    f"thesauri/{NAME}/export",
    f"thesauri/{NAME}/judgements",
    f"thesauri/{NAME}/history",
    f"relations/{NAME}/judgements",
    f"relations/{NAME}/history",
    "glossary",
    "glossary/history",
    "glossary/export?accepted=true",
    "word-lists",
    "vectors",
)
FROM_THE_MODEL = ("terms/export", f"relations/{NAME}/export", f"sets/{NAME}/mentions/export", "models")


@pytest.fixture(scope="module")
def archive(furnished, tmp_path_factory):
    path = tmp_path_factory.mktemp("archive") / "furnished.tar.zst"
    path.write_bytes(b"".join(furnished.archive()))
    return path


@pytest.fixture
def files(archive):
    with tarfile.open(fileobj=io.BytesIO(zstd.decompress(archive.read_bytes()))) as tar:
        return {member.name: tar.extractfile(member).read() for member in tar}


def contents(corpus, paths):
    return {path: b"".join(corpus.transport.download(f"{corpus.path}/{path}")) for path in paths}


def mentions(corpus):
    return {mention["id"] for mention in corpus.relations.get(NAME).mentions()}


def test_another_workspace_imports_it_and_builds_the_model_anew(client, furnished, archive):
    copy = new_tenant(client, "write").client.corpora.create("copy")
    result = copy.restore(archive).wait(300)
    assert result == {
        "documents": 120,
        "sets": 2,
        "relations": 1,
        "thesauri": 1,
        "rebuilt": True,
        "notes": [],
    }
    assert contents(copy, STORED) == contents(furnished, STORED)
    assert mentions(copy) == mentions(furnished) != set()
    fields = copy.reload().fields
    assert (fields["up_to_date"], fields["stop_words"], fields["model"]["settings"]) == (
        True,
        ["the"],
        {"dimensions": 16},
    )


def test_the_operator_may_keep_the_model_and_go_on_working(cli, client, furnished, name, archive, tmp_path):
    assert cli("archive", "import", name, archive, "--keep-model").returncode == 0
    # An archive of an import is as good as the first, and owes nothing to the corpus that it came from.
    assert cli("archive", "export", name, "-o", tmp_path / "again.tar.zst").returncode == 0
    client.corpora.get(name).delete()
    copy = client.corpora.create(name)
    assert not copy.restore(tmp_path / "again.tar.zst", keep_model=True).wait(300)["rebuilt"]
    assert contents(copy, STORED + FROM_THE_MODEL) == contents(furnished, STORED + FROM_THE_MODEL)
    assert copy.expand(["cocaine", "opium"]) == furnished.expand(["cocaine", "opium"])

    (tmp_path / "more.txt").write_text("The courier sold opium in Denver.")
    copy.upload([tmp_path / "more.txt"])
    assert copy.build().wait(300)["new_shards"] == 1
    assert mentions(copy) > mentions(furnished)


def test_only_the_operator_may_keep_the_model(client, archive):
    with pytest.raises(termloom.ApiError, match="server's own key"):
        new_tenant(client).client.corpora.create("copy").restore(archive, keep_model=True)


def test_an_import_replaces_nothing(client, name, archive):
    corpus = client.corpora.create(name)
    corpus.sets.create("mine", ["a"])
    with pytest.raises(termloom.JobFailed, match="not empty"):
        corpus.restore(archive).wait(300)


def test_duckdb_reads_the_parquet_exports_back(furnished, tmp_path):
    for path, key in (("terms", "term"), (f"relations/{NAME}", "id"), (f"thesauri/{NAME}", "headword")):
        export = f"{furnished.path}/{path}/export"
        (tmp_path / "rows.parquet").write_bytes(
            b"".join(furnished.transport.download(export, {"format": "parquet"}))
        )
        read = duckdb.read_parquet(str(tmp_path / "rows.parquet")).select(key).fetchall()
        assert (
            {value for (value,) in read} == {row[key] for row in furnished.transport.lines(export)} != set()
        )


def pack(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, str):
                member.type, member.linkname, content = tarfile.SYMTYPE, content, b""
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return zstd.compress(packed.getvalue())


def edited(files, name, /, **changes):
    rows = [files[name]] if name.endswith(".json") else files[name].splitlines()
    return pack(
        {**files, name: "\n".join(json.dumps({**json.loads(row), **changes}) for row in rows).encode()}
    )


def in_documents(files, name, content):
    folder = json.loads(files["tables/shards.jsonl"].splitlines()[0])["documents_id"]
    return pack({**files, f"artifacts/{folder}/{name}": content})


def pickled_array():
    file = io.BytesIO()
    np.save(file, np.array([{}], object))
    return file.getvalue()


def compressed_table():
    file, table = io.BytesIO(), pa.table({"zeros": np.zeros(2**22)})
    with pa.ipc.new_file(file, table.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as writer:
        writer.write_table(table)
    return file.getvalue()


def manifest(fields):
    return json.dumps({"format": 1, "fields": fields}).encode()


# How to spoil an archive, and what the refusal says.
SPOILT = {
    "text": (lambda files: b"no archive", "not a whole"),
    "cut short": (lambda files: pack(files)[:-200], "not a whole"),
    "newer format": (lambda files: edited(files, "termloom.json", format=99), "newer release"),
    "newer tables": (lambda files: edited(files, "termloom.json", revision="9999"), "newer release"),
    "training": (
        lambda files: edited(files, "termloom.json", training={"epochs": 10**9}),
        "training settings",
    ),
    "path": (lambda files: pack({**files, "tables/../../escaped.jsonl": b""}), "it holds"),
    "link": (lambda files: pack({**files, "tables/shards.jsonl": "entity_sets.jsonl"}), "not a plain file"),
    "keys": (lambda files: pack({**files, "tables/api_keys.jsonl": b""}), "unknown table"),
    "jobs": (lambda files: pack({**files, "tables/jobs.jsonl": b""}), "unknown table"),
    "foreign row": (lambda files: edited(files, "tables/changes.jsonl", log_id="0" * 32), "outside it"),
    "edits": (
        lambda files: edited(files, "tables/changes.jsonl", edits={"a": 1}),
        "judgements cannot be read",
    ),
    "old row": (lambda files: pack({**files, "tables/set_changes.jsonl": b'{"set_id": "0"}'}), "outside it"),
    "foreign file": (
        lambda files: edited(files, "tables/thesauri.jsonl", artifact_id="0" * 32),
        "outside it",
    ),
    "type": (lambda files: edited(files, "tables/entity_sets.jsonl", version="one"), "entity_sets.version"),
    "name": (lambda files: edited(files, "tables/entity_sets.jsonl", name="a/b"), "entity_sets.name"),
    "twice": (lambda files: edited(files, "tables/entity_sets.jsonl", name="same"), "database refuses"),
    "options": (lambda files: edited(files, "tables/thesauri.jsonl", options={"epochs": 10**9}), "options"),
    "no documents": (lambda files: pack({**files, "tables/documents.jsonl": b""}), "documents are missing"),
    "pickle": (lambda files: in_documents(files, "more.pkl", pickle.dumps(0)), "cannot be read"),
    "pickled array": (lambda files: in_documents(files, "more.npy", pickled_array()), "cannot be read"),
    "compressed": (lambda files: in_documents(files, "more.arrow", compressed_table()), "cannot be read"),
    "field": (lambda files: in_documents(files, "manifest.json", manifest({"../x": {}})), "cannot be read"),
}


@pytest.mark.parametrize("case", SPOILT)
def test_a_spoilt_archive_is_refused_and_leaves_the_corpus_empty(client, http, name, files, case):
    spoil, message = SPOILT[case]
    corpus = client.corpora.create(name)
    job = http.post(f"{corpus.path}/archive?wait=60", content=spoil(files)).json()
    assert job["error"]["status"] in (409, 422) and message in job["error"]["detail"]
    assert not corpus.reload().fields["documents"] and not list(corpus.sets.list())
    corpus.delete()
