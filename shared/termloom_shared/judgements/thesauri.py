"""The log of a thesaurus, whose subjects are pairs of terms in either order."""

from collections.abc import Mapping

from termloom_shared.errors import InvalidInput
from termloom_shared.judgements.log import ACCEPT, REJECT, Edits, Log
from termloom_shared.judgements.subjects import fold_subject
from termloom_shared.plain import Json
from termloom_shared.records.corpora import synonyms_moved
from termloom_shared.records.thesauri import ThesaurusRecord, find_thesaurus
from termloom_shared.spelling import fold, term_key

Pair = tuple[str, str]

ADD, FORGET = "add", "forget"
_INVERSE = {"broader": "narrower", "narrower": "broader", "part": "whole", "whole": "part"}


def pair_subject(words: Pair) -> str:
    return "\t".join(sorted(map(term_key, words), key=lambda key: (fold(key), key)))


def named_pairs(request: Json) -> list[Pair]:
    return [(one["headword"], one["term"]) for name in (ACCEPT, REJECT, ADD, FORGET) for one in request[name]]


def type_of(edit: Json) -> str | None:
    """The one that its judge gave or saw. Format 1 did not record the latter."""
    return edit["type"] or edit.get("suggested")


class ThesaurusLog(Log[ThesaurusRecord]):
    _find = staticmethod(find_thesaurus)
    shown = ("headword", "term", "type")

    def judge(
        self, request: Json, bases: dict[Pair, Pair], types: Mapping[Pair, str] | None = None
    ) -> int | None:
        """Takes a loaded `PairJudgements`, the base forms of its pairs, and the types of suggested ones.

        An added pair is stored as typed, and any other in its base forms. Where both words of an added pair
        are in capitals, those mark no acronym, and it has `any_case`.
        """
        self.loaded.load(set(map(pair_subject, [*bases, *bases.values()])))
        stored = {subject for subject, state in self.loaded.states.items() if state}
        casings = {fold_subject(subject): subject for subject in sorted(stored)}
        edits: Edits = {}
        dropped: list[str] = []
        for verdict in (ACCEPT, REJECT, ADD, FORGET):
            for pair in request[verdict]:
                typed = pair["headword"], pair["term"]
                headword, term = words = typed if verdict == ADD else bases[typed]
                subjects, named = [pair_subject(words), pair_subject(typed)], "{!r} and {!r}".format(*typed)
                if term_key(headword) == term_key(term):
                    raise InvalidInput("invalid_request", f"{named} are the same word. A pair needs two.")
                if (earlier := edits.get(subjects[0])) and earlier["verdict"] != verdict:
                    raise InvalidInput("invalid_request", f"{named} have two verdicts. Give one.")
                if verdict != FORGET:
                    edit = {"headword": headword, "term": term, "type": pair.get("type"), "verdict": verdict}
                    edits[subjects[0]] = edit
                    if verdict != REJECT and not edit["type"]:
                        edit["suggested"] = (types or {}).get(bases[typed], "synonym")
                    if verdict == ADD and (headword + term).isupper():
                        edit["any_case"] = True
                elif stored.isdisjoint(subjects):
                    subjects = [casings.get(fold_subject(subject), subject) for subject in subjects]
                dropped += subjects
        edits |= {subject: None for subject in dropped if subject in stored and subject not in edits}
        return self.record(edits, judge=request.get("by"), seen=request.get("seen"))

    @staticmethod
    def _name(subject: str, edit: Json | None) -> str:
        return " ~ ".join((edit["headword"], edit["term"]) if edit else subject.split("\t"))

    def _stored(self) -> None:
        synonyms_moved(self.session, self.owner.corpus_id)

    def _agrees(self, one: Json, other: Json) -> bool:
        if REJECT in (one["verdict"], other["verdict"]):
            return super()._agrees(one, other)
        is_reversed = term_key(one["headword"]) != term_key(other["headword"])
        types = {one["type"], _INVERSE.get(other["type"], other["type"]) if is_reversed else other["type"]}
        return len(types - {None}) < 2
