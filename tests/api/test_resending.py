"""What an upload does to the documents that came before it."""

import io
import json
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from termloom.jobs import submit

JAN = ["The printer on the third floor is on fire.", "Nobody can log in.", "Where is my parcel?"]
FEB = ["A truck was stolen at night.", "Please refund the blue kettle I bought.", "Our invoice has a typo."]


@pytest.fixture
def corpus(client, name):
    created = client.corpora.create(name, language="en", analyzer="plain")
    yield created
    created.delete()


@pytest.fixture
def send(http, corpus):
    """Gives added, replaced, unchanged and deleted, or the error's code."""

    def run(*names_and_contents, **options):
        files = [
            ("files", one) for one in zip(names_and_contents[::2], names_and_contents[1::2], strict=True)
        ]
        run.job = http.post(f"{corpus.path}/documents", params={"wait": 60, **options}, files=files).json()
        if run.job["state"] == "failed":
            return run.job["error"]["code"]
        return [run.job["result"][what] for what in ("added", "replaced", "unchanged", "deleted")]

    return run


def texts(corpus, **narrowed):
    return sorted(one["beginning"] for one in corpus.documents.list(**narrowed))


def table(lines, ids=None, format="csv"):
    rows = [
        {"id": id, "text": line} if ids else {"text": line}
        for id, line in zip(ids or lines, lines, strict=False)
    ]
    cells, file = [list(rows[0]), *(list(row.values()) for row in rows)], io.BytesIO()
    if format == "parquet":
        pq.write_table(pa.Table.from_pylist(rows), file)
    elif format == "xlsx":
        book = openpyxl.Workbook()
        for row in cells:
            book.active.append(row)
        book.save(file)
    else:
        written = map(json.dumps, rows) if format == "jsonl" else (",".join(map(str, row)) for row in cells)
        file.write("\n".join(written).encode())
    return file.getvalue()


def zipped(**members):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(f"{name}.csv", content)
    return file.getvalue()


def test_ids_that_count_rows_do_not_overwrite_another_file(send, corpus):
    send("jan.csv", table(JAN, [1, 2, 3]))
    for format, ids in {"xlsx": [0, 1, 2], "parquet": [3, 1, 2], "jsonl": [1, 2], "csv": [1, 2, 3]}.items():
        assert send(f"feb.{format}", table(FEB, ids, format)) == "ids_count_rows"
    detail = send.job["error"]["detail"]
    assert all(words in detail for words in ("feb.csv", "jan.csv", "=replace", "=keep"))
    assert send("feb.csv", table(["", *FEB], [1, 2, 3, 4])) == "ids_count_rows"
    assert send("a.zip", zipped(feb=table(FEB, [1, 2, 3]))) == "ids_count_rows"
    assert send("jan.csv", table(FEB, [1, 2, 3])) == "ids_count_rows"  # Another folder's.
    assert texts(corpus) == sorted(JAN)

    assert send("feb.csv", table(FEB, [4, 5, 6])) == [3, 0, 0, 0]
    assert send("jan.csv", table([*JAN, "One more."], [1, 2, 3, 4])) == "ids_count_rows"
    assert send("fixes.csv", table(["It works again."], [5])) == [0, 1, 0, 0]
    assert send("jan-2.csv", table([*JAN[:2], "It has come."], [1, 2, 3])) == [0, 1, 2, 0]
    assert corpus.documents.put("1", "The fire is out.").wait()["replaced"] == 1
    assert send("mar.csv", table(FEB, [1, 2, 3]), on_conflict="replace") == [0, 3, 0, 0]
    assert send("apr.csv", table(JAN, [1, 2, 3]), mirror=True) == [0, 3, 0, 3]


@pytest.mark.parametrize("together", [False, True])
def test_files_that_were_both_kept_stay_apart(send, corpus, together):
    jan, feb = ("jan.csv", table(JAN, [1, 2, 3])), ("feb.csv", table(FEB, [1, 2, 3]))
    if together:
        assert send(*jan, *feb) == [6, 0, 0, 0]
    else:
        assert send(*jan) == send(*feb, on_conflict="keep") == [3, 0, 0, 0]
    assert send(*feb) == [0, 0, 3, 0]
    assert send("feb.csv", table([*FEB[:2], "Corrected."], [1, 2, 3])) == [1, 0, 2, 1]
    assert send("jan.csv", table(["Mended.", *JAN[1:]], [1, 2, 3])) == [0, 1, 2, 0]
    assert texts(corpus) == sorted([*JAN[1:], *FEB[:2], "Corrected.", "Mended."])


