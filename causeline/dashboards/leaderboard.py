"""The leaderboard: our benchmarks beside the published figures."""

from collections.abc import Iterable
from typing import NamedTuple

from causeline.dashboards.pages import TEMPLATES
from causeline.storage.tracking import Result


class Published(NamedTuple):
    name: str
    encoder: str
    f1: float


_SEMSIN = "SemSIn (Hu et al., 2023)", "BERT-base"
_BOARDS = {
    "cross-topic": (
        "EventStoryLine, cross-topic folds",
        [Published("SemDI", "RoBERTa-large", 0.620), Published(*_SEMSIN, 0.561)],
    ),
    "random": (
        "EventStoryLine, random folds (ESC*)",
        [
            Published("SemDI, which shuffles pairs and not documents", "RoBERTa-large", 0.753),
            Published(*_SEMSIN, 0.649),
        ],
    ),
    "ten-fold": (
        "Causal-TimeBank, ten folds",
        [Published("SemDI", "RoBERTa-large", 0.670), Published(*_SEMSIN, 0.583)],
    ),
}


def render_leaderboard(results: Iterable[Result]) -> str:
    """A run stands beside the papers only if it took all of their folds of the pinned corpus."""
    ranked = sorted(results, key=lambda result: -result.metrics["f1"])
    whole = [result for result in ranked if result.parameters["comparable"] == "True"]
    boards = [
        (heading, [result for result in whole if result.parameters["split"] == split], published)
        for split, (heading, published) in _BOARDS.items()
    ]
    if others := [result for result in ranked if result not in whole]:
        boards.append(("Other folds, or part of the data: not comparable", others, []))
    return TEMPLATES.get_template("leaderboard.html").render(title="Leaderboard", boards=boards)
