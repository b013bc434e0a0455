import random
import time
from pathlib import Path

import numpy as np
import pytest
from sqlalchemy import delete, text

from termloom_shared.database import Database
from termloom_shared.erasing import Eraser
from termloom_shared.migrations import migrate
from termloom_shared.records.artifacts import Garbage
from termloom_shared.records.jobs import BATCH, JobRecord, JobState
from termloom_shared.storage.opened import OpenArtifacts
from tests.leftovers import files_holding


def end_a_cleanup(session):
    ended = {"state": JobState.SUCCEEDED, "created_at": 0, "finished_at": time.time()}
    session.add(JobRecord(id="j", root_id="j", kind="cleanup", params={}, queue=BATCH, **ended))


def test_no_copy_of_a_deleted_row_stays_in_the_databases_pages(url, tmp_path):
    database, chance = Database(url), random.Random(1)
    migrate(database)
    eraser = Eraser(database, "worker")
    with database.write() as session:  # Enough for rows to move between pages.
        for _ in range(3000):
            prefix = f"{chance.random()}{chance.choice(['quokka', 'wombat']) * chance.randrange(1, 30)}"
            session.add(Garbage(prefix=prefix, not_before=0))
            session.flush()

    def holders():
        if database.is_sqlite:
            return files_holding(tmp_path, "quokka")
        with database.read() as session:
            session.execute(text("CHECKPOINT"))
            folder = "current_setting('data_directory') || '/base/' || oid"
            own = text(f"SELECT {folder} FROM pg_database WHERE datname = current_database()")
            return files_holding(session.scalar(own), "quokka")

    with database.write() as session:
        session.execute(delete(Garbage).where(Garbage.prefix.contains("quokka")))
    eraser.erase()
    assert holders(), "Emptying the log is not enough."
    with database.write() as session:
        end_a_cleanup(session)
    eraser.erase()
    assert holders() == []


def test_a_reader_only_puts_off_the_emptying_of_the_log_and_stalls_no_writer(backends, tmp_path):
    database = backends.database
    with database.write() as session:
        session.add(Garbage(prefix="quokka", not_before=0))
    with database.snapshot() as reader:
        assert reader.get(Garbage, "quokka")
        with database.write() as session:
            session.execute(delete(Garbage))
        started = time.monotonic()
        backends.erase_leftovers()
        assert time.monotonic() - started < 10  # A writer's own patience is 30 s.
        assert files_holding(tmp_path, "quokka")
    Eraser(database, "worker").erase()
    assert files_holding(tmp_path, "quokka") == []


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="It reads Linux's list of mappings.")
def test_a_deleted_artifact_is_unmapped_and_the_others_stay_open(tmp_path):
    def load(_kind, folder):
        cycle = [np.load(folder / "a.npy", mmap_mode="r")]
        cycle.append(cycle)
        return cycle

    opened = OpenArtifacts(24)
    for name in ("kept", "gone"):
        (tmp_path / name).mkdir()
        np.save(tmp_path / name / "a.npy", np.arange(9))
    kept = opened.get(load, None, tmp_path / "kept", 1)
    opened.get(load, None, tmp_path / "gone", 1)
    (tmp_path / "gone/a.npy").unlink()
    (tmp_path / "gone").rmdir()
    assert f"{tmp_path}/gone" in Path("/proc/self/maps").read_text()
    opened.close_deleted()
    assert f"{tmp_path}/gone" not in Path("/proc/self/maps").read_text()
    assert opened.get(load, None, tmp_path / "kept", 1) is kept