def test_a_file_sent_again_replaces_all_that_came_from_it(send, corpus):
    send("a.csv", table(JAN), "b.csv", table(FEB, "xyz"), "c.zip", zipped(p=table(JAN), q=table(FEB)))
    assert send("a.csv", table([*JAN[:2], "Found it."])) == [1, 0, 2, 1]
    assert send("a.csv", table([JAN[0], "Now all can."])) == [1, 0, 1, 2]
    assert texts(corpus, file="a.csv") == sorted([JAN[0], "Now all can."])
    assert send("b.csv", table(FEB[:1], "x")) == [0, 0, 1, 2]
    assert send("c.zip", zipped(p=table(JAN))) == [0, 0, 3, 3]
    with_column = "\n".join(["text,year", *(f"{line},2020" for line in JAN)])
    assert send("c.zip", zipped(p=with_column)) == [3, 0, 0, 3]
    send("one.csv", table(["The printer is brokn."]))
    assert send("one.csv", table(["The printer is broken."])) == [1, 0, 0, 1]

    deleted = corpus.documents.delete(files=["c.zip", "./b.csv.gz", "none.csv"]).wait()
    assert deleted == {"deleted": 4, "unknown": ["none.csv"]}
    assert {one["file"] for one in corpus.documents.list()} == {"a.csv", "one.csv"}


def test_a_file_without_ids_is_known_by_its_name(send, corpus):
    for lines in (JAN[:1], FEB[:1], JAN, FEB[1:]):
        send("tickets.csv", table(lines))
        assert texts(corpus) == sorted(lines)
    assert send.job["result"]["warning_counts"] == {"replaced_file": 1}
    assert send("tickets.csv", table(JAN), on_conflict="keep") == [3, 0, 0, 0]
    assert send("tickets.csv", table([*JAN[:2], "Found it."])) == [1, 0, 2, 1]
    assert send.job["result"]["warning_counts"] == {"same_name": 1}
    assert send("tickets.csv", table(FEB[1:2]), on_conflict="replace") == [0, 0, 1, 4]

    alerts = [f"The disk of host {number} is full." for number in range(24)]
    send("alerts.csv", table(alerts[:12]))
    assert send("alerts.csv", table(alerts[12:])) == "file_differs"
    assert send("alerts.csv", table([line.replace("disk", "disc") for line in alerts[:12]])) == [12, 0, 0, 12]


def rows(spelt):
    """ "a b'" is the rows with the ids a and b, of which b has changed."""
    names = spelt.split()
    return table([f"Ticket {name}." for name in names], [name.rstrip("'") for name in names], "jsonl")


@pytest.mark.parametrize(
    ("versions", "outcome"),
    [
        (["a b", "b' c"], "a b' c"),  # Deltas.
        (["a b", "a'"], "a' b"),
        (["a b", "c", "a' b' d", "d e", "c e"], "a' b' c d e"),
        (["a b c d", "d e f g h"], "a b c d e f g h"),
        (["a b", "a"], "a"),  # Corrections.
        (["a b c", "b c'"], "b c'"),
        (["a b c", "a b' d"], "a b' d"),
        (["a b c", "a' b c", "a' b d"], "a' b d"),
        (["a b", "a' b' c"], "a' b' c"),
        (["1 2 3", "1 2'"], "1 2'"),
        (["a b c", "b c d"], "file_differs"),  # Either.
        (["c b a", "d c b"], "file_differs"),
        (["a b c", "a' b'"], "file_differs"),
        (["1 2 3", "1'"], "file_differs"),
        (["a b c d e f g h i j k l", "a"], "file_differs"),
    ],
)
def test_a_delta_adds_to_its_namesakes_and_a_whole_file_replaces_them(send, corpus, versions, outcome):
    answers = [send("a.jsonl", rows(version)) for version in versions]
    if outcome == "file_differs":
        assert answers[-1] == outcome
        assert all(way in send.job["error"]["detail"] for way in ("=replace", "=keep", "merge"))
        outcome = versions[0]
    assert texts(corpus) == sorted(f"Ticket {name}." for name in outcome.split())


def test_a_removed_row_goes_when_the_others_are_numbered_anew(send, corpus):
    for lines in (JAN, JAN[1:], JAN[2:]):
        send("a.csv", table(lines, [1, 2, 3]))
        assert texts(corpus) == sorted(lines)


def test_a_file_that_is_broken_or_merged_deletes_nothing(send):
    send("a.jsonl", whole := rows("a b c"))
    assert send("a.jsonl", whole[:-5]) == [0, 0, 2, 0]
    assert send.job["result"]["warning_counts"] == {"kept_documents": 1}
    assert send("a.jsonl", rows("b c d"), on_conflict="merge") == [1, 0, 2, 0]


