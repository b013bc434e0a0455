"""Where the corpora that go by a name, such as wikipedia:de, are downloaded from."""

import csv
import gzip
import io
import os
import re

from termloom import downloads
from termloom.errors import TermloomError

# Project Gutenberg asks programs to use a mirror. OPUS has each language of the two EU corpora by itself.
_SITES = {
    "wikipedia": "https://dumps.wikimedia.org",
    "gutenberg": "https://gutenberg.pglaf.org",
    "opus": "https://object.pouta.csc.fi",
}
_OPUS_RELEASES = {"europarl": "OPUS-Europarl/v8", "dgt": "OPUS-DGT/v2019"}
_WIKI_LANGUAGES = {"simple": "en", "no": "nb", "zh-yue": "zh", "als": "gsw"}

PUBLIC_NAME = re.compile(r"(wikipedia|gutenberg|europarl|dgt):(.*)")


def public_files(source: str) -> list[tuple[str, str]]:
    """The name and URL of each of its files."""
    kind, _, which = source.partition(":")
    if kind == "gutenberg" and re.fullmatch("[0-9]+", which):
        return [_book(which)]
    if not re.fullmatch("[a-z]{2,3}(?:-[a-z]+)*|simple", which):
        raise TermloomError("unknown_source", f"{source} needs a language code, as in {kind}:de.")
    if kind == "gutenberg":
        return _books(which)
    if kind == "wikipedia":
        wiki = f"{which.replace('-', '_')}wiki"
        name = f"{wiki}-latest-pages-articles.xml.bz2"
        return [(name, f"{_site(kind)}/{wiki}/latest/{name}")]
    return [(f"{kind}/{which}.txt.gz", f"{_site('opus')}/{_OPUS_RELEASES[kind]}/mono/{which}.txt.gz")]


def public_language(source: str) -> str | None:
    which = found[2] if (found := PUBLIC_NAME.fullmatch(source)) else ""
    language = _WIKI_LANGUAGES.get(which, which)
    return language if re.fullmatch("[a-z]{2,3}", language) else None


def _site(name: str) -> str:
    return (os.environ.get(f"TERMLOOM_{name.upper()}_URL") or _SITES[name]).rstrip("/")


def _book(number: str) -> tuple[str, str]:
    return f"gutenberg/{number}.txt", f"{_site('gutenberg')}/cache/epub/{number}/pg{number}.txt"


def _books(language: str) -> list[tuple[str, str]]:
    url = f"{_site('gutenberg')}/cache/epub/feeds/pg_catalog.csv.gz"
    catalogue = b"".join(downloads.start(url)[1])
    try:
        rows = csv.DictReader(io.StringIO(gzip.decompress(catalogue).decode("utf-8-sig")))
        numbers = [row["Text#"] for row in rows if (row["Type"], row["Language"]) == ("Text", language)]
    except (OSError, EOFError, ValueError, KeyError) as error:
        raise TermloomError("download_failed", f"{url} is not Project Gutenberg's catalogue.") from error
    if not numbers:
        raise TermloomError("unknown_source", f"Project Gutenberg has no books in {language!r}.")
    return [_book(number) for number in numbers]
