"""Asks about proposals, mentions or concepts one at a time. Each answer is stored as it is given."""

import getpass
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeVar

import click

from termloom.cli.log_commands import note_conflicts
from termloom.cli.output import note, printable
from termloom.cli.progress import follow
from termloom.cli.proposals import in_context, note_unknown, why
from termloom.errors import ApiError
from termloom.expansions import Candidate, Expansion
from termloom.glossary import Glossary
from termloom.judgements import JudgedResource
from termloom.sets import EntitySet
from termloom.transport import Json

T = TypeVar("T")

SKIPPED = -1

_VERDICTS = {"y": "accept", "n": "reject", "u": "undecided"}
_ON_TERMS = ("yes", "no", "undecided", "back", "quit")
_ON_CONCEPTS = ("yes", "no", "undecided", "define", "back", "quit")
_ON_MENTIONS = ("yes", "no", "correct", "skip", "back", "quit")
_underlined = partial(click.style, underline=True)
_say = partial(click.echo, err=True)


def judge_in_rounds(stored: EntitySet, options: Json) -> None:
    judge, first = user_name(), True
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

    def store(candidate: Candidate, answer: str) -> int:
        return stored.judge(**{_VERDICTS[answer]: [candidate.term]}, round=number, by=judge).fields["change"]

    return ask_each(stored, candidates, _show, _ON_TERMS, store)


def ask_each(
    stored: JudgedResource,
    items: Sequence[T],
    show: Callable[[T, str], None],
    answers: Sequence[str],
    store: Callable[[T, str], int | None],
) -> bool:
    """False if the user quits. `store` gives an answer's change, SKIPPED, or None to ask again."""
    changes: list[int] = []  # One an answer.
    while (place := len(changes)) < len(items):
        show(items[place], f"{place + 1}/{len(items)}")
        answer = _answer(answers)
        if answer == "q":
            return False
        if answer == "b":
            if changes and (last := changes.pop()) != SKIPPED:
                stored.undo(last)
        elif change := store(items[place], answer):
            changes.append(change)
    return True


def review_glossary(glossary: Glossary, limit: int) -> None:
    judge = user_name()

    def store(concept: Json, answer: str, seen: int) -> int | None:
        if answer in _VERDICTS:
            verdict: Json = {_VERDICTS[answer]: [concept["term"]]}
            return glossary.judge(**verdict, by=judge, seen=seen).fields["change"]
        _say("  Its definition: ", nl=False)
        if not (typed := sys.stdin.readline().strip()):
            return None
        return glossary.describe(concept["term"], judge, seen, definition=typed).fields["change"]

    while concepts := glossary.proposals(limit):
        storing = partial(store, seen=glossary.version)
        finished = ask_each(glossary, concepts, _show_concept, _ON_CONCEPTS, storing)
        _say(
            "\nThe glossary has {accepted} accepted and {rejected} rejected terms.".format_map(
                glossary.fields
            )
        )
        note_conflicts(glossary)
        if not finished:
            return
    note("Nothing is left to propose.")


def _show_concept(concept: Json, position: str) -> None:
    others = list(dict.fromkeys([*concept["aliases"], *concept["forms"]]))
    _show_term(concept["term"], others, concept["total"], concept["examples"], position)
    if concept["definition"]:
        _say(f"  Defined: {printable(concept['definition']['text'])}")


def _show_term(term: str, forms: Sequence[str], count: int, examples: Sequence[Json], position: str) -> None:
    others = f", also as {printable(', '.join(forms[:3]))}" if forms else ""
    _say(f"\n{position}  {click.style(printable(term), bold=True)}  ({count:,} times{others})")
    for example in examples:
        _say(f"  {in_context(example, _underlined)}")


def _show(candidate: Candidate, position: str) -> None:
    _show_term(candidate.term, candidate.forms, candidate.count, candidate.examples, position)
    if candidate.reasons:
        _say(click.style(f"  Like the members: {printable(why(candidate))}", dim=True))


def review_mentions(stored: EntitySet, limit: int, where: Json | None) -> None:
    judge, skipped = user_name(), list[Json]()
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


def user_name() -> str:
    with suppress(KeyError, OSError):  # A container's user may have no name.
        return getpass.getuser()
    return "command line"
