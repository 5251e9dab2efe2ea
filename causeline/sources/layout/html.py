"""HTML and inline XBRL to blocks, in one pass and without building a tree."""

import re
from collections.abc import Mapping
from itertools import islice, pairwise
from typing import NamedTuple

from lxml import etree

from causeline.sources.layout.blocks import Block, Kind, page_break
from causeline.sources.layout.cues import BULLET, ends_sentence, starts_in_lower_case, tidy
from causeline.sources.layout.fixed_width import read_fixed_width, without_layout_tags
from causeline.sources.layout.styles import PLAIN, Look, look_of
from causeline.sources.layout.tables import Row, read_table, without_pure_figures

_HTML_TAG = re.compile(r"<(?:html|body|div|p|font|br|h[1-6]|tr|pre)[\s>/]", re.I)
_PRE_TAG = re.compile(r"(</?[Pp][Rr][Ee]\b[^<>]*>)")
_BLOCK_TAGS = {
    *("address", "article", "blockquote", "body", "caption", "center", "dd", "div", "dl", "dt"),
    *("footer", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "li", "ol", "p", "page"),
    *("pre", "section", "table", "td", "th", "tr", "ul"),
}
_IN_PREFORMATTED = {"br": "\n", "p": "\n\n", "div": "\n\n", "page": "\f", "hr": "\f"}
_FOOTNOTE_MARK = re.compile(r"\s*(?:\(?(?:\d{1,2}|[a-z]|\*{1,3})\)?(?:, ?|(?=\()|\s*$)){1,3}")
_PARAGRAPH_TAG = re.compile(r"<(?:p|div|br|td|li|pre)\b", re.I)

_Run = tuple[str, Look]


class Page(NamedTuple):
    blocks: list[Block]
    facts: dict[str, str]  # the cover's inline XBRL, by name without its prefix


def is_html(text: str) -> bool:
    return _HTML_TAG.search(text, 0, 200_000) is not None


def read_html(text: str) -> Page:
    is_text = _is_wrapped_text(text)
    reader = _Reader(Look(preformatted=True) if is_text else PLAIN)
    parser = etree.HTMLParser(target=reader, huge_tree=True)  # type: ignore[call-overload]
    parser.feed(without_pure_figures(_without_text_tags(text, is_text)))
    parser.close()
    facts = {name: tidy("".join(pieces)) for name, pieces in reader.facts.items()}
    return Page(_unwrapped(reader.blocks), facts)


def _is_wrapped_text(html: str) -> bool:
    """A text filing that was put between tags as it is has blank lines where others have markup."""
    blank_lines = html.count("\n\n")
    paragraph_tags = sum(1 for _ in islice(_PARAGRAPH_TAG.finditer(html), blank_lines))
    return blank_lines > 4 * paragraph_tags + 8


def _without_text_tags(html: str, all_preformatted: bool) -> str:
    """In preformatted text, the text format's <TABLE> would make the parser close the element."""
    parts = _PRE_TAG.split(html)
    for at in range(0, len(parts), 2):
        if all_preformatted or (at and not parts[at - 1].startswith("</")):
            parts[at] = without_layout_tags(parts[at])
    return "".join(parts)


class _Table(NamedTuple):
    outside: list[Block]
    rows: list[Row]


