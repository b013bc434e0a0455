"""Says why a search engine's file holds a pair of words, or does not."""

from collections.abc import Collection, Sequence

from termloom_services.corpus.concepts.links import Doubt, engine_words
from termloom_services.export.synonyms import synonym_rules
from termloom_services.results.edited_thesaurus import EditedThesaurus
from termloom_shared.plain import Json
from termloom_shared.spelling import term_key

_WHY = {
    "accepted": "Somebody has accepted it.",
    "merged": "They are one member of set {set}.",
    "follows": "It follows from other pairs that are sure or accepted.",
    "sure": Doubt.NONE.detail,
    "rejected": "Somebody has rejected it, or another form of it.",
    "apart": "They are kept apart in set {set}.",
    "other_type": "It is listed as {type}, not as a synonym.",
    "other_form": "The file holds it in another form, or has it again since.",
    "not_accepted": "Nobody has accepted it as it stands, though it is sure.",
    "stop_words": "A search engine would remove one of them altogether.",
    "same_word": "A search engine reads both alike without a rule.",
    "not_suggested": "The thesaurus does not suggest it. You can add it.",
    "unknown_word": "The corpus lacks one of them, or has it too seldom. You can add the pair.",
}
DELETED = {
    **dict.fromkeys(("headword", "term")),
    "in_file": False,
    "reason": "deleted",
    "why": "Only documents that have been deleted had one of its words.",
}


def explain_pairs(edited: EditedThesaurus, pairs: Sequence[tuple[str, str]]) -> list[Json]:
    """The words may be in any form."""
    words, stop_words = edited.thesaurus.words, frozenset(edited.thesaurus.stop_words)
    known = words.known_pairs(pairs)
    bases = [
        pair if edited.edits.between(*map(term_key, pair)) else base
        for pair, base in zip(pairs, words.base_pairs(pairs, known), strict=True)
    ]
    items = edited.suggestions([*bases, *((term, headword) for headword, term in bases)])
    explained = []
    for at, (headword, term) in enumerate(bases):
        edit = edited.edits.between(term_key(headword), term_key(term))
        forward, backward = items[at], items[len(bases) + at]
        if backward and backward["type"] == "synonym" and not (forward and forward["sure"]):
            reason = explain_item(term, backward, stop_words)
        elif item := forward or backward:
            reason = explain_item(headword, item, stop_words)
        elif edit and not edit.accepted:
            reason = _reason("apart" if edit.set else "rejected", set=edit.set)
        else:
            reason = _reason("not_suggested" if at in known else "unknown_word")
        explained.append({"headword": pairs[at][0], "term": pairs[at][1]} | reason)
    return explained


def explain_removal(explained: Json, accepted: bool) -> Json:
    """For a rule that a file has lost, though the default one would hold its pair."""
    if not explained["in_file"]:
        return explained
    is_unjudged = accepted and explained["reason"] not in ("accepted", "merged")
    return explained | _reason("not_accepted" if is_unjudged else "other_form", True)


def explain_item(headword: str, item: Json, stop_words: Collection[str]) -> Json:
    if synonym_rules([{"headword": headword, "related": [item]}], stop_words).lines:
        origin = "merged" if "set" in item else "follows" if "follows" in item else "sure"
        return _reason("accepted" if item["accepted"] and origin == "sure" else origin, True, **item)
    if item["doubt"]:
        return {"in_file": False, "reason": item["doubt"], "why": Doubt[item["doubt"].upper()].detail}
    if item["type"] != "synonym":
        return _reason("other_type", **item)
    return _reason("same_word" if engine_words(headword) == engine_words(item["term"]) else "stop_words")


def _reason(reason: str, in_file: bool = False, /, **names: object) -> Json:
    return {"in_file": in_file, "reason": reason, "why": _WHY[reason].format(**names)}
