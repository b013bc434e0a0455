"""Asks about proposals or mentions one at a time. Each answer is stored as it is given."""

import getpass
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

import click

from termloom.cli.output import note, printable
from termloom.cli.progress import follow
from termloom.cli.proposals import in_context, note_unknown, why
from termloom.errors import ApiError
from termloom.expansions import Candidate, Expansion
from termloom.sets import EntitySet
from termloom.transport import Json

_VERDICTS = {"y": "accept", "n": "reject", "u": "undecided"}
_ON_TERMS = ("yes", "no", "undecided", "back", "quit")
_ON_MENTIONS = ("yes", "no", "correct", "skip", "back", "quit")
_underlined = partial(click.style, underline=True)
_say = partial(click.echo, err=True)


def judge_in_rounds(stored: EntitySet, options: Json) -> None:
    judge, first = _user_name(), True
    while True:
        expansion = Expansion.from_result(follow(stored.start_expansion(**options)))
        note_unknown(expansion.unknown if first else [])
        first = False
        if not expansion.candidates:
            note("Nothing is left to propose.")
            return
        number = max((done["round"] for done in stored.fields["rounds"]), default=0) + 1
        finished = _judge_round(stored, expansion.candidates, number, judge)
        for done in stored.fields["rounds"]:
            if done["round"] == number:
                asked = done["accepted"] + done["rejected"] + done["undecided"]
                _say(f"\nRound {number}: {done['accepted']} of {asked} accepted.")
        if not finished:
            return


def _judge_round(stored: EntitySet, candidates: list[Candidate], number: int, judge: str) -> bool:
    """False if the user quits."""
    changes: list[int] = []  # One an answer.
    while (place := len(changes)) < len(candidates):
        _show(candidates[place], f"{place + 1}/{len(candidates)}")
        answer = _answer(_ON_TERMS)
        if answer == "q":
            return False
        if answer in _VERDICTS:
            stored.judge(**{_VERDICTS[answer]: [candidates[place].term]}, round=number, by=judge)
            changes.append(stored.fields["change"])
        elif changes:
            stored.undo(changes.pop())
    return True


def _show(candidate: Candidate, position: str) -> None:
    term = click.style(printable(candidate.term), bold=True)
    forms = f", also as {printable(', '.join(candidate.forms[:3]))}" if candidate.forms else ""
    _say(f"\n{position}  {term}  ({candidate.count:,} times{forms})")
    for example in candidate.examples:
        _say(f"  {in_context(example, _underlined)}")
    if candidate.reasons:
        _say(click.style(f"  Like the members: {printable(why(candidate))}", dim=True))


def review_mentions(stored: EntitySet, limit: int, where: Json | None) -> None:
    judge, skipped = _user_name(), list[Json]()
    while True:
        note("The tagger looks for its doubts...")
        passed = set(map(_place, skipped))
        found = stored.doubtful_mentions(limit + len(passed), where)
        if not (mentions := [one for one in found if _place(one) not in passed][:limit]):
            note("No doubtful mention is left.")
            return
        changes: list[int | None] = []  # One an answer.
        while (place := len(changes)) < len(mentions):
            mention = mentions[place]
            _say(f"\n{place + 1}/{len(mentions)}  {click.style(printable(mention['text']), bold=True)}")
            _say(f"  {in_context(mention, _underlined, around=200)}")
            answer = _answer(_ON_MENTIONS)
            if answer == "q":
                return
            if answer == "s":
                changes.append(None)
            elif answer == "b":
                if changes and (change := changes.pop()):
                    stored.undo(change)
            elif change := _judge_mention(stored, mention, answer, judge):
                changes.append(change)
        skipped += [one for one, change in zip(mentions, changes, strict=True) if not change]


def note_estimate(stored: EntitySet, show: Callable[[str], None] = note) -> None:
    found = follow(stored.start_estimate())
    if found["precision"] is None or found["recall"] is None:
        show("Judge more terms, and the set will estimate how good its tagger is.")
    else:
        show(
            f"From {found['judgements']} judgements, its tagger expects a precision of about "
            f"{found['precision']:.2f} and a recall of about {found['recall']:.2f}."
        )


def _judge_mention(stored: EntitySet, mention: Json, answer: str, judge: str) -> int | None:
    """The change, or None if a correction has to be typed again."""
    if answer in _VERDICTS:
        verdict: Json = {_VERDICTS[answer]: [mention]}
        return stored.judge_mentions(**verdict, by=judge).fields["change"]
    _say("  The right words, as the sentence has them: ", nl=False)
    typed, origin = sys.stdin.readline().split(), mention["sentence_start"]
    found = re.finditer(r"\s+".join(map(re.escape, typed)), mention["sentence"], re.I) if typed else iter(())
    spans = [(origin + one.start(), origin + one.end()) for one in found]
    if not spans:
        _say("  The sentence does not have these.")
        return None
    right = min(spans, key=lambda span: abs(span[0] - mention["start"]) + abs(span[1] - mention["end"]))
    if right == (mention["start"], mention["end"]):
        return _judge_mention(stored, mention, "y", judge)
    try:
        return stored.judge_mentions(replace=[(mention, right)], by=judge).fields["change"]
    except ApiError as error:
        if error.code != "unknown_span":
            raise
        _say("  Type whole words.")
        return None


def _place(mention: Json) -> tuple[str, int, int]:
    return mention["document"], mention["start"], mention["end"]


def _answer(answers: Sequence[str]) -> str:
    """One key on a terminal, one line otherwise. The end of the input quits."""
    while True:
        _say(f"  {' '.join(f'[{word[0]}]{word[1:]}' for word in answers)}: ", nl=False)
        try:
            typed = click.getchar() if sys.stdin.isatty() else sys.stdin.readline() or "q"
        except (KeyboardInterrupt, EOFError):
            typed = "q"
        typed = typed.strip().lower()
        answer = next((word for word in answers if typed and word.startswith(typed)), "")
        _say(answer)
        if answer:
            return answer[0]


def _user_name() -> str:
    with suppress(KeyError, OSError):  # A container's user may have no name.
        return getpass.getuser()
    return "command line"
