"""The page of a model's surest mistakes on event pairs, each with its AMR paths."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import pandas

from causeline.dashboards.pages import TEMPLATES, Piece, pieces_of
from causeline.models.amr.paths import describe
from causeline.records import ParsedSentence

_SHOWN = 50


class Mistake(NamedTuple):
    sentence: str
    fold: int
    score: float
    pieces: list[Piece]
    paths: list[str]


def render_mistakes(
    title: str, test: pandas.DataFrame, threshold: float, parsed: Iterable[ParsedSentence]
) -> str:
    by_id = {each.sentence.id: each for each in parsed}
    found = test["score"] >= threshold
    kinds = {
        "Found, but not labelled causal": test[found & ~test["causal"]],
        "Labelled causal, but missed": test[~found & test["causal"]],
    }
    sections = []
    for heading, rows in kinds.items():
        surest = rows.sort_values("score", key=lambda score: -(score - threshold).abs())
        # Seeds repeat a pair.
        distinct = surest.drop_duplicates(["sentence", "first", "second"])
        shown = [_mistake(row, by_id[str(row.sentence)]) for row in distinct[:_SHOWN].itertuples()]
        sections.append((heading, len(distinct), shown))
    return TEMPLATES.get_template("mistakes.html").render(
        title=f"Errors of {title}", threshold=threshold, sections=sections
    )


def _mistake(row: Any, parsed: ParsedSentence) -> Mistake:
    sentence = parsed.sentence
    index = [pair[:2] for pair in sentence.pairs].index((row.first, row.second))
    roles = {True: ("cause", "effect"), False: ("effect", "cause"), None: ("event", "event")}
    marked = [
        (word, role)
        for event, role in zip(
            (row.first, row.second), roles[sentence.pairs[index].forward], strict=True
        )
        for word in sentence.events[event].words
    ]
    start = parsed.graph.event_nodes[row.first]
    paths = [describe(path, parsed.graph) for path in parsed.paths[index] if path.nodes[0] == start]
    return Mistake(sentence.id, row.fold, row.score, pieces_of(sentence.text, marked), paths)
