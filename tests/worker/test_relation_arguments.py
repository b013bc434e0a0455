from termloom_services.corpus.word_indexing import index_words
from termloom_services.results.concepts import Concepts
from termloom_shared.database import Database
from termloom_shared.judgements.sets import SetLog
from termloom_shared.migrations import migrate
from termloom_shared.plain import KnownSynonyms
from termloom_shared.records.corpora import CorpusRecord
from termloom_shared.records.judgements import ChangeKind
from termloom_worker.relations import current_arguments
from tests.services.analysed import analysed


def test_a_grown_name_that_has_left_the_text_is_no_argument(tmp_path):
    """A relation may be learned on the new model before the purge has reached its set."""
    migrate(database := Database(f"sqlite:///{tmp_path}/records.db"))
    words = index_words(analysed(["Tom met Ann."], "en", "plain"))
    fields = {"head_set": "people", "head_types": [], "tail_set": None, "tail_types": []}
    with database.write() as session:
        session.add(CorpusRecord(id="c", workspace="w", name="c"))
        log = SetLog.ensure(session, "c", "people")
        log.add(ChangeKind.GROWTH, {"accept": ["Ann", "Jane Roe", "Joe Bloggs"]})
        log.judge({"accept": ["Joe Bloggs", "Max"]})
        head, _ = current_arguments(session, "c", words, Concepts(KnownSynonyms()), fields)
    assert set(head["members"]) == {"Ann", "Joe Bloggs", "Max"}
