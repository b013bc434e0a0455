"""Collects people's merges from the logs of a corpus, so that each holds in all its sets and its glossary."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from termloom_shared.judgements.log import REJECT
from termloom_shared.judgements.sets import SetLog
from termloom_shared.judgements.taxonomy import sets_of, shared_by
from termloom_shared.judgements.thesauri import ThesaurusLog, type_of
from termloom_shared.plain import InText, KnownSynonyms
from termloom_shared.recent import Recent
from termloom_shared.records.corpora import CorpusRecord
from termloom_shared.records.thesauri import ThesaurusRecord

_recent: Recent[KnownSynonyms] = Recent(16)


def known_synonyms(
    session: Session, corpus_id: str, in_text: InText | None = None, but_set: str | None = None
) -> KnownSynonyms:
    """The same object as long as they are the same. Not for a write transaction. See `shared_by`."""
    version = session.get_one(CorpusRecord, corpus_id).synonyms_version
    key = corpus_id, in_text and in_text.id, but_set
    return _recent.get(key, version, lambda: _read(session, corpus_id, in_text, but_set))


def _read(session: Session, corpus_id: str, in_text: InText | None, but_set: str | None) -> KnownSynonyms:
    known = KnownSynonyms()
    thesauri = select(ThesaurusRecord).filter_by(corpus_id=corpus_id).order_by(ThesaurusRecord.created_at)
    for thesaurus in session.scalars(thesauri).all():
        for edit in ThesaurusLog(session, thesaurus).states().values():
            if edit["verdict"] == REJECT or type_of(edit):
                is_synonym = edit["verdict"] != REJECT and type_of(edit) == "synonym"
                (known.accepted if is_synonym else known.apart).append((edit["headword"], edit["term"]))
    for record in sorted(sets_of(session, corpus_id), key=lambda one: one.created_at):
        if record.id != but_set and (log := SetLog(session, record)).has_synonyms:
            members, apart = shared_by(log, in_text)
            known.merged.extend([one["term"], *one["aliases"]] for one in members if one["aliases"])
            known.apart.extend(apart)
    return known
