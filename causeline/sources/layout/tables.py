"""HTML tables: numbers are set aside, and prose that is only laid out in cells is kept."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise

from causeline.sources.layout.blocks import Block, Kind
from causeline.sources.layout.cues import (
    BULLET,
    ITEM,
    LONE_MARKER,
    ends_sentence,
    is_figure,
    states_something,
    word_count,
)

Cell = list[Block]
Row = list[Cell]

_TABLE_TAG = re.compile(r"<(/?)(?:table|TABLE)\b")
_TAG = re.compile(r"<[^<>]*>")
_FIGURE_CELL = re.compile(r">[\s($]*\d[\d,.]*[\s)%]*(?:&\w+;|&#\d+;)?<")
_MAY_BE_PROSE = re.compile(
    r"\.(?!\d|\.)(?<![A-Z.]\.)|Item|ITEM|&#8226;|&#x2022;|&bull;|&#149;|•|driven by|due to"
)
_PLACEHOLDER = "<table><tr><td>0<td>0"
_MANY_FIGURES = 8


def without_pure_figures(html: str) -> str:
    """A shortcut: tables of figures are most of a filing's elements, and slow to walk.

    Only those without a single full stop, bullet or cause go. `read_table` judges the rest.
    """
    kept: list[str] = []
    copied_to = 0
    for opening, closing in pairwise(_TABLE_TAG.finditer(html)):
        table = html[opening.start() : closing.start()] if closing[1] and not opening[1] else ""
        has_figures = next(islice(_FIGURE_CELL.finditer(table), _MANY_FIGURES, None), None)
        if has_figures and "dei:" not in table and not _MAY_BE_PROSE.search(_TAG.sub("", table)):
            kept += html[copied_to : opening.start()], _PLACEHOLDER
            copied_to = closing.start()
    return "".join([*kept, html[copied_to:]])


def read_table(rows: list[Row]) -> Iterator[Block]:
    rows = [_with_marker_joined(cells) for row in rows if (cells := [cell for cell in row if cell])]
    has_figures = [any(is_figure(cell[0].text) for cell in row[1:]) for row in rows]
    is_data = sum(has_figures) >= 2
    for row, row_has_figures in zip(rows, has_figures, strict=True):
        if not (is_data or row_has_figures):
            yield from (block for cell in row for block in cell)
            continue
        labels = [block.text for cell in row if not _is_prose(cell) for block in cell]
        if labels and not row[0][0].text.startswith("•"):  # that would end the bullet's list
            yield replace(row[0][0], text=" ".join(labels), kind=Kind.TABLE)
        for block in (block for cell in row if _is_prose(cell) for block in cell):
            # An explanation beside a figure may be no full sentence, but it is no title either.
            is_fragment = states_something(block.text) and not (
                ends_sentence(block.text) or BULLET.match(block.text)
            )
            yield replace(block, kind=Kind.BULLET) if is_fragment else block


def _with_marker_joined(row: Row) -> Row:
    """A bullet or an item number often has a cell to itself."""
    if len(row) < 2 or len(row[0]) > 1 or is_figure(row[1][0].text):
        return row
    marker, first = row[0][0], row[1][0]
    if LONE_MARKER.fullmatch(marker.text):
        text = f"{marker.text} {first.text}"
        text = text if BULLET.match(text) else f"• {first.text}"
    elif ITEM.fullmatch(marker.text):
        text = f"{marker.text} {first.text}"
    else:
        return row
    emphasised = first.emphasised and first.emphasised + len(text) - len(first.text)
    return [[replace(first, text=text, emphasised=emphasised), *row[1][1:]], *row[2:]]


def _is_prose(cell: Cell) -> bool:
    texts = (block.text for block in cell if block.kind is Kind.TEXT and not ITEM.match(block.text))
    return any(
        text.startswith("•")
        or (word_count(text) >= 8 and (ends_sentence(text) or states_something(text)))
        for text in texts
    )
