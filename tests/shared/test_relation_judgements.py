from sqlalchemy import select

from termloom_shared.judgements.relations import RelationLog
from termloom_shared.records.base import Record
from termloom_shared.records.corpora import CorpusRecord
from termloom_shared.records.relations import RelationRecord

DESCRIBED = {"gone": {"document": "d", "head": "zyzzyva"}, "kept": {"document": "e", "head": "Acme"}}


def test_deleted_words_leave_the_state_the_history_and_the_conflicts(backends):
    with backends.database.write() as session:
        session.add(CorpusRecord(id="c", workspace="w", name="c"))
        session.flush()
        session.add(RelationRecord(corpus_id="c", name="sells", definition={}))
        log = RelationLog.named(session, "c", "sells")
        log.forget_text(())
        for request in ({"reject": ["gone"]}, {"accept": ["gone", "kept"]}, {"reject": ["gone"], "seen": 1}):
            log.judge({"accept": [], "reject": [], "undecided": [], **request}, DESCRIBED)
        log.undo(1)
        log.forget_text(["gone"])
        assert {one: state.get("head") for one, state in log.states().items()} == {
            "gone": None,
            "kept": "Acme",
        }
        stored = str([session.execute(select(table)).all() for table in Record.metadata.sorted_tables])
        assert "Acme" in stored and "zyzzyva" not in stored
        log.settle([], [1], None)
        assert log.states()["gone"] == {"verdict": "reject"}
