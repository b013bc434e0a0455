"""Migrations and transactions, on SQLite and on PostgreSQL."""

import os
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import MetaData, Table, exc, func, select, text

from termloom_shared.database import Database
from termloom_shared.errors import Conflict
from termloom_shared.ledger.dispatch import line_of
from termloom_shared.ledger.ledger import find_job
from termloom_shared.migrations import alembic_config, migrate
from termloom_shared.outages import Outage
from termloom_shared.records.artifacts import Artifact
from termloom_shared.records.base import Record
from termloom_shared.records.corpora import CorpusRecord, DocumentEntry, Shard
from termloom_shared.revisions import check_revision
from termloom_shared.schemas.documents import MAX_ID_LENGTH


@pytest.fixture
def database(url):
    migrate(opened := Database(url))
    return opened


def add_corpus(database, name="a"):
    with database.write() as session:
        session.add(corpus := CorpusRecord(workspace="w", name=name))
    return corpus.id


def test_migrations_give_exactly_the_records_and_may_be_repeated(database):
    add_corpus(database)
    migrate(database)
    check_revision(database)
    with database.read() as session:
        assert compare_metadata(MigrationContext.configure(session.connection()), Record.metadata) == []
        assert session.scalar(select(CorpusRecord.name)) == "a"


def test_a_migration_counts_the_children_that_a_parent_is_waiting_for(url):
    states = {"parent": "waiting", "ended": "succeeded", "queued": "queued"}
    with (database := Database(url)).write() as session:
        command.upgrade(alembic_config(session.connection()), "0009")
        jobs = Table("jobs", MetaData(), autoload_with=session.connection())
        required = [one for one in jobs.c if not one.nullable and not one.primary_key]
        blank = {one.name: {str: "", int: 0, float: 0}.get(one.type.python_type, {}) for one in required}
        for name, state in states.items():
            row = {"id": name, "state": state, "queue": "batch", "weight": 7, "language": "en"}
            row |= {
                "parent_id": None if name == "parent" else "parent",
                "finished_at": 1 if name == "ended" else None,
            }
            session.execute(jobs.insert().values(blank | row))
    migrate(database)
    with database.read() as session:
        parent, queued = find_job(session, "parent"), find_job(session, "queued")
    assert (parent.children_left, parent.weight_left, queued.line) == (1, 7, line_of(queued))


def test_several_hosts_may_migrate_at_once(url):
    settings = {
        "TERMLOOM_DATABASE_URL": url,
        "TERMLOOM_REDIS_URL": "unix://none",
        "TERMLOOM_STORE_URL": "none",
    }
    command = [sys.executable, "-m", "termloom_deploy.steps", "migrate"]
    hosts = [subprocess.Popen(command, env={**os.environ, **settings}) for _ in range(2)]
    assert [host.wait(120) for host in hosts] == [0, 0]
    check_revision(Database(url))


def test_a_database_that_is_not_migrated_is_refused(url):
    with pytest.raises(Conflict, match="not migrated"):
        check_revision(Database(url))


def test_a_newer_database_is_refused_by_migrations_and_by_servers(database, url):
    with database.write() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(Conflict, match="newer release"):
        migrate(database)
    settings = {
        "TERMLOOM_DATABASE_URL": url,
        "TERMLOOM_REDIS_URL": "unix://none",
        "TERMLOOM_STORE_URL": "none",
    }
    arguments = (
        ["termloom_api", "--bind", "127.0.0.1:0"] if database.is_sqlite else ["termloom_worker", "batch"]
    )
    finished = subprocess.run(
        [sys.executable, "-m", *arguments],
        env={**os.environ, **settings},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert finished.returncode == 1 and "newer release wrote. Upgrade Termloom." in finished.stderr


def test_writers_take_turns(database, url):
    corpus_id = add_corpus(database)

    def count(own, scopes):
        for _ in range(20):
            with own.write(*scopes) as session:
                session.get_one(CorpusRecord, corpus_id).revision += 1

    scopes = [(), (corpus_id,), (corpus_id, "other"), ("other", corpus_id)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(count, [Database(url) for _ in range(4)], scopes))
    with database.read() as session:
        assert session.get_one(CorpusRecord, corpus_id).revision == 80


def test_a_snapshot_sees_one_moment_and_blocks_no_writer(database):
    with database.snapshot() as session:
        assert session.scalar(select(func.count(CorpusRecord.id))) == 0
        add_corpus(database)
        assert session.scalar(select(func.count(CorpusRecord.id))) == 0


def test_a_mistaken_statement_is_no_outage(database):
    with pytest.raises(exc.DBAPIError), database.read() as session:
        session.execute(text("SELECT * FROM absent"))


def test_the_longest_document_id_can_be_indexed(database):
    corpus_id, chance = add_corpus(database), random.Random(0)
    document_id = "".join(chr(chance.randrange(0x20000, 0x2A000)) for _ in range(MAX_ID_LENGTH))
    with database.write() as session:
        session.add(Artifact(id="a", corpus_id=corpus_id, kind="", recipe="", prefix="", files={}))
        session.flush()
        sizes = {"position": 0, "rows": 1, "live_rows": 1, "characters": 0}
        session.add(Shard(id="s", corpus_id=corpus_id, state="live", documents_id="a", **sizes))
        session.flush()
        session.add(DocumentEntry(shard_id="s", row=0, id=document_id, digest=0, file=""))
    with database.read() as session:
        assert session.scalar(select(DocumentEntry.row).filter_by(id=document_id)) == 0


@pytest.mark.parametrize("url", ["postgresql"], indirect=True)
def test_a_writer_that_falls_silent_loses_its_turn_and_its_changes(database, url):
    with pytest.raises(Outage), database.write() as session:
        session.add(CorpusRecord(workspace="w", name="silent"))
        session.flush()
        started = time.monotonic()
        add_corpus(Database(url), "next")
        assert time.monotonic() - started < 15
    with database.read() as session:
        assert session.scalars(select(CorpusRecord.name)).all() == ["next"]
