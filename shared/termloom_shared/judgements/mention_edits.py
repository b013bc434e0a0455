"""Turns verdicts on an open set's single mentions into edits, and moves these along with their documents.

An edit has the mention's `PLACE`, and as its `parent` a subject that stands for the document.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from termloom_shared.errors import InvalidInput
from termloom_shared.judgements.log import ACCEPT, REJECT, Edits
from termloom_shared.plain import Json, digest

PLACE = ("document", "start", "end", "text", "sentence", "sentence_start")

_PREFIX = "mention\t"  # No term has a tab.


def mention_id(span: Json) -> str:
    return digest(span["document"], span["start"], span["end"])[:16]


def subject_of(span: Json) -> str:
    return _PREFIX + mention_id(span)


def is_mention(edit: Json | None) -> bool:
    return bool(edit and "document" in edit)


def verdicts_in(request: Json) -> list[tuple[Json, str]]:
    """The spans that a loaded `SetMentionJudgements` accepts or rejects."""
    verdicts = [(span, verdict) for verdict in (ACCEPT, REJECT) for span in request.get(verdict, ())]
    for span in request.get("replace", ()):
        verdicts += [(span, REJECT), ({"document": span["document"], **span["to"]}, ACCEPT)]
    return verdicts


def judging(request: Json, places: Mapping[str, Json]) -> Edits:
    """`places` has the `PLACE` of each span that gets a verdict, by its subject."""
    edits: Edits = dict.fromkeys(map(subject_of, request.get("forget", ())))
    for span, verdict in verdicts_in(request):
        edit = _placed(places[subject_of(span)]) | {"verdict": verdict}
        if edits.setdefault(subject_of(span), edit) != edit:
            detail = f"{describe_span(span)} is judged in two ways at once. Name it only once."
            raise InvalidInput("conflicting_judgements", detail)
    for one, _ in _overlapping(edits):
        detail = f"{describe_span(one)} overlaps another span that is accepted with it. Choose one."
        raise InvalidInput("conflicting_judgements", detail)
    return edits


def displaced(states: Mapping[str, Json], edits: Edits) -> Edits:
    """Accepting a span rejects the accepted ones that it overlaps."""
    accepted = (one for pair in _overlapping({**states, **edits}) if _any_in(pair, edits) for one in pair)
    return {
        subject_of(one): _placed(one) | {"verdict": REJECT}
        for one in accepted
        if subject_of(one) not in edits
    }


def moved(edit: Json, document: str, text: str) -> Json | None:
    """The mention's fields in its document's new text: where its sentence is, or else its own words still."""
    start, sentence = edit["sentence_start"], edit["sentence"]
    copies = [start] if text.startswith(sentence, start) else _starts(sentence, text)
    if copies:
        shift = min(copies, key=lambda copy: abs(copy - start)) - start
        fields = {name: edit[name] + shift for name in ("start", "end", "sentence_start")}
    elif _pattern(edit["text"]).match(text, edit["start"]):
        fields = {"sentence": text[start : start + len(sentence)]}
    else:
        return None
    return _placed(edit | fields | {"document": document})


def describe_span(span: Json) -> str:
    return f"The span {span['start']}-{span['end']} of {span['document']!r}"


def _placed(place: Json) -> Json:
    return {name: place[name] for name in PLACE} | {"parent": _PREFIX + digest(place["document"])}


def _starts(sentence: str, text: str) -> list[int]:
    return [found.start() for found in _pattern(sentence).finditer(text)]


def _pattern(quoted: str) -> re.Pattern[str]:
    """A mention that runs on into the next sentence is quoted with spaces for what lies between the two."""
    return re.compile(r"\s".join(map(re.escape, quoted.split(" "))))


def _any_in(spans: tuple[Json, Json], edits: Edits) -> bool:
    return any(subject_of(span) in edits for span in spans)


def _overlapping(states: Mapping[str, Json | None]) -> Iterator[tuple[Json, Json]]:
    """Pairs of accepted mentions."""
    by_document = defaultdict(list)
    for state in states.values():
        if state and is_mention(state) and state["verdict"] == ACCEPT:
            by_document[state["document"]].append(state)
    for spans in by_document.values():
        reaching: list[Json] = []
        for span in sorted(spans, key=lambda one: one["start"]):
            reaching = [one for one in reaching if one["end"] > span["start"]]
            yield from ((one, span) for one in reaching)
            reaching.append(span)
