"""The bracket markup in which people correct structures.

[1 Sales rose] {due to} [2 higher prices]. || 2>1
The note is due to the bank in May. => -
"""

import re

from causeline.errors import InputError
from causeline.records import Edge, Span, Structure
from causeline.sources.jsonl import check_structure

_SPECIAL = re.compile(r"[\\\[\]{}|]|^#")
_ENDING = re.compile(r"(.*?)\s*(?:(?<!\\)\|\|\s*(.*)|=>\s*-)", re.S)
_TOKEN = re.compile(r"\\(?P<escaped>.)|\[(?P<number>[0-9]{1,4})\s?|(?P<mark>[][{}])|.", re.S)
_EDGE = re.compile(r"([0-9]{1,4})([>~])([0-9]{1,4})")


def to_markup(text: str, structure: Structure) -> str:
    marks = [(span, f"[{number} ", "]") for number, span in enumerate(structure.segments, start=1)]
    marks += [(span, "{", "}") for span in structure.connectives]
    line, position = "", 0
    for (start, end), opening, closing in sorted(marks):
        line += _escaped(text[position:start]) + opening + _escaped(text[start:end]) + closing
        position = end
    edges = " ".join(
        f"{edge.cause + 1}{'~' if edge.kind == 'offset' else '>'}{edge.effect + 1}"
        for edge in structure.edges
    )
    return line + _escaped(text[position:]) + (f" || {edges}" if edges else " => -")


def from_markup(line: str) -> tuple[str, Structure]:
    """Segments may be numbered in any order, so adding one needs no renumbering."""
    if not (ending := _ENDING.fullmatch(line.strip())):
        raise InputError("It must end in its edges, such as `|| 2>1`, or in `=> -` if it has none")
    text, segments, connectives = _unmarked(ending[1])
    index = {number: position for position, number in enumerate(segments)}
    edges = []
    for word in (ending[2] or "").strip("- ").replace(",", " ").split():
        edge = _EDGE.fullmatch(word)
        if not edge or not {int(edge[1]), int(edge[3])} <= index.keys():
            raise InputError(f"{word!r} is no edge between two of its segments, such as 2>1 or 2~1")
        ends = index[int(edge[1])], index[int(edge[3])]
        edges.append(Edge(*ends, "offset" if edge[2] == "~" else "cause"))
    linked = {end for edge in edges for end in edge[:2]}
    if alone := [number for number in index if index[number] not in linked]:
        raise InputError(f"Segment {alone[0]} is in no edge. Add one, or take its brackets away")
    if bool(edges) != bool(connectives):
        raise InputError("Edges need a {connective}, and a connective needs an edge")
    structure = Structure(tuple(segments.values()), tuple(connectives), tuple(sorted(set(edges))))
    try:
        check_structure(text, structure)
    except ValueError as error:
        raise InputError(str(error).capitalize()) from error
    return text, structure


def _unmarked(markup: str) -> tuple[str, dict[int, Span], list[Span]]:
    text, start, awaited, number = "", 0, "", 0
    segments: dict[int, Span] = {}
    connectives: list[Span] = []
    for token in _TOKEN.finditer(markup):
        if not (token["number"] or token["mark"]):
            text += token["escaped"] or token[0]
        elif not awaited and (token["number"] or token[0] == "{"):
            start, number = len(text), int(token["number"] or 0)
            awaited = "]" if token["number"] else "}"
        elif token[0] != awaited:
            raise InputError(
                f"The {token[0][0]} at character {token.start() + 1} is out of place. Marks are "
                "[1 a segment] and {a connective}, and never nest"
            )
        else:
            inner = text[start:]
            span = Span(len(text) - len(inner.lstrip()), start + len(inner.rstrip()))
            if awaited == "}":
                connectives.append(span)
            elif segments.setdefault(number, span) != span:
                raise InputError(f"Two segments have the number {number}")
            awaited = ""
    if awaited:
        raise InputError(f"A closing {awaited} is missing")
    return text, segments, connectives


def _escaped(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)
