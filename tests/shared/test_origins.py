"""Documents that 0.1.0 stored get their order, their upload and their parts."""

from alembic import command
from sqlalchemy import MetaData, Table, select

from termloom_shared.database import Database
from termloom_shared.documents import later_parts
from termloom_shared.migrations import alembic_config, migrate
from termloom_shared.records.corpora import DocumentEntry

MASKED = "*****.txt#0123456789abcdef"
# Id and file as stored, then `sent_as` and `part_of`.
ENTRIES = [
    ("big.txt", "big.txt", "big.txt", None),
    ("big.txt#part-3", "big.txt", "big.txt", "big.txt"),
    ("ep#part-2", "rows.csv", "rows.csv", None),
    ("put#part-2", "document.jsonl", "", None),
    ("d/a.zip/b.tar/c.txt#part-2", "d/a.zip/b.tar/c.txt", "d/a.zip", "d/a.zip/b.tar/c.txt"),
    (f"{MASKED}#part-2", "*****.txt", "*****.txt", MASKED),
]


def insert(connection, name, **given):
    table = Table(name, MetaData(), autoload_with=connection)
    required = {one.name: one.type.python_type for one in table.c if not one.nullable}
    blanks = {column: kind() if kind in (str, int, float) else {} for column, kind in required.items()}
    connection.execute(table.insert().values(blanks | given))


def test_the_migration_tells_parts_from_rows_with_such_ids(url):
    database = Database(url)
    with database.write() as session:
        command.upgrade(alembic_config(connection := session.connection()), "0001")
        insert(connection, "corpora", id="c")
        insert(connection, "artifacts", id="a", corpus_id="c")
        insert(connection, "shards", id="s", corpus_id="c", documents_id="a", position=3, state="live")
        for row, (id, file, *_) in enumerate(ENTRIES):
            insert(connection, "documents", shard_id="s", row=row, id=id, file=file)
    migrate(database)
    with database.read() as session:
        entries = session.scalars(select(DocumentEntry).order_by(DocumentEntry.serial)).all()
        assert [(one.sent_as, one.part_of) for one in entries] == [entry[2:] for entry in ENTRIES]
        assert [divmod(one.serial, 2**32) for one in entries] == [(3, row) for row in range(len(ENTRIES))]
        assert [one.id for one in later_parts(session, "c", ["big.txt", "ep", "put"])] == ["big.txt#part-3"]
