import pytest

from termloom_shared.errors import Conflict
from termloom_shared.judgements.sets import SetLog
from termloom_shared.ledger.ledger import LeaseLost, Order
from termloom_shared.ledger.params import (
    RelationParams,
    SetImportParams,
    SetTaggingParams,
    SetTranslationParams,
    ThesaurusParams,
)
from termloom_shared.records.corpora import CorpusRecord
from termloom_shared.records.relations import RelationRecord
from termloom_shared.records.thesauri import ThesaurusRecord
from termloom_shared.renaming import rename

DEFINITION = {"head_set": "old", "tail_set": None, "seed_verbs": ["old"]}


@pytest.fixture
def session(backends):
    with backends.database.write() as session:
        session.add_all(CorpusRecord(id=name, workspace="w", name=name) for name in "ab")
        session.flush()
        yield session


@pytest.fixture
def submit(backends, session):
    return lambda params, corpus="a", lane=None: backends.ledger.submit(
        session, Order(params, lane=lane), corpus
    )


def test_a_set_is_renamed_wherever_it_is_named_and_nowhere_else(backends, session, submit):
    session.add(relation := RelationRecord(corpus_id="a", name="old", definition=DEFINITION))
    jobs = [
        submit(SetTaggingParams(sets=["other", "old"])),
        submit(RelationParams(name="old", definition=DEFINITION)),
        submit(SetTranslationParams(set="old", source_corpus="a", source_set="old"), "b"),
        submit(SetImportParams(set="old", upload="old"), "b"),
    ]
    rename(session, backends.ledger, SetLog.ensure(session, "a", "old").owner, "new")
    assert relation.definition == DEFINITION | {"head_set": "new"}
    assert [job.params for job in jobs] == [
        {"sets": ["other", "new"]},
        {"name": "old", "definition": relation.definition},
        {"set": "old", "source_corpus": "a", "source_set": "new"},
        {"set": "old", "upload": "old"},
    ]


def test_a_job_that_has_read_the_old_name_starts_over(backends, session, submit):
    importing, updating, unconcerned = jobs = [
        submit(SetImportParams(set="old", upload="u")),
        submit(RelationParams(name="sells", definition=DEFINITION)),
        submit(SetImportParams(set="other", upload="u")),
    ]
    for job in jobs:
        job.sent_to = "batch"
        backends.ledger.claim(session, job.id, "worker", 1)
    rename(session, backends.ledger, SetLog.ensure(session, "a", "old").owner, "new")
    assert [job.state for job in (importing, updating, unconcerned)] == ["queued", "queued", "running"]
    with pytest.raises(LeaseLost):
        backends.ledger.guard(session, importing.id, importing.epoch)


def test_jobs_move_to_the_lane_of_the_new_name(backends, session, submit):
    relation = RelationRecord(corpus_id="a", name="old", definition={})
    thesaurus = ThesaurusRecord(corpus_id="a", name="old", options={}, summary={}, updated_at=0)
    session.add_all([relation, thesaurus])
    jobs = [
        submit(RelationParams(name="old"), lane=RelationRecord.lane_for("old")),
        submit(ThesaurusParams(name="old", options={}), lane=ThesaurusRecord.lane_for("old")),
    ]
    rename(session, backends.ledger, relation, "one")
    rename(session, backends.ledger, thesaurus, "two")
    assert [(job.params["name"], job.lane) for job in jobs] == [
        ("one", f"a:{RelationRecord.lane_for('one')}"),
        ("two", f"a:{ThesaurusRecord.lane_for('two')}"),
    ]


def test_a_name_is_taken_once_a_job_is_to_make_it(backends, session, submit):
    job = submit(SetImportParams(set="new", upload="u"))
    with pytest.raises(Conflict, match=job.id):
        rename(session, backends.ledger, SetLog.ensure(session, "a", "old").owner, "new")
