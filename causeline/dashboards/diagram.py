"""Where the boxes and arrows of a causal chain go. Causes stand left of their effects."""

import textwrap
from collections import defaultdict
from typing import NamedTuple

from causeline.analysis.chains import Node, Role
from causeline.records import CausalSentence, EdgeKind

BOX_WIDTH = 212
LINE_HEIGHT = 15
_CHARACTERS_IN_LINE = 31
_MAX_LINES = 4
_PADDING = 12
_COLUMN_GAP = 52
_ROW_GAP = 8


class Box(NamedTuple):
    x: int
    y: int
    height: int
    role: Role
    lines: list[str]


class Arrow(NamedTuple):
    path: str
    kind: EdgeKind


class Diagram(NamedTuple):
    width: int
    height: int
    boxes: list[Box]
    arrows: list[Arrow]


def draw(causal: CausalSentence, nodes: list[Node]) -> Diagram:
    columns: dict[int, list[tuple[Node, list[str]]]] = defaultdict(list)
    for node in nodes:
        words = causal.sentence.text[slice(*causal.structure.segments[node.segment])]
        lines = textwrap.wrap(words, _CHARACTERS_IN_LINE, max_lines=_MAX_LINES, placeholder=" …")
        columns[node.depth].append((node, lines))
    heights = {
        depth: sum(_height(lines) + _ROW_GAP for _, lines in column) - _ROW_GAP
        for depth, column in columns.items()
    }
    height, deepest = max(heights.values()), max(columns)
    boxes = {}
    for depth, column in columns.items():
        x, y = (deepest - depth) * (BOX_WIDTH + _COLUMN_GAP), (height - heights[depth]) // 2
        for node, lines in column:
            boxes[node.segment] = Box(x, y, _height(lines), node.role, lines)
            y += _height(lines) + _ROW_GAP
    arrows = [
        Arrow(_path(boxes[edge.cause], boxes[edge.effect], edge.kind), edge.kind)
        for edge in causal.structure.edges
    ]
    return Diagram(
        deepest * (BOX_WIDTH + _COLUMN_GAP) + BOX_WIDTH, height, list(boxes.values()), arrows
    )


def _height(lines: list[str]) -> int:
    return len(lines) * LINE_HEIGHT + _PADDING


def _path(cause: Box, effect: Box, kind: EdgeKind) -> str:
    left, right = cause.x + BOX_WIDTH, effect.x - 3
    start, end = cause.y + cause.height // 2, effect.y + effect.height // 2
    end += 9 * (kind == "offset")  # its bar must not hide the causes' arrowheads
    # An arrow that skips a column leaves along the top of the boxes between, not through them.
    if right - left > _COLUMN_GAP:
        return (
            f"M{left} {start}C{left + 30} {start} {left + 10} -6 {left + _COLUMN_GAP} -6"
            f"H{right - _COLUMN_GAP}C{right - 10} -6 {right - 30} {end} {right} {end}"
        )
    return f"M{left} {start}C{left + 26} {start} {right - 26} {end} {right} {end}"
