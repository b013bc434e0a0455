"""Reads a user's gold relations from JSON Lines or brat standoff."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath

import orjson

from termloom_services.reading.decoding import decode
from termloom_shared.errors import InvalidInput
from termloom_shared.plain import Json

GOLD_SUFFIXES = (".jsonl", ".ndjson", ".json", ".ann", ".txt")

Triple = tuple[str | None, str, str]  # Type, head, tail.


@dataclass
class GoldDocument:
    """The relations annotated in one document, and its text if the gold has it."""

    text: str | None = None
    relations: list[Triple] = field(default_factory=list)


def read_gold(files: Iterable[tuple[str, bytes]]) -> dict[str, GoldDocument]:
    """By document id. A brat document is named after its .txt file."""
    documents: dict[str, GoldDocument] = {}
    texts = {}
    for name, data in files:
        path = PurePosixPath(name)
        if path.suffix.lower() == ".txt":
            texts[name[: -len(path.suffix)] + ".txt"] = decode(data)
        elif path.suffix.lower() == ".ann":
            documents[str(path.with_suffix(".txt"))] = GoldDocument(None, list(_brat(name, decode(data))))
        else:
            _add_json_lines(documents, name, decode(data))
    for name in texts.keys() & documents.keys():
        documents[name].text = texts[name]
    if not any(document.relations for document in documents.values()):
        detail = "The gold holds no relations. Send JSON Lines, or brat's .ann files with their .txt files."
        raise InvalidInput("invalid_gold", detail)
    return documents


def _add_json_lines(documents: dict[str, GoldDocument], name: str, text: str) -> None:
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            row = orjson.loads(line)
            document = documents.setdefault(
                str(row["document"] if "document" in row else row["id"]), GoldDocument()
            )
            document.text = row["text"] if isinstance(row.get("text"), str) else document.text
            for relation in row.get("relations", [row]):
                kind = relation.get("type")
                sides = _argument(row, relation["head"]), _argument(row, relation["tail"])
                document.relations.append((None if kind is None else str(kind), *sides))
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise InvalidInput(
                "invalid_gold",
                f"Line {number} of {name} cannot be read ({type(error).__name__}: {error}). "
                "Each line is {document, head, tail} or {id, text, entities, relations}.",
            ) from error


def _argument(row: Json, given: object) -> str:
    """Its text, given as such, by offsets, or as a position in the row's entities."""
    found = row["entities"][given] if isinstance(given, int) else given
    if isinstance(found, dict):
        found = found["text"] if "text" in found else row["text"][found["start"] : found["end"]]
    if not isinstance(found, str) or not found.strip():
        raise ValueError("a head or tail has no text")
    return found


def _brat(name: str, text: str) -> Iterator[Triple]:
    """Relations, and events by their first two arguments."""
    lines = [line.strip().split(maxsplit=1) for line in text.split("\n") if line.strip()]
    try:
        spans = {
            line[0]: re.sub(r"^\S+ [\d; ]*\d\s", "", line[1]) for line in lines if line[0].startswith("T")
        }
        links = {line[0]: line[1].split() for line in lines if line[0][0] in "RE"}
        spans |= {
            key: spans[link[0].rpartition(":")[2]] for key, link in links.items() if key.startswith("E")
        }
        for key, (kind, *arguments) in links.items():
            if key.startswith("E") and len(arguments) < 2:
                continue
            if all(argument.lower().startswith("arg") for argument in arguments):
                arguments.sort(key=str.lower)
            head, tail = (spans[argument.rpartition(":")[2]] for argument in arguments[:2])
            yield kind.partition(":")[0], head, tail
    except (ValueError, LookupError) as error:
        detail = f"{name} is not brat standoff: a line is cut short or names a missing span ({error})."
        raise InvalidInput("invalid_gold", detail) from error