class _Reader:
    """The parser's target. Text gathers in lines of runs until a block element ends it."""

    def __init__(self, outermost: Look) -> None:
        self.blocks: list[Block] = []
        self.facts: dict[str, list[str]] = {}
        self._into = self.blocks
        self._looks = [outermost]
        self._tables: list[_Table] = []
        self._open_facts: list[list[str] | None] = []
        self._lines: list[list[_Run]] = []
        self._marker = ""

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        outer = self._looks[-1]
        look = _look(outer, tag, attributes) if attributes else look_of(outer, tag)
        self._looks.append(look)
        if tag == "ix:nonnumeric":
            prefix, _, name = attributes.get("name", "").partition(":")
            is_wanted = prefix == "dei" and name not in self.facts
            self._open_facts.append(self.facts.setdefault(name, []) if is_wanted else None)
        if look.hidden:
            return
        if outer.preformatted:
            self.data(_IN_PREFORMATTED.get(tag, ""))
        elif tag in _BLOCK_TAGS or look.page_break:
            self._open_block(tag, look)
        elif tag == "br":
            self._lines += [[]] if self._lines else [[], []]

    def end(self, tag: str) -> None:
        look = self._looks.pop()
        if tag == "ix:nonnumeric":
            self._open_facts.pop()
        elif look.padded:
            self.data(" ")
        if (
            (tag not in _BLOCK_TAGS and not look.page_break)
            or look.hidden
            or self._looks[-1].preformatted
        ):
            return
        self._flush()
        if tag == "table":
            self._into, rows = self._tables.pop()
            self._into += read_table(rows)
        if look.page_break == "after" and not self._tables:
            self._into.append(page_break())

    def data(self, text: str) -> None:
        look = self._looks[-1]
        for fact in self._open_facts:
            if fact is not None:
                fact.append(text)
        if look.hidden or (look.raised and self._lines and _FOOTNOTE_MARK.fullmatch(text)):
            return
        if look.symbol_font and len(text.strip()) == 1:
            text = "• "
        elif look.raised and text.strip().lower() in ("tm", "sm"):
            text = "™ " if text[-1] == " " else "™"
        if self._lines:
            self._lines[-1].append((text, look))
        elif text.strip(" \t\r\n") or look.preformatted:
            self._lines.append([(text, look)])

    def close(self) -> None:
        self._flush()

    def _open_block(self, tag: str, look: Look) -> None:
        self._flush()
        if look.page_break == "before" and not self._tables:
            self._into.append(page_break())
        if tag == "li":
            self._marker = "• "
        elif tag == "table":
            self._tables.append(_Table(self._into, []))
        elif self._tables and tag in ("tr", "td", "th"):
            rows = self._tables[-1].rows
            if tag == "tr" or not rows:
                rows.append([])
            self._into = []
            rows[-1].append(self._into)

    def _flush(self) -> None:
        if not self._lines:
            return
        lines, self._lines = self._lines, []
        for runs in lines if lines[-1] else lines[:-1]:
            raw = "".join([text for text, _ in runs])
            if runs and runs[0][1].preformatted:
                self._into += read_fixed_width(raw)
            elif text := tidy(raw):
                self._into.append(_block(self._marker, text, runs))
                self._marker = ""
            elif not self._tables:
                self._into.append(Block(""))


def _look(outer: Look, tag: str, attributes: Mapping[str, str]) -> Look:
    attribute = ""
    if tag == "font":
        attribute = f"{attributes.get('size', '')} {attributes.get('face', '')}"
    elif tag == "a" and "#" in attributes.get("href", ""):
        attribute = "#"
    return look_of(outer, tag, attributes.get("style", ""), attribute)


def _block(marker: str, text: str, runs: list[_Run]) -> Block:
    worded = [at for at, (part, _) in enumerate(runs) if any(map(str.isalnum, part))]
    if not worded:
        return Block(text)
    look = runs[worded[0]][1]
    emphasised = 0
    if look.emphasised:
        first_plain = next((at for at in worded if not runs[at][1].emphasised), len(runs))
        emphasised = len(marker + tidy("".join([part for part, _ in runs[:first_plain]])))
    is_link = look.is_link and all(runs[at][1].is_link for at in worded)
    return Block(marker + text, Kind.TEXT, emphasised, look.size, look.indent, is_link)


def _unwrapped(blocks: list[Block]) -> list[Block]:
    """Some filers give each line of a text document its own element, and blank lines empty ones."""
    lines = [block.text for block in blocks if block.kind is Kind.TEXT and len(block.text) > 40]
    cut = sum(
        len(line) < 130
        and starts_in_lower_case(following)
        and not (ends_sentence(line) or BULLET.match(following))
        for line, following in pairwise(lines)
    )
    if cut < max(3, len(lines) / 3):
        return [block for block in blocks if block.text or block.kind is Kind.PAGE_BREAK]
    as_text = {Kind.PAGE_BREAK: "\f", Kind.TABLE: ""}
    return read_fixed_width("\n".join(as_text.get(block.kind, block.text) for block in blocks))