def test_a_file_with_a_masked_name_is_replaced_and_deleted(send, corpus):
    corpus.transport.call("PUT", corpus.path, json={"mask": ["email"]})
    for user, lines in (("ann", JAN), ("bob", FEB), ("ann", JAN[:1])):
        send(f"{user}@example.org/notes.csv", table(lines))
    assert texts(corpus) == sorted([JAN[0], *FEB])
    assert corpus.documents.delete(files="ann@example.org/notes.csv").wait()["deleted"] == 1
    [listed] = {one["file"] for one in corpus.documents.list()}
    assert "bob" not in listed and texts(corpus, file=listed) == sorted(FEB)
    assert corpus.documents.delete(files=listed).wait()["deleted"] == 3


def test_parts_are_known_by_their_record_and_not_by_their_ids(send, corpus):
    send("big.txt", "A line of the file.\n" * 320_000, "rows.csv", table(JAN, ["ep", "ep#part-2"]))
    assert corpus.documents.put("ep", "A new text.").wait()["deleted"] == 0
    assert corpus.documents.delete("ep").wait()["deleted"] == 1
    assert corpus.documents.delete("big.txt#part-2").wait()["deleted"] == 1
    assert corpus.documents.put("big.txt#part-3", "Corrected.").wait()["replaced"] == 1
    assert corpus.documents.delete("big.txt").wait()["deleted"] == 3
    assert [one["id"] for one in corpus.documents.list()] == ["ep#part-2"]


def test_a_split_s_copies_know_their_file(send, corpus, client):
    send("a.csv", table(JAN), "b.csv", table(FEB))
    [made] = corpus.split().wait(120)["corpora"]
    client.jobs.get(made["job"]).wait(120)
    assert client.corpora.get(made["name"]).documents.delete(files="a.csv").wait()["deleted"] == 3


def test_paging_outlasts_deletions_and_the_rewriting_of_shards(send, corpus, http):
    ids = [f"{file}{row}" for file in "abc" for row in range(4)]
    for start in (0, 4, 8):
        send(f"{start}.csv", table([*JAN, FEB[0]], ids[start : start + 4]))
    seen, cursor = [], {}
    while cursor is not None:
        page = http.get(f"{corpus.path}/documents", params={"limit": 5, **cursor}).json()
        seen += [one["id"] for one in page["items"]]
        if not cursor:
            corpus.documents.delete(seen[:3]).wait()
            submit(corpus.transport, f"{corpus.path}/preprocessings", {}).wait(300)
            corpus.documents.put("late", "A text.").wait()
        cursor = page["next"] and {"cursor": page["next"]}
    assert seen == [*ids, "late"]


def test_commands_offer_both_ways_on_and_delete_a_file(cli, corpus, tmp_path):
    for month, lines in {"jan": JAN, "feb": FEB}.items():
        (tmp_path / f"{month}.csv").write_bytes(table(lines, [1, 2, 3]))
    corpus.upload([tmp_path / "jan.csv"]).wait()
    refused = cli("corpora", "add", corpus.name, tmp_path / "feb.csv")
    assert refused.returncode and "--on-conflict" in refused.stderr
    assert (
        "3 added" in cli("corpora", "add", corpus.name, tmp_path / "feb.csv", "--on-conflict", "keep").stderr
    )
    assert "3 deleted" in cli("documents", "delete", corpus.name, "--file", "jan.csv", "--yes").stderr
    assert texts(corpus) == sorted(FEB)


def test_long_integers_and_lines_outlast_every_way_out_and_in(send, corpus, client, tmp_path):
    long = 12345678901234567890123
    send("a.md", "The dealer sold cocaine,\n\nand heroin in Boston.")
    for step in (0, 1):
        corpus.documents.put(f"put-{step}", "The gang sold heroin.", {"n": long + step}).wait()
    corpus.build().wait(300)
    where = {"n": {"gt": long}}
    answers = corpus.documents.list(where), corpus.concordance("gang", where), [corpus.documents.get("put-1")]
    assert [[one["meta"] for one in answer] for answer in answers] == [[{"n": long + 1}]] * 3
    exported = b"".join(corpus.export())
    assert "\n" in json.loads(exported.splitlines()[0])["text"]
    assert send("export.jsonl", exported) == [0, 0, 3, 0]
    assert len(texts(corpus, file="a.md")) == 1

    assert corpus.documents.delete(where={"n": long}).wait()["deleted"] == 1
    (tmp_path / "archive").write_bytes(b"".join(corpus.archive()))
    copy = client.corpora.create(f"{corpus.name}-copy")
    copy.restore(tmp_path / "archive").wait(300)
    assert list(copy.documents.list()) == list(corpus.documents.list())
