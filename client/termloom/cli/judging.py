"""Asks about proposals one at a time. Each answer is stored as it is given."""

import getpass
import sys
from contextlib import suppress
from functools import partial

import click

from termloom.cli.output import note, printable
from termloom.cli.progress import follow
from termloom.cli.proposals import in_context, note_unknown, why
from termloom.expansions import Candidate, Expansion
from termloom.sets import EntitySet
from termloom.transport import Json

_VERDICTS = {"y": "accept", "n": "reject", "u": "undecided"}
_ANSWERS = ("yes", "no", "undecided", "back", "quit")
_PROMPT = "  [y]es [n]o [u]ndecided [b]ack [q]uit: "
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
        answer = _answer()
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
        _say(f"  {in_context(example, partial(click.style, underline=True))}")
    if candidate.reasons:
        _say(click.style(f"  Like the members: {printable(why(candidate))}", dim=True))


def _answer() -> str:
    """One key on a terminal, one line otherwise. The end of the input quits."""
    while True:
        _say(_PROMPT, nl=False)
        try:
            typed = click.getchar() if sys.stdin.isatty() else sys.stdin.readline() or "q"
        except (KeyboardInterrupt, EOFError):
            typed = "q"
        typed = typed.strip().lower()
        answer = next((word for word in _ANSWERS if typed and word.startswith(typed)), "")
        _say(answer)
        if answer:
            return answer[0]


def _user_name() -> str:
    with suppress(KeyError, OSError):  # A container's user may have no name.
        return getpass.getuser()
    return "command line"
