"""Revision 0002, on rows as release 0.1.0 wrote them."""

import pytest
from alembic import command
from sqlalchemy import MetaData

from termloom_shared.database import Database
from termloom_shared.judgements.log import describe_change
from termloom_shared.judgements.relations import RelationLog
from termloom_shared.judgements.sets import SetLog
from termloom_shared.judgements.terms import JudgedTerms
from termloom_shared.judgements.thesauri import ThesaurusLog
from termloom_shared.migrations import alembic_config, migrate
from termloom_shared.records.judgements import Change


def said(term, verdict="accept", **more):
    return {term.casefold(): {"term": term, "verdict": verdict, **more}}


# Kind, author, round, the version that undid it, edits.
SET_CHANGES = [
    ("list", None, None, None, said("aids") | said("Parkinson’s") | said("Parkinson's") | said("lsd")),
    ("judgement", "one", None, None, {"aids": None}),
    ("judgement", "one", 1, None, said("AIDS") | said("Parkinson's", "reject")),
    ("judgement", "two", None, None, said("APAP", label="APAP", code="N02") | said("Tylenol", label="APAP")),
    ("judgement", "two", 2, None, said("APAP", "reject")),
    (
        "judgement",
        "one",
        None,
        None,
        said("lsd", label="LSD") | said("acid", label="LSD") | {"aids": {"weight": 2}},
    ),
    ("growth", None, None, 8, said("PCP")),
]
PAIRS = [
    ("truck", "lorry", "accept", None, 2),
    ("AIDS", "disease", "add", "broader", 4),
    ("x\u2010ray", "scan", "reject", None, 4),
    ("x-ray", "scan", "add", None, 5),
]


CORPUS = {
    **dict.fromkeys(("id", "workspace", "name", "mask_key"), "c"),
    **dict.fromkeys(("revision", "purge_revision", "purged_revision", "models_published", "created_at"), 0),
    **dict.fromkeys(("stop_words", "mask", "mask_patterns", "reading"), ()),
}


def old_rows():
    owner = {"corpus_id": "c", "name": "n", "created_at": 1}
    columns = ("kind", "author", "round", "undone_in", "edits")
    return {
        "corpora": [CORPUS],
        "entity_sets": [{"id": "s", "description": "", "version": 8, "size": 4, "updated_at": 2, **owner}],
        "set_changes": [
            {
                "set_id": "s",
                "number": number,
                "created_at": 10 * number,
                **dict(zip(columns, row, strict=True)),
            }
            for number, row in enumerate(SET_CHANGES, 1)
        ],
        "relations": [{"id": "r", "definition": {}, "summary": {}, **owner}],
        "relation_judgements": [
            {"relation_id": "r", "id": "m1", "accepted": False, "shown": {"document": "d", "head": "A"}},
            {"relation_id": "r", "id": "p1", "accepted": True, "shown": {"phrase": "X sells Y"}},
        ],
        "thesauri": [{"id": "t", "options": {}, "summary": {}, "version": 6, "updated_at": 2, **owner}],
        "thesaurus_judgements": [
            {"thesaurus_id": "t", "pair": str(place)}
            | dict(zip(("headword", "term", "verdict", "type", "version"), row, strict=True))
            for place, row in enumerate(PAIRS)
        ],
    }


@pytest.fixture
def session(url):
    database, old = Database(url), MetaData()
    with database.write() as session:
        command.upgrade(alembic_config(session.connection()), "0001")
        old.reflect(session.connection())
        for table, rows in old_rows().items():
            session.execute(old.tables[table].insert(), rows)
    migrate(database)
    with database.write() as session:
        yield session


def history(log):
    return list(map(describe_change, log.session.scalars(log.changes().order_by(Change.number))))


def test_a_set_is_as_its_users_saw_it_and_goes_on(session):
    def terms():
        return JudgedTerms(log.states())

    def members():
        return [(one["term"], one["aliases"]) for one in terms().members()]

    log = SetLog.named(session, "c", "n")
    assert members() == [("AIDS", []), ("Parkinson’s", []), ("LSD", ["acid"]), ("Tylenol", [])]
    assert (terms().terms("reject"), terms().weights()) == (["Parkinson's", "APAP"], {"AIDS": 2})
    assert [(one["accepted"], one["rejected"]) for one in terms().rounds()] == [(1, 1), (0, 1)]
    assert (log.owner.version, log.owner.size, log.owner.updated_at) == (8, 4, 2)
    assert [
        (one["kind"], one["by"], one["round"], one["undone"], one["created_at"]) for one in history(log)
    ] == [
        (kind, author, round, bool(undone_in), 10 * number)
        for number, (kind, author, round, undone_in, _) in enumerate(SET_CHANGES, 1)
    ]

    assert (log.redo(), log.undo(judge="two")) == (7, 5)
    log.judge({"accept": ["Parkinson's"], "reject": ["Parkinson’s", "aids", "LSD"]})
    assert members() == [("AIDS", []), ("Parkinson's", []), ("APAP", ["Tylenol"]), ("PCP", [])]


def test_relations_and_thesauri_keep_every_judgement(session):
    relation, thesaurus = RelationLog.named(session, "c", "n"), ThesaurusLog.named(session, "c", "n")
    assert relation.states() == {
        "m1": {"verdict": "reject", "document": "d", "head": "A"},
        "p1": {"verdict": "accept", "phrase": "X sells Y"},
    }
    assert (relation.owner.version, relation.undo(1), relation.states()) == (1, 1, {})

    columns = ("headword", "term", "verdict", "type")
    assert [tuple(map(one.get, columns)) for one in thesaurus.states().values()] == [one[:4] for one in PAIRS]
    assert ["any_case" in one for one in thesaurus.states().values()] == [False, True, False, True]
    assert (thesaurus.owner.version, [one["number"] for one in history(thesaurus)]) == (6, [2, 4, 5])
    thesaurus.undo(4)
    assert [one["headword"] for one in thesaurus.states().values()] == ["truck", "x-ray"]
