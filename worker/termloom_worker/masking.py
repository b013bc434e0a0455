"""Brings a corpus's stored documents, and what its jobs have quoted, under its masks."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from termloom_services.corpus.documents import DocumentTable, document_rows
from termloom_services.reading.masking import Mask
from termloom_services.reading.remasking import remasked
from termloom_services.relations.candidates.mention_ids import moved_judgements
from termloom_shared.documents import Entry, entries_named, entries_of, remove_documents
from termloom_shared.judgements.relations import RelationLog
from termloom_shared.ledger import params
from termloom_shared.plain import Document, Json
from termloom_shared.records.corpora import (
    CorpusRecord,
    DocumentEntry,
    Shard,
    ShardState,
    current_model,
    live_shards,
    mask_rules,
)
from termloom_shared.records.jobs import UNFINISHED, JobRecord
from termloom_shared.records.relations import RelationRecord
from termloom_worker.models import model_text
from termloom_worker.running import RunningJob
from termloom_worker.set_mentions import move_masked_mentions
from termloom_worker.staging import NewShard

# They quote their request, which a purge of the stored documents' text would not find.
_QUOTING = [
    kind.kind
    for kind in (
        *(params.UploadParams, params.FetchParams, params.CopyParams, params.DeletionParams),
        *(params.SetTaggingParams, params.ExtractionParams),
    )
]


def mask_of(corpus: CorpusRecord, applied: Collection[str] = ()) -> Mask:
    """Without the masks that the text has been through: a pattern may match more the second time."""
    kinds = [kind for kind in corpus.mask if kind not in applied]
    patterns = [one for one in corpus.mask_patterns if mask_rules((), [one]).isdisjoint(applied)]
    return Mask(kinds, patterns, corpus.mask_key)


def mask_stored(job: RunningJob) -> Counter[str]:
    """For a job of the documents lane, so that what it adds meets no unmasked copy."""
    counts: Counter[str] = Counter()
    while not job.corpus.is_masked:
        masks, mask = job.corpus.masks, mask_of(job.corpus, job.corpus.applied_masks)
        _mask_outcomes(job, mask)
        with job.read() as session:
            shards = live_shards(session, job.corpus_id)
        for done, shard in enumerate(shards):
            job.progress("masking")(done, len(shards))
            counts += _mask_shard(job, shard, mask, {later.id for later in shards[done + 1 :]})
        with job.write() as session:
            job.corpus = session.get_one(CorpusRecord, job.corpus_id)
            job.corpus.applied_masks = sorted(masks & job.corpus.masks)
    return counts


def masked_texts(job: RunningJob, documents: Sequence[Json]) -> list[Json]:
    """The API has masked a request's texts, but perhaps before the corpus's latest mask."""
    return mask_of(job.corpus).request({"documents": documents})["documents"]


def finish_masked(job: RunningJob, result: Json) -> Json:
    """Ends a job that quotes its request. The corpus may have got a mask while it ran."""
    while True:
        applied = job.corpus.masks
        with job.write() as session:
            job.corpus = session.get_one(CorpusRecord, job.corpus_id)
            if job.corpus.masks <= applied:
                return job.finish(session, result)
        result = mask_of(job.corpus, applied).quotations(result)


def _mask_outcomes(job: RunningJob, mask: Mask) -> None:
    ended = select(JobRecord.number).where(JobRecord.kind.in_(_QUOTING), JobRecord.state.not_in(UNFINISHED))
    with job.read() as session:
        numbers = session.scalars(ended.filter_by(corpus_id=job.corpus_id)).all()
    for number in numbers:
        outcome = select(JobRecord.result, JobRecord.error).filter_by(number=number)
        with job.read() as session:
            stored = session.execute(outcome).first()
        while stored and (masked := mask.quotations(stored._asdict())) != stored._asdict():
            with job.write() as session:
                masked_from, stored = stored, session.execute(outcome).first()
                if stored == masked_from:  # A purge may have rewritten it meanwhile.
                    session.execute(update(JobRecord).filter_by(number=number).values(masked))
                    break


def _mask_shard(job: RunningJob, shard: Shard, mask: Mask, later_shards: set[str]) -> Counter[str]:
    """Documents that change are replaced. Of those that come to have one id, the last stays."""
    with job.read() as session:
        entries = sorted(entries_of(session, shard), key=lambda entry: entry.row)
    if not entries:
        return Counter()
    rows = job.load(DocumentTable, shard.documents_id).table.take([entry.row for entry in entries])
    changed: dict[str, tuple[Entry, Document]] = {}
    edits: dict[str, tuple[Document, Document]] = {}
    removed: dict[str, set[int]] = defaultdict(set)
    renamed = []
    for entry, row, conllu in zip(entries, document_rows(rows), rows["conllu"].to_pylist(), strict=True):
        origin = entry.file, entry.sent_as, entry.batch, entry.part_of
        stored = Document(entry.id, row["text"], row["meta"], conllu, *origin)
        masked = remasked(stored, mask)
        names: Json = {"file": masked.file, "sent_as": masked.sent_as, "part_of": masked.part_of}
        if masked == stored:
            continue
        if masked == replace(stored, **names):
            renamed.append({"shard_id": shard.id, "row": entry.row, **names})
        else:
            changed[masked.id], edits[stored.id] = (entry, masked), (stored, masked)
            removed[shard.id].add(entry.row)
    if not (removed or renamed):
        return Counter()
    with job.read() as session:
        _settle_namesakes(session, shard, changed, removed, later_shards)
        last = session.scalar(select(func.max(Shard.position)).filter_by(corpus_id=job.corpus_id)) or 0
    new = NewShard.of(job, last + 1, (one for _, one in changed.values())) if changed else None
    moves = _moved_judgements(job, mask, edits)
    with job.write() as session:
        for relation_id, moved in moves.items():
            if relation := session.get(RelationRecord, relation_id):
                RelationLog(session, relation).move(moved)
        if edits:
            move_masked_mentions(session, job.corpus_id, {id: after for id, (_, after) in edits.items()})
        if renamed:
            session.execute(update(DocumentEntry), renamed)
        remove_documents(session, job.corpus_id, removed)
        if new:
            new.add(session, ShardState.LIVE)
    return Counter(
        masked=len(changed) + len(renamed), duplicates=sum(map(len, removed.values())) - len(changed)
    )


def _moved_judgements(
    job: RunningJob, mask: Mask, edits: dict[str, tuple[Document, Document]]
) -> dict[str, dict[str, Json]]:
    """By relation. A mention's id is a hash of its sentence, so the old one would also confirm a guess."""
    with job.read() as session:
        model = current_model(session, job.corpus_id)
        relations = session.scalars(select(RelationRecord).filter_by(corpus_id=job.corpus_id)).all()
        judged = {one.id: RelationLog(session, one).quotations() for one in relations}
    if model is None:
        return {}
    moves = {}
    for relation_id, mentions in judged.items():
        if moved := moved_judgements(model_text(job, model), mentions, edits):
            for one in mentions:
                if one["id"] in moved and one.get("phrase"):
                    moved[one["id"]]["phrase"] = mask.text(one["phrase"])
            moves[relation_id] = moved
    return moves


def _settle_namesakes(
    session: Session,
    shard: Shard,
    changed: dict[str, tuple[Entry, Document]],
    removed: dict[str, set[int]],
    later_shards: set[str],
) -> None:
    for other in list(entries_named(session, shard.corpus_id, list(changed))):
        if other.row in removed.get(other.shard_id, ()):
            continue
        if other.shard_id in later_shards or (
            other.shard_id == shard.id and other.row > changed[other.id][0].row
        ):
            del changed[other.id]
        else:
            removed[other.shard_id].add(other.row)
