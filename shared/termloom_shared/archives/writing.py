"""Streams a corpus's archive, as the corpus was at one moment."""

import tarfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path

import orjson
from backports import zstd
from sqlalchemy import ColumnElement, Table, delete, exists, select, update
from sqlalchemy.orm import Session

from termloom_shared.archives.layout import (
    ARTIFACTS,
    CONTENTS,
    CORPORA,
    HEADER,
    MODELS,
    SHARDS,
    TOMBSTONES,
    artifact_folder,
    rows_file,
)
from termloom_shared.backends import Backends
from termloom_shared.database import now
from termloom_shared.outages import Outage
from termloom_shared.ownership import owned_by, target_of
from termloom_shared.plain import FORMAT_VERSION, Json, digest
from termloom_shared.records.artifacts import Hold
from termloom_shared.records.corpora import ModelShard, ShardState, current_model
from termloom_shared.records.relations import RelationRecord
from termloom_shared.revisions import REVISIONS
from termloom_shared.storage.store import chunks_of

Member = tuple[str, int, Iterable[bytes]]  # Name, size, content.

_HOLD_SECONDS = 600


def write_archive(backends: Backends, corpus_id: str, with_mask_key: bool) -> Iterator[bytes]:
    """The key lets an imported corpus know its masked ids again, and anyone test guesses at them."""
    compressor = zstd.ZstdCompressor(options={zstd.CompressionParameter.checksum_flag: 1})
    with _holding_files(backends, corpus_id) as hold_id, backends.cache.scratch() as folder:
        renew_at = time.monotonic() + _HOLD_SECONDS / 2
        for block in _as_tar(_members(backends, corpus_id, folder, with_mask_key)):
            if time.monotonic() > renew_at:
                renew_at = time.monotonic() + _HOLD_SECONDS / 2
                with backends.database.write(corpus_id) as session:
                    session.execute(
                        update(Hold).filter_by(id=hold_id).values(until=now(session) + _HOLD_SECONDS)
                    )
            if compressed := compressor.compress(block):
                yield compressed
    yield compressor.flush()


@contextmanager
def _holding_files(backends: Backends, corpus_id: str) -> Iterator[str]:
    with backends.database.write(corpus_id) as session:
        session.add(hold := Hold(corpus_id=corpus_id, until=now(session) + _HOLD_SECONDS))
    try:
        yield hold.id
    finally:
        with suppress(Outage), backends.database.write(corpus_id) as session:
            if session.scalar(delete(Hold).filter_by(id=hold.id).returning(Hold.id)):
                backends.ledger.request_cleanup(session, corpus_id)


def _members(backends: Backends, corpus_id: str, folder: Path, with_mask_key: bool) -> Iterator[Member]:
    # The rows go to disk first, so that a slow download keeps no transaction open.
    with backends.database.snapshot() as session:
        header = orjson.dumps(_header(session, corpus_id, with_mask_key), option=orjson.OPT_INDENT_2)
        referenced: set[str] = set()
        in_use = _in_use(session, corpus_id)
        for table in CONTENTS:
            references = [column.name for column in table.c if target_of(column) is ARTIFACTS]
            with (folder / table.name).open("wb") as file:
                for row in _rows(session, table, owned_by(corpus_id, table, in_use)):
                    referenced.update(row[name] for name in references)
                    file.write(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE))
        artifacts = _with_derived(
            list(_rows(session, ARTIFACTS, ARTIFACTS.c.corpus_id == corpus_id)), referenced
        )
    (folder / ARTIFACTS.name).write_bytes(b"".join(orjson.dumps(row) + b"\n" for row in artifacts))

    yield HEADER, len(header), [header]
    for table in (ARTIFACTS, *CONTENTS):
        yield rows_file(table), (folder / table.name).stat().st_size, chunks_of(folder / table.name)
    for artifact in artifacts:
        for name, entry in artifact["files"].items():
            content = backends.store.stream(f"{artifact['prefix']}/{name}", entry)
            yield f"{artifact_folder(artifact['id'])}/{name}", entry[0], content


def _in_use(session: Session, corpus_id: str) -> dict[Table, ColumnElement[bool]]:
    """Other models, shards and tombstones only wait for cleanup, and may hold deleted documents."""
    current = current_model(session, corpus_id, allow_preliminary=True)
    of_relations = session.scalars(select(RelationRecord.model_id).filter_by(corpus_id=corpus_id))
    models = list(filter(None, [current and current.id, *of_relations]))
    shards = select(ModelShard.shard_id).where(ModelShard.model_id.in_(models))
    purged = select(CORPORA.c.purged_revision).where(CORPORA.c.id == corpus_id).scalar_subquery()
    in_a_model = exists().where(MODELS.c.id.in_(models), MODELS.c.revision < TOMBSTONES.c.revision)
    return {
        TOMBSTONES: (TOMBSTONES.c.revision > purged) | in_a_model,
        MODELS: MODELS.c.id.in_(models),
        SHARDS: (SHARDS.c.state == ShardState.LIVE) | SHARDS.c.id.in_(shards),
    }


def _header(session: Session, corpus_id: str, with_mask_key: bool) -> Json:
    model = current_model(session, corpus_id)
    corpus = next(_rows(session, CORPORA, CORPORA.c.id == corpus_id), {})
    key_digest = digest(corpus.get("mask_key"))
    if not with_mask_key:
        corpus.pop("mask_key", None)
        corpus["stamp"] = None  # It may be a hash of the files' names.
    return {
        "format": FORMAT_VERSION,
        "revision": REVISIONS[-1],
        "termloom": version("termloom"),
        "corpus": corpus,
        "mask_key_digest": key_digest,
        "training": model.settings if model else None,
    }


def _rows(session: Session, table: Table, condition: ColumnElement[bool]) -> Iterator[Json]:
    names = [str(column.name) for column in table.c]
    for row in session.execute(select(table).where(condition).execution_options(yield_per=5000)):
        yield dict(zip(names, row, strict=True))


def _with_derived(artifacts: list[Json], referenced: set[str]) -> list[Json]:
    kept = referenced - {None}
    parts = [row for row in artifacts if "manifest.json" in row["files"]]  # Not the files made for download.
    while derived := {row["id"] for row in parts if row["source_id"] in kept} - kept:
        kept |= derived
    return [row for row in artifacts if row["id"] in kept]


def _as_tar(members: Iterable[Member]) -> Iterator[bytes]:
    """tarfile writes only to a file that it can push to."""
    for name, size, content in members:
        member = tarfile.TarInfo(name)
        member.size, member.mtime = size, int(time.time())
        yield member.tobuf()
        yield from content
        yield bytes(-size % tarfile.BLOCKSIZE)
    yield bytes(2 * tarfile.BLOCKSIZE)
