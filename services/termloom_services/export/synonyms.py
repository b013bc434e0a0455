"""Synonym rules for Solr, Elasticsearch and OpenSearch."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

import orjson
import regex

from termloom_services.corpus.concepts.links import engine_words
from termloom_services.export.delimited import text_chunks
from termloom_services.export.files import Export, zipped
from termloom_services.export.synonym_sets import divide_rules
from termloom_shared.plain import Json, digest
from termloom_shared.spelling import fold

RULE_FORMATS = ("solr", "elasticsearch")

_WORD = regex.compile(r"[\p{L}\p{Nd}]+")


@dataclass(frozen=True)
class SynonymRules:
    """The content of a search engine's synonyms file."""

    lines: list[str]
    left_out: int  # Pairs of suggested synonyms that no rule holds.
    pairs: list[tuple[str, str]]  # Those that it holds, without escapes.


def synonym_rules(
    entries: Iterable[Json],
    stop_words: Collection[str],
    min_score: float | None = None,
    keep_alike: bool = False,
) -> SynonymRules:
    """Sure and accepted pairs both ways, and others of at least `min_score` from the headword only.

    Each pair has a line of its own: two synonyms of one word need not be synonyms of each other.
    Unless `keep_alike`, none is written for words that an engine reads alike, such as "h" and "h.".
    """
    spelled: dict[str, str] = {}
    suggested, both_ways = set(), set()
    one_way: dict[str, set[str]] = {}
    for entry in entries:
        for item in entry["related"]:
            head, term = fold(entry["headword"]), fold(item["term"])
            if item["type"] != "synonym" or head == term:
                continue
            if not (keep_alike or item["accepted"]) and engine_words(head) == engine_words(term):
                continue
            suggested.add(pair := (min(head, term), max(head, term)))
            wanted = item["sure"] or (min_score is not None and item["score"] >= min_score)
            stops = () if item["accepted"] else stop_words
            if not (wanted and _survives(entry["headword"], stops) and _survives(item["term"], stops)):
                continue
            spelled.setdefault(head, entry["headword"])
            spelled.setdefault(term, item["term"])
            if item["sure"]:
                both_ways.add(pair)
            else:
                one_way.setdefault(head, set()).add(term)
    escaped = {key: _escaped(term) for key, term in spelled.items()}
    lines, written = [f"{escaped[a]}, {escaped[b]}" for a, b in both_ways], set(both_ways)
    for head, terms in one_way.items():
        if others := sorted(term for term in terms if (min(head, term), max(head, term)) not in both_ways):
            lines.append(f"{escaped[head]} => {', '.join(escaped[key] for key in (head, *others))}")
            written.update((min(head, term), max(head, term)) for term in others)
    lines.sort(key=lambda line: (line.casefold(), line))
    return SynonymRules(
        lines, len(suggested - written), [(spelled[a], spelled[b]) for a, b in sorted(written)]
    )


def rules_export(rules: SynonymRules, format: str, title: str) -> Export:
    """For Elasticsearch it is the body of PUT _synonyms/NAME or, past a set's limit, a zip of several."""
    if format == "solr":
        return Export(solr_chunks(rules, title), "text/plain", "txt", rules.left_out)
    bodies = list(map(_set_body, divide_rules(rules.lines)))
    if len(bodies) == 1:
        return Export(bodies, "application/json", "json", rules.left_out)
    files = {f"synonyms-{number}.json": body for number, body in enumerate(bodies, 1)}
    return Export([zipped(files)], "application/zip", "zip", rules.left_out)


def solr_chunks(rules: SynonymRules, title: str) -> Iterator[bytes]:
    header = [
        f"# {' '.join(title.split())}",
        f"# {len(rules.lines)} rules. {rules.left_out} suggested pairs were left out.",
        "# Apply them after lowercasing, and before any filter that removes stop words.",
    ]
    return text_chunks(f"{line}\n" for line in [*header, *rules.lines])


def _set_body(lines: list[str]) -> bytes:
    listed = (orjson.dumps({"id": digest(line)[:16], "synonyms": line}) for line in lines)
    return b'{"synonyms_set": [\n' + b",\n".join(listed) + b"\n]}\n"


def _survives(term: str, stop_words: Collection[str]) -> bool:
    """A term that an analyzer removes altogether can keep an index from opening."""
    return any(fold(word) not in stop_words for word in _WORD.findall(term))


def _escaped(term: str) -> str:
    return regex.sub(r"[\\,=]|^#", r"\\\g<0>", " ".join(term.split()))
