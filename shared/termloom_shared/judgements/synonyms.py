"""Collects people's merges from the logs of a corpus, so that each holds in all its sets and its glossary."""

from collections import OrderedDict
from threading import Lock

from sqlalchemy import select
from sqlalchemy.orm import Session

from termloom_shared.judgements.log import REJECT
from termloom_shared.judgements.sets import SetLog
from termloom_shared.judgements.terms import JudgedTerms
from termloom_shared.judgements.thesauri import ThesaurusLog, type_of
from termloom_shared.plain import KnownSynonyms
from termloom_shared.records.corpora import CorpusRecord
from termloom_shared.records.sets import SetRecord
from termloom_shared.records.thesauri import ThesaurusRecord

_KEPT = 16
_recent: OrderedDict[tuple[str, int], KnownSynonyms] = OrderedDict()
_lock = Lock()


def known_synonyms(session: Session, corpus_id: str) -> KnownSynonyms:
    """The same object until the corpus's `synonyms_version` rises. Not for a write transaction."""
    version = corpus_id, session.get_one(CorpusRecord, corpus_id).synonyms_version
    known = _recent.get(version) or _read(session, corpus_id)
    with _lock:
        _recent[version] = known
        _recent.move_to_end(version)
        if len(_recent) > _KEPT:
            _recent.popitem(last=False)
    return known


def _read(session: Session, corpus_id: str) -> KnownSynonyms:
    known = KnownSynonyms()
    thesauri = select(ThesaurusRecord).filter_by(corpus_id=corpus_id).order_by(ThesaurusRecord.created_at)
    for thesaurus in session.scalars(thesauri).all():
        for edit in ThesaurusLog(session, thesaurus).states().values():
            if edit["verdict"] == REJECT or type_of(edit):
                is_synonym = edit["verdict"] != REJECT and type_of(edit) == "synonym"
                (known.accepted if is_synonym else known.apart).append((edit["headword"], edit["term"]))
    sets = select(SetRecord).filter_by(corpus_id=corpus_id).order_by(SetRecord.created_at)
    for record in session.scalars(sets).all():
        if (log := SetLog(session, record)).has_synonyms:
            judged = JudgedTerms(log.states())
            known.merged.extend([one["term"], *one["aliases"]] for one in judged.members() if one["aliases"])
            known.apart.extend(judged.pairs_apart())
    return known
