"""A corpus's masks cover what it has stored, imported and quoted, and no reader can test a guess."""

import io
import json
import socket
import tarfile
from urllib.parse import urlsplit

import pytest
from backports import zstd

import termloom
from termloom.jobs import submit
from tests.api.tenants import new_tenant
from tests.leftovers import files_holding
from tests.waiting import eventually

ADDRESS, NUMBER = "vorzik@example.org", "4155550188"
MASKS = {"mask": ["email", "phone"]}


def word(number, form, more="_"):
    return f"{number}\t{form}\t{form}\tX\t_\t_\t{number - 1}\tdep\t_\t{more}\n"


FILES = {
    "ids.csv": f"id,text,{ADDRESS}\n{NUMBER},The dealer wrote to {ADDRESS} today.,x\nb,The gang sold it.,\n",
    "rows.csv": f"text\nPlease call {NUMBER} soon.\nPlease call 4155550199 soon.\nNothing to hide here.\n",
    f"from {ADDRESS}.txt": "The courier sold opium.",
    f"box {NUMBER}.jsonl": '{"id": "own", "text": "Only its file has a number."}',
    "tree.conllu": f"# text = Ask {ADDRESS}\n{word(1, 'Ask')}{word(2, ADDRESS, f'Norm={ADDRESS}')}\n",
    f"empty {ADDRESS}.txt": "",
}


@pytest.fixture
def files(tmp_path):
    for name, content in FILES.items():
        (tmp_path / name).write_text(content)
    return [tmp_path / name for name in FILES]


def documents(corpus):
    return {row["id"]: row for row in map(json.loads, b"".join(corpus.export()).splitlines())}


def quotes(answer):
    return "vorzik" in repr(answer) or NUMBER in repr(answer)


def changes(result):
    return {what: result[what] for what in ("added", "replaced", "deleted") if result[what]}


def archive_of(corpus, path):
    path.write_bytes(b"".join(corpus.archive()))
    return path


def header_of(archive):
    with tarfile.open(fileobj=io.BytesIO(zstd.decompress(archive.read_bytes()))) as tar:
        return json.load(tar.extractfile("termloom.json"))


def test_masks_that_are_turned_on_one_by_one_cover_what_is_stored(cli, client, http, name, files):
    corpus = client.corpora.create(name, files)
    corpus.sets.create("drugs", ["opium"])
    tagging = {"sets": ["drugs"], "documents": [{"id": ADDRESS, "text": "opium"}]}
    assert quotes(submit(client.transport, f"{corpus.path}/taggings", tagging).wait(60))
    assert "4 masked, 1 dropped" in cli("corpora", "mask", name, "--mask", "phone").stderr

    assert http.put(corpus.path, json=MASKS).json()["masking"]
    assert len(masked := documents(corpus)) == 7 and not quotes(masked)
    assert corpus.reload().fields["masking"] is None
    assert not quotes(http.get("/jobs", params={"corpus": name}).text)
    assert not quotes(corpus.transport.call("GET", f"{corpus.path}/documents"))
    result = corpus.upload(files).wait(60)
    assert (changes(result), result["unchanged"], result["warnings"]) == ({}, 7, [])
    assert corpus.documents.delete([NUMBER]).wait(60)["deleted"] == 1


@pytest.mark.slow
def test_the_clear_text_leaves_the_model_and_the_disk(client, server, name):
    corpus = client.corpora.create(name, language="en", analyzer="plain")
    corpus.documents.put("blenquar@example.org", "Write to blenquar@example.org about opium.").wait(60)
    corpus.build(dimensions=8).wait(120)
    corpus.add_masks(["email"])
    assert "blenquar" not in repr(list(corpus.concordance("opium")))
    assert b"opium" in b"".join(corpus.export("conllu"))
    if server.data:
        eventually(lambda: not files_holding(server.data, "blenquar"), 90, 1)


def test_an_upload_whose_client_hangs_up_leaves_the_store(client, server, name):
    corpus, address = client.corpora.create(name, **MASKS), urlsplit(server.url)
    head = f"POST /v1{corpus.path}/documents?filename=a.txt HTTP/1.1\r\nHost: a\r\n"
    head += f"Authorization: Bearer {server.key}\r\nContent-Length: {2**26}\r\n\r\n"
    with socket.create_connection((address.hostname, address.port)) as connection:
        connection.sendall(head.encode() + b"hungup@example.org " * 2**19)
        if server.data:
            eventually(lambda: files_holding(server.data / "store", "hungup@"))
        connection.shutdown(socket.SHUT_WR)
        assert b" 400 " in connection.recv(100)
    assert not server.data or not files_holding(server.data / "store", "hungup@")


