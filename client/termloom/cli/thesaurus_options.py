"""The options that make a thesaurus, and how its entries are printed."""

import hashlib
import os
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import click

from termloom.cli.adding import together
from termloom.cli.output import note, print_table, write_download
from termloom.cli.progress import follow
from termloom.corpora import Corpus
from termloom.errors import ApiError
from termloom.resources import Resources
from termloom.thesauri import Thesaurus
from termloom.transport import Json

_FORMATS = ("jsonl", "csv", "parquet", "solr", "elasticsearch", "mythes", "tei", "skos")
_BY_SUFFIX = {".txt": "solr", ".zip": "mythes", ".ttl": "skos", ".xml": "tei", ".json": "elasticsearch"}
_SHOWN_CHANGES = 20

name_option = click.option("--name", help="The stored thesaurus. Default: named after its method.")

generation_options = together(
    name_option,
    click.option("--method", type=click.Choice(["default", "encoder", "alt"])),
    click.option(
        "--word-list", "word_lists", multiple=True, help="A list or FreeDict file, or a stored list."
    ),
    click.option("--min-count", type=int, help="Rarer words get no entry. Default: 2, or 5 for alt."),
    click.option("--max-suggestions", type=int, help="Default: 10."),
    click.option("--min-length", type=int, help="Leave out shorter words."),
    click.option("--min-edit-distance", type=int, help="From the headword. Default: 1, or 2 for alt."),
    click.option(
        "--sound-alike", type=click.Choice(["soundex", "cologne"]), help="Drop what sounds the same."
    ),
    click.option("--vectors", help="alt: a file of vectors, or the name of uploaded ones."),
    click.option("--architecture", type=click.Choice(["cbow", "skipgram"]), help="alt. Default: cbow."),
    click.option("--dimensions", type=int, help="alt. Default: 200."),
    click.option("--window", type=int, help="alt. Default: 8."),
    click.option("--negatives", type=int, help="alt. Default: 25."),
    click.option("--sample", type=float, help="alt. Default: 0.0001."),
    click.option("--epochs", type=int, help="alt. Default: 5."),
    click.option("--learning-rate", type=float, help="alt. Default: 0.05 for cbow, 0.025 for skipgram."),
    click.option("--random-seed", "seed", type=int, help="alt. Default: 1."),
    click.option("--threads", type=int, help="alt. At most. Default: all idle slots."),
    click.option("--hierarchical", is_flag=True, default=None, help="alt: train with hierarchical softmax."),
    click.option("--rare-below", type=int, help="alt: serve rarer words by hierarchical skip-gram."),
    click.option("--min-share-of-best", type=float, help="alt. Default: 0.8."),
    click.option("--min-cosine", type=float, help="alt. Default: 0.46."),
    click.option("--pos-vote", is_flag=True, default=None, help="alt: tag words by their neighbours."),
)
accepted_option = click.option(
    "--accepted", is_flag=True, default=None, help="Only what people have accepted."
)
publishing_options = together(
    accepted_option,
    click.option("--title", help="For the file's header."),
    click.option("--licence", help="For the file's header."),
    click.option("--base", help="The IRI that SKOS ids are appended to."),
)
export_options = together(
    click.option("--format", type=click.Choice(_FORMATS), help="Default: by the file's suffix, or jsonl."),
    click.option("--min-score", type=float, help="Add guesses (skos, solr, elasticsearch), or thin out."),
    publishing_options,
)


def generated(corpus: Corpus, name: str | None, word_lists: Sequence[str], **given: Any) -> Thesaurus:
    """Unless a method is given, a thesaurus keeps its other options. The server skips work that is done."""
    given["word_lists"] = [_stored(corpus.word_lists, one) for one in word_lists] or None
    if given["vectors"]:
        given |= {"vectors": _stored(corpus.vectors, given["vectors"]), "method": given["method"] or "alt"}
    options = {option: value for option, value in given.items() if value is not None}
    name = name or options.get("method", "default")
    if "method" not in options:
        try:
            options = corpus.thesauri.get(name).fields["options"] | options
        except ApiError as error:
            if error.code != "thesaurus_not_found":
                raise
    summary = follow(corpus.thesauri.start(name, **options))["summary"]
    note(f"Thesaurus {name}: {summary['entries']:,} entries with {summary['suggestions']:,} suggestions.")
    if covered := summary["coverage"]:
        note(
            f"The corpus has {covered['found']:,} of the {covered['words']:,} listed words; they are "
            f"{covered['share_of_vocabulary']:.1%} of its vocabulary."
        )
    if summary["warning"]:
        note(summary["warning"])
    if summary["words_past_limit"]:
        note(f"The {summary['words_past_limit']:,} rarest words are past the limit and cannot be looked up.")
    return corpus.thesauri.get(name)


def write_export(thesaurus: Thesaurus, output: Path | None, format: str | None, **options: Any) -> None:
    suffix = output.suffix.lower() if output else ""
    format = format or _BY_SUFFIX.get(suffix) or (suffix[1:] if suffix[1:] in _FORMATS else "jsonl")
    write_download(thesaurus.export(format, **options), output)
    if format in ("solr", "elasticsearch"):
        note(
            f"Left out {thesaurus.left_out:,} suggested pairs that are not sure enough for a search engine. "
            "Accept them, or add the best as one-way rules with --min-score."
        )
        if thesaurus.rules_changed and any(thesaurus.rules_changed):
            _note_changes(thesaurus, options["min_score"], options["accepted"])
    elif format == "skos" and thesaurus.left_out:
        note(f"Left out {thesaurus.left_out:,} pairs that are guesses. Accept them, or give --min-score.")
    elif thesaurus.left_out:
        note(f"Left out {thesaurus.left_out:,} suggestions that this format cannot hold.")


def _note_changes(thesaurus: Thesaurus, min_score: float | None, accepted: bool | None) -> None:
    added, removed = thesaurus.rules_changed or (0, 0)
    note(f"Since the last export, {added:,} rules came and {removed:,} went.")
    for one in islice(thesaurus.rule_changes(min_score, accepted), _SHOWN_CHANGES):
        pair = f"{one['headword']}, {one['term']}: " if one["term"] else ""
        note(f"  {'+' if one['change'] == 'added' else '-'} {pair}{one['why']}")
    if added + removed > _SHOWN_CHANGES:
        note("`termloom thesauri changes` lists them all.")


def print_entries(entries: Sequence[Json]) -> None:
    rows = (
        (
            entry["headword"],
            entry["pos"],
            item["kind"] or item["type"],
            item["sense"],
            item["score"],
            item["term"],
            item.get("why"),
        )
        for entry in entries
        for item in entry["related"]
    )
    print_table(("headword", "pos", "type", "sense", "score", "term", "why"), rows)


def _stored(resources: Resources, given: str) -> str:
    """Uploads a file under a name that it keeps from run to run. Anything else is a stored name."""
    if not (path := Path(given)).exists():
        return given
    name = "file-" + "".join(letter if letter.isalnum() else "-" for letter in path.name)[:60]
    name += f"-{hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:8]}"
    follow(resources.put(name, [path]))
    return name
