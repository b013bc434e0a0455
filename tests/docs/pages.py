"""The README and the pages under docs/, parsed."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

ROOT = Path(__file__).parents[2]

_NOT_RUN = re.compile(r"<!-- not run: \w.*-->")


def pages_in(root: Path) -> list[Path]:
    return [root / "README.md", *sorted(root.glob("docs/*.md"))]


PAGES = pages_in(ROOT)


def blocks(page: Path) -> list[Token]:
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def spans(page: Path) -> Iterator[Token]:
    return (span for block in blocks(page) for span in block.children or ())


def examples(page: Path, language: str) -> str:
    """The page's blocks in one language, less those after `<!-- not run: REASON -->`, on their own lines."""
    code = ""
    for before, block in pairwise(blocks(page)):
        if block.type == "fence" and block.info == language and not _NOT_RUN.match(before.content):
            code += "\n" * (block.map[0] + 1 - code.count("\n")) + block.content
    return code


def anchors(page: Path) -> set[str]:
    headings = (block.content for before, block in pairwise(blocks(page)) if before.type == "heading_open")
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def install_plugin(root: Path, folder: Path) -> Path:
    """Makes the manual's analyzer the package "mine" 2.0, for whoever has the folder on their path."""
    record = folder / "mine-2.0.dist-info"
    record.mkdir(parents=True)
    (record / "METADATA").write_text("Name: mine\nVersion: 2.0\n")
    (record / "entry_points.txt").write_text("[termloom.analyzers]\nmine = my_package:MyAnalyzer\n")
    (folder / "my_package.py").write_text(examples(root / "docs" / "languages.md", "python"))
    return folder
