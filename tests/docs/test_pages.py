import re

import click
import pytest

from termloom.cli import termloom
from tests.docs.pages import PAGES, ROOT, anchors, blocks, spans

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def links(page):
    """Those within the repository, as a file and an anchor."""
    for span in spans(page):
        target = span.attrs.get("href") or span.attrs.get("src")
        if target and "://" not in target:
            path, _, anchor = target.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


@each_page
def test_links_lead_somewhere(page):
    broken = [
        (file.name, anchor)
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert not broken


def test_the_readme_names_every_page():
    assert set(PAGES[1:]) <= {file for file, _ in links(ROOT / "README.md")}


@each_page
def test_no_example_escapes_its_test_by_being_indented(page):
    indented = [block.content for block in blocks(page) if block.type == "code_block"]
    assert not [code for code in indented if re.search(r"^termloom ", code, re.M)]


@each_page
def test_commands_exist_where_they_are_named_but_not_run(page):
    code = [
        one.content for one in (*blocks(page), *spans(page)) if one.type == "code_inline" or one.info == "sh"
    ]
    for line in re.findall(r"(?:^|\s)termloom ([a-z][^#|\n]*)", "\n".join(code), re.M):
        command, words = termloom, line.split()
        while isinstance(command, click.Group) and words:
            _, command, words = command.resolve_command(click.Context(command), words)
        known = {flag for option in command.params for flag in (*option.opts, *option.secondary_opts)}
        assert set(re.findall(r"(?<![\w-])--[a-z-]+", line)) <= {*known, "--help"}, line