def test_a_document_that_was_also_sent_with_the_mask_stays_once(client, name, files):
    corpus = client.corpora.create(name, files[:1])
    files[0].write_text(f"id,text\n{NUMBER},The later text.\n")
    corpus.upload(files[:1], on_conflict="merge", **MASKS).wait(60)
    assert corpus.add_masks(**MASKS).wait(60) == {"masked": 0, "duplicates": 1}
    assert sorted(row["text"] for row in documents(corpus).values()) == [
        "The gang sold it.",
        "The later text.",
    ]


def test_a_file_that_is_sent_with_a_mask_does_not_land_beside_its_clear_copy(client, name, files):
    corpus = client.corpora.create(name, files[2:3])
    with pytest.raises(termloom.TermloomError, match=r"from \*+ is stored without the mask"):
        corpus.upload(files[2:3], **MASKS).wait(60)
    assert len(documents(corpus)) == 1


def test_a_corpus_that_cannot_be_masked_is_not_served_until_the_mask_is_off(client, http, name):
    corpus = client.corpora.create(name)
    corpus.documents.put("a", "a" * 200 + "!").wait(60)
    assert http.put(corpus.path, json={"mask_patterns": ["("]}).json()["code"] == "invalid_pattern"
    http.put(corpus.path, json={"mask_patterns": [r"(a|aa)+$"]})
    with pytest.raises(termloom.ApiError, match=r"backtracks too long.*take the mask off"):
        corpus.documents.get("a")
    http.put(corpus.path, json={"mask_patterns": []})
    assert corpus.documents.get("a")["text"].endswith("a!")


def test_a_split_hands_its_masks_to_the_copies_that_it_made_before(client, name, files):
    corpus = client.corpora.create(name, files[:1], language="en")
    for masks in ({"mask": []}, MASKS):
        corpus.add_masks(**masks)
        [made] = corpus.split(0.9).wait(60)["corpora"]
        client.jobs.get(made["job"]).wait(60)
    assert documents(client.corpora.get(made["name"])) == documents(corpus) and not quotes(documents(corpus))


@pytest.mark.parametrize("keep_model", [False, True])
def test_an_archive_that_comes_into_a_masked_corpus_is_masked(client, name, files, tmp_path, keep_model):
    clear = client.corpora.create(f"{name}-clear", files, "en", "plain", mask_patterns=["opium"])
    clear.build(dimensions=8).wait(120)
    corpus = client.corpora.create(name, **MASKS)
    corpus.restore(archive_of(clear, tmp_path / "a.tar.zst"), keep_model).wait(120)
    assert not quotes(documents(corpus))
    assert not quotes(b"".join(corpus.export("conllu")))
    assert not quotes(zstd.decompress(b"".join(corpus.archive())))
    fields = corpus.reload().fields
    assert (fields["mask"], fields["mask_patterns"]) == (["email", "phone"], ["opium"])
    assert changes(corpus.upload(files).wait(60)) == {}


def test_only_a_writer_s_archive_holds_the_key_of_masked_ids(client, files, tmp_path):
    home, abroad = new_tenant(client, "write"), new_tenant(client, "write")
    corpus = home.client.corpora.create("c", **MASKS)
    corpus.upload(files, stamp="of-the-names").wait(60)
    as_read = new_tenant(client, "read", home.workspace).client.corpora.get("c")
    full, keyless = archive_of(corpus, tmp_path / "w.tar.zst"), archive_of(as_read, tmp_path / "r.tar.zst")
    for secret in (header_of(full)["corpus"]["mask_key"], "of-the-names"):
        assert secret.encode() not in zstd.decompress(keyless.read_bytes()) and secret not in repr(
            as_read.fields
        )

    for tenant, archive in ((abroad, full), (home, keyless)):
        copy = tenant.client.corpora.create("copy")
        assert copy.restore(archive).wait(60)["notes"] == []
        assert changes(copy.upload(files).wait(60)) == {}
    stranger = new_tenant(client, "write").client.corpora.create("copy")
    assert "read key" in stranger.restore(keyless).wait(60)["notes"][0]
    assert (
        header_of(archive_of(stranger, tmp_path / "s"))["mask_key_digest"]
        != header_of(full)["mask_key_digest"]
    )


def test_text_to_tag_is_masked_before_it_is_recorded(client, http, name):
    corpus = client.corpora.create(name, language="en", **MASKS)
    corpus.sets.create("drugs", ["opium", "vorzik"])
    given = [
        {"id": f"{who}@example.org", "text": f"Ask {ADDRESS} for opium."} for who in ("vorzik", "someon")
    ]
    body, headers = {"sets": ["drugs"], "documents": given}, {"Idempotency-Key": f"{name}{ADDRESS}"}
    tagged = http.post(f"{corpus.path}/taggings?wait=60", json=body, headers=headers).json()["result"]
    assert [one["id"] for one in tagged["documents"]] == [f"{'*' * 18}#0", f"{'*' * 18}#1"]
    [mention] = tagged["documents"][0]["mentions"]
    assert given[0]["text"][mention["start"] : mention["end"]] == "opium"
