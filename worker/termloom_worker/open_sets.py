"""What a stored set gives a method to learn from: its judgements, and its rivals' members."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from termloom_services.results.concepts import Concepts
from termloom_services.results.merging import merge_members
from termloom_services.results.tagged import are_kin
from termloom_services.sets.growth import UNJUDGED_WEIGHT
from termloom_services.sets.tagging.tagger import OpenSet
from termloom_shared.judgements.log import ACCEPT, REJECT
from termloom_shared.judgements.sets import judged_terms
from termloom_shared.judgements.terms import JudgedTerms
from termloom_shared.records.judgements import ChangeKind
from termloom_shared.records.sets import SetRecord, find_set

_MOST_RIVAL_SETS, _MOST_OF_A_RIVAL = 50, 5_000
_PLACE = ("document", "start", "end", "text")


def open_set_of(session: Session, record: SetRecord, concepts: Concepts) -> OpenSet:
    """The same as long as the tagger's inputs are: names, codes and rivals' rejections have no part in it.

    Its members are in the order of `merge_members`. `session` should be a snapshot.
    """
    judged = judged_terms(session, record)
    members = merge_members(concepts, judged, record.open)
    return OpenSet(
        members=[{"term": one["term"], "aliases": one["aliases"]} for one in members],
        gained=[name for member in members for name in member["gained"]],
        rejected=judged.terms(REJECT),
        weights=weights_of(judged),
        rivals=[terms[:_MOST_OF_A_RIVAL] for terms in rivals_of(session, record, judged)],
        mentions=[
            {name: one[name] for name in _PLACE} | {"accepted": one["verdict"] == ACCEPT}
            for one in judged.mentions()
        ],
    )


def weights_of(judged: JudgedTerms) -> dict[str, float]:
    grown = (one["term"] for one in judged.entries.values() if one["source"] == ChangeKind.GROWTH)
    return dict.fromkeys(grown, UNJUDGED_WEIGHT) | judged.weights()


def rivals_of(
    session: Session, record: SetRecord, judged: JudgedTerms, names: list[str] | None = None
) -> list[list[str]]:
    """Each rival's members that the set has not judged."""
    lists = (
        [term for key, term in members.items() if key not in judged.entries]
        for members in rival_members(session, record, judged, names, _MOST_RIVAL_SETS)
    )
    return list(filter(None, lists))


def rival_members(
    session: Session, record: SetRecord, judged: JudgedTerms, names: list[str] | None, most: int | None = None
) -> list[dict[str, str]]:
    """Each rival's accepted terms by their keys. Unless named, they are the `most` latest sets, less kin."""
    if names is None:
        others = select(SetRecord).where(
            SetRecord.corpus_id == record.corpus_id, SetRecord.id != record.id, SetRecord.size > 0
        )
        latest = session.scalars(others.order_by(SetRecord.updated_at.desc()).limit(most))
        records = sorted(latest, key=lambda other: other.created_at)
    else:
        records = [find_set(session, record.corpus_id, name) for name in names]
    own, rivals = _accepted(judged).keys(), (_accepted(judged_terms(session, other)) for other in records)
    return [members for members in rivals if names or not are_kin(own, members.keys())]


def _accepted(judged: JudgedTerms) -> dict[str, str]:
    return {key: one["term"] for key, one in judged.entries.items() if one["verdict"] == ACCEPT}
