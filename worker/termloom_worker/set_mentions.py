"""Tags the corpus with an open set, and keeps the mentions that people have judged with their documents."""

from collections.abc import Mapping

from sqlalchemy import select
from sqlalchemy.orm import Session

from termloom_services.corpus.documents import DocumentTable
from termloom_services.corpus.matching import find
from termloom_services.corpus.words import WORDS
from termloom_services.results.set_mentions import SetMentions
from termloom_services.sets.tagging.applying import tag_corpus
from termloom_shared.documents import entries_named
from termloom_shared.judgements.mention_edits import PLACE, moved
from termloom_shared.judgements.sets import SetLog
from termloom_shared.plain import Document, Json, digest
from termloom_shared.records.corpora import Shard
from termloom_shared.records.sets import SetRecord
from termloom_worker.freshness import take_versions
from termloom_worker.models import StoredModel
from termloom_worker.running import RunningJob
from termloom_worker.taggers import require_of, set_states


def refresh_mentions(job: RunningJob, record: SetRecord) -> Json:
    versions = take_versions(job, lambda inputs, _: inputs.of_set(record.name))
    [state] = set_states(job, [record.name])
    if job.model_id is None or state.open_set is None:
        return {"set": record.name}
    model = StoredModel(job)
    tagger = state.tagger(model)
    require_of(job, model, [state], [tagger])
    found = tag_corpus(model, tagger)
    mentions = SetMentions.of(found, state.gazetteer.members, find(model.get(WORDS), state.open_set.rejected))
    recipe = digest(model.recipe(tagger), model.text.recipe, mentions.members)
    stored = job.reuse(recipe) or job.store(mentions, "set_mentions", recipe)
    with job.write() as session:
        if current := session.get(SetRecord, record.id):
            current.mentions_id = stored.id
            current.made(versions, None)
        return job.finish(session, {"set": record.name})  # That drops them if the model has changed.


def purge_judged_mentions(job: RunningJob, set_id: str) -> None:
    """One whose document was deleted goes. In a document that was replaced, it follows its sentence."""
    with job.backends.database.snapshot() as session:
        record = session.get(SetRecord, set_id)
        judged = SetLog(session, record).quoted_mentions() if record else []
        ids = list({edit["document"] for _, edit in judged})
        entries = {
            entry.id: (session.get_one(Shard, entry.shard_id).documents_id, entry.row)
            for entry in entries_named(session, job.corpus_id, ids)
        }
    places: dict[str, Json | None] = {}
    document, text = None, ""
    for subject, edit in sorted(judged, key=lambda item: item[1]["document"]):
        if document != (document := edit["document"]):
            text = _stored_text(job, *entries[document]) if document in entries else ""
        place = moved(edit, document, text)
        if not place or any(place[name] != edit[name] for name in PLACE):
            places[subject] = place
    if places:
        with job.write() as session:
            if record := session.get(SetRecord, set_id):
                SetLog(session, record).move_mentions(places)


def move_masked_mentions(session: Session, corpus_id: str, masked: Mapping[str, Document]) -> None:
    """`masked` has the documents by their ids before, which a purge would take for deleted."""
    for record in session.scalars(select(SetRecord).filter_by(corpus_id=corpus_id)).all():
        log = SetLog(session, record)
        places = {
            subject: moved(edit, document.id, document.text)
            for subject, edit in log.quoted_mentions()
            if (document := masked.get(edit["document"]))
        }
        if places:
            log.move_mentions(places)


def _stored_text(job: RunningJob, documents_id: str, row: int) -> str:
    return job.load(DocumentTable, documents_id).table["text"][row].as_py()
