"""HTML and Markdown: the running text, without navigation, code or pictures."""

import re
from itertools import accumulate
from typing import Any

from termloom_services.reading.blocks import blocks, tidy
from termloom_services.reading.plaintext import in_parts
from termloom_services.reading.source import Items, Source

_FRONT_MATTER = re.compile(r"\A---\n(?:[\w-]+:.*\n)(?:.*\n){0,200}?(?:---|\.\.\.)\n")
_LINE_BREAK = re.compile(r"<br\b[^<>]*>", re.I)
_DIVISION = re.compile(r"<(/?)(?:div|ul)\b", re.I)
_DEEPEST = 500  # Finding the main text takes time in the square of the depth.
_WRAP = "\ufdd0"  # No character; it marks the breaks that may lie inside a sentence.
_LEAD_CHARACTERS = 30
_CONTENT = {
    ":is(article, main) section[id]:not([hidden], [id*=comment]):has(> p)": "div",
    "figure:has(table, blockquote)": "div",
    "aside:is([class*=footnote], [role=doc-footnote], [role=note])": "div",
    "summary": "p",
}
_INDENTED_PROSE = re.compile(r"(?:!!!|\?\?\?|\[\^[^\]]+\]:)")  # MkDocs' boxes, and footnotes.
_NOT_TEXT = [
    "nav",
    "footer",
    "svg",
    "math",
    "pre > code",
    "sup.reference",
    ".mw-editsection",
    "button",
    "select",
]


def read_html(source: Source) -> Items:
    from resiliparse.parse.html import HTMLTree

    page = _LINE_BREAK.sub(_WRAP, source.text())
    depths = accumulate(-1 if closes else 1 for closes in _DIVISION.findall(page))
    is_shallow = max(depths, default=0) <= _DEEPEST
    tree = HTMLTree.parse(page)
    title = tidy(tree.title or "")
    if tree.body is not None:
        if is_shallow:
            _keep_content(tree)
        _deepen(tree)
        for preformatted in tree.body.query_selector_all("pre:not(:has(code))"):
            preformatted.text = (preformatted.text or "").replace("\n", _WRAP)
    text = _visible_text(tree, main_content=is_shallow) or _visible_text(tree, main_content=False)
    yield source.document(source.name, text, {"title": title} if title else {})


def _keep_content(tree: Any) -> None:
    """Resiliparse judges by tags, ids and links, and so would drop these parts of an article."""
    for banner in tree.body.query_selector_all("body > header:has(nav), body > header:has(a)"):
        if not any(len(lead.text) > _LEAD_CHARACTERS for lead in banner.query_selector_all("p")):
            banner.parent.remove_child(banner)
    for selector, tag in _CONTENT.items():
        for element in list(tree.body.query_selector_all(selector)):
            _rename(tree, element, tag)
    for listed in list(tree.body.query_selector_all("p + ul, p + ol")):
        if listed.prev_element.text.rstrip().endswith(":"):
            for link in list(listed.query_selector_all("a")):
                _rename(tree, link, "span")


def _rename(tree: Any, element: Any, tag: str) -> None:
    """It loses its attributes."""
    plain = tree.create_element(tag)
    while (child := element.first_child) is not None:
        plain.append_child(child)
    element.parent.replace_child(plain, element)


def _deepen(tree: Any) -> None:
    """Resiliparse takes any list near the top of the tree for a menu. Deeper down, it looks at the links."""
    for _ in range(4):
        wrapper = tree.create_element("div")
        while (child := tree.body.first_child) is not None:
            wrapper.append_child(child)
        tree.body.append_child(wrapper)


def _visible_text(page: Any, main_content: bool) -> str:
    from resiliparse.extract.html2text import extract_plain_text

    text = extract_plain_text(
        page, main_content=main_content, list_bullets=False, alt_texts=False, skip_elements=_NOT_TEXT
    )
    parts = re.split("[\n\t]", text)  # Tabs part the cells of a table.
    return "\n".join(filter(None, (blocks(part.replace(_WRAP, "\n")) for part in parts)))


def read_markdown(source: Source) -> Items:
    return in_parts(source, source.chunks(), {}, _markdown_text)


def _markdown_text(markdown: str) -> str:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    pieces, opening = [], ""
    for block in parser.parse(_FRONT_MATTER.sub("", markdown)):
        if block.type == "code_block" and _INDENTED_PROSE.match(opening):
            pieces.append(_markdown_text(block.content))
        opening = block.content or opening
        if block.type == "html_block":
            pieces.append(_visible_text(block.content, main_content=False))
        for inline in block.children or ():
            if inline.type in ("text", "code_inline"):
                pieces.append(inline.content)
            elif inline.type.endswith("break") or inline.content.lower().startswith("<br"):
                pieces.append(" ")
        pieces.append("\n")
    return tidy("".join(pieces))
