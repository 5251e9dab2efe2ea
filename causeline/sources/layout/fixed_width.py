"""Hard-wrapped lines to blocks: plain-text filings, preformatted HTML and the text of a PDF."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from causeline.sources.layout.blocks import Block, Kind, page_break
from causeline.sources.layout.cues import (
    BULLET,
    ITEM,
    ends_list_part,
    ends_mid_sentence,
    ends_sentence,
    is_figure,
    is_title_case,
    starts_in_lower_case,
    tidy,
)
from causeline.sources.layout.furniture import is_page_number, without_running_lines
from causeline.sources.layout.paragraphs import join_lines

_PAGE_MARK = re.compile(r"<PAGE>[ \t\d]*|\f", re.I)
_LAYOUT_TAG = re.compile(r"</?(?:TABLE|CAPTION|S|C|R|FN|F\d+)>", re.I)
_RULE = re.compile(r"[\s=_*+|–—-]*")
_COLUMN_GAP = re.compile(r"\s{2,}|(?:\. ?){3,}")
_WORD = re.compile(r"[a-z]+")
_HYPHENATED = re.compile(r"\b([A-Za-z]{2,20})-(\n *)([a-z]+)(\S*) *(?:\n *(?=\S))?")
_WIDEST_LINE = 100
_NEIGHBOURS = 4


class _Line(NamedTuple):
    text: str
    indent: float
    is_short: bool  # the writer ended it, not the margin


def without_layout_tags(text: str) -> str:
    """EDGAR's text format marks tables and footnotes with tags that take up columns."""
    return _LAYOUT_TAG.sub(lambda tag: " " * len(tag[0]), text)


def read_fixed_width(text: str) -> list[Block]:
    lines = []
    for page in _PAGE_MARK.split(_unhyphenated(without_layout_tags(text))):
        raw_lines = pairwise(["", *page.expandtabs().splitlines()])
        lines += _single_spaced([_line(raw, above) for above, raw in raw_lines])
        lines.append(page_break())
    return list(_blocks(without_running_lines(lines)[:-1]))


def _unhyphenated(text: str) -> str:
    """A hyphen at a line's end goes if the text elsewhere has the word without one."""
    words = set(_WORD.findall(text.lower())) if "-\n" in text else set()

    def mend(cut: re.Match[str]) -> str:
        return f"{cut[1]}{cut[3]}{cut[4]}{cut[2]}" if (cut[1] + cut[3]).lower() in words else cut[0]

    return _HYPHENATED.sub(mend, text) if words else text


def _line(raw: str, above: str) -> Block:
    if _RULE.fullmatch(raw):
        return Block("")
    text, indent = tidy(raw), len(raw) - len(raw.lstrip())
    if is_page_number(text) and (indent > 20 or text[0] == "-" or not above.strip()):
        return page_break()
    return Block(text, Kind.TABLE if _is_row(raw.strip(), text) else Kind.TEXT, indent=indent)


def _is_row(raw: str, text: str) -> bool:
    """A line that ends in columns of figures. Justified prose has gaps too, but narrow ones."""
    *rest, last = text.rsplit(" ", 2)
    if not rest or not is_figure(last.lstrip(".")) or last.endswith((",", ".")):
        return "....." in text
    widest_gap = max(map(len, _COLUMN_GAP.findall(raw)), default=0)
    if not is_figure(rest[-1]) or rest[-1].endswith((",", ".")):
        return any(len(gap) >= 4 for gap in _COLUMN_GAP.findall(raw[-len(last) - 6 :]))
    # A PDF's text has no gaps, so there it takes a large share of figures.
    words = text.split()
    return widest_gap >= 4 or sum(map(is_figure, words)) >= len(words) / 3


def _single_spaced(lines: list[Block]) -> list[Block]:
    """Drop single blank lines from a page where they follow every line of a paragraph."""
    cut_by_blank = sum(
        bool(first.text) and not blank.text and starts_in_lower_case(second.text)
        for first, blank, second in zip(lines, lines[1:], lines[2:], strict=False)
    )
    if cut_by_blank < max(3, sum(bool(line.text) for line in lines) / 3):
        return lines
    return [line for at, line in enumerate(lines) if line != Block("") or not lines[at - 1].text]


def _blocks(lines: list[Block]) -> Iterator[Block]:
    prose = _measured([line for line in lines if line.kind is Kind.TEXT and line.text])
    run: list[_Line] = []
    for block in [*lines, Block("")]:
        line = next(prose) if block.kind is Kind.TEXT and block.text else None
        if run and (line is None or _starts_block(run, line)):
            text = join_lines(each.text for each in run)
            # What stands just above a row is its label or the column heads, unless it is prose.
            is_label = block.kind is Kind.TABLE and len(run) < 3 and text[-1] not in ".:"
            yield Block(text, Kind.TABLE if is_label else Kind.TEXT, indent=run[0].indent)
            run = []
        if line:
            run.append(line)
        elif block.kind is not Kind.TEXT:
            yield block


def _measured(lines: list[Block]) -> Iterator[_Line]:
    lengths = [len(line.text) for line in lines]
    for at, line in enumerate(lines):
        margin = min(_WIDEST_LINE, max(lengths[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS + 1]))
        next_word = lines[at + 1].text.partition(" ")[0] if at + 1 < len(lines) else ""
        yield _Line(line.text, line.indent, lengths[at] + len(next_word) < 0.75 * margin)


def _starts_block(run: list[_Line], line: _Line) -> bool:
    """Whether `line` begins a paragraph although no blank line stands before it."""
    first, previous = run[0], run[-1]
    finished = ends_sentence(previous.text) or ends_list_part(previous.text)
    if BULLET.match(line.text):
        next_in_list = BULLET.match(first.text) and line.indent <= first.indent
        return bool(finished or previous.is_short or next_in_list or line.text[0] in "•●▪")
    if starts_in_lower_case(line.text) or ends_mid_sentence(previous.text.lower()):
        return False
    if len(run) <= 3 and all(is_title_case(each.text) for each in run):
        return _follows_title(run, line)
    if finished:
        is_title = is_title_case(line.text) and not ends_sentence(line.text)
        is_indented = line.indent > previous.indent + 1
        return bool(previous.is_short or is_title or is_indented or ITEM.match(line.text))
    return previous.is_short and (len(run) == 1 or ITEM.match(line.text) is not None)


def _follows_title(title: list[_Line], line: _Line) -> bool:
    """A line of capitalised words may also be prose that lists names, or a title that wraps."""
    last = title[-1]
    if last.is_short or ITEM.match(line.text):
        return True
    if last.text.isupper() != line.text.isupper():
        return True
    return ITEM.match(title[0].text) is not None and not is_title_case(line.text)
