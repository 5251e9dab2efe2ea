"""The report: one self-contained page of what was read, and of each filing's causes."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from causeline.analysis.chains import nodes_of
from causeline.dashboards import diagram
from causeline.dashboards.coverage import Coverage
from causeline.dashboards.pages import TEMPLATES, Piece, highlighted
from causeline.records import CausalSentence, Section
from causeline.storage.rows import FilingRow

SECTION_NAMES: dict[Section, str] = {
    "mdna": "MD&A",
    "risk_factors": "Risk factors",
    "release": "Earnings release",
    "other": "Text",
}


class Claim(NamedTuple):
    heading: str | None
    pieces: list[Piece]
    drawing: diagram.Diagram | None


def render_report(coverage: Coverage) -> Iterator[str]:
    """In pieces, and loading one filing at a time, so that a large run needs little memory."""

    def claims_by_section(row: FilingRow) -> list[tuple[str, list[Claim]]]:
        causal = (each for each in coverage.structures_of(row) if each.structure.edges)
        sections = groupby(causal, key=lambda each: each.sentence.section)
        return [(SECTION_NAMES[section], list(_claims(group))) for section, group in sections]

    return TEMPLATES.get_template("report.html").generate(
        coverage=coverage,
        claims_by_section=claims_by_section,
        section_names=SECTION_NAMES,
        diagram=diagram,
    )


def _claims(section: Iterable[CausalSentence]) -> Iterator[Claim]:
    """A claim carries its heading only where that has to be shown."""
    shown: set[str | None] = set()
    for causal in section:
        sentence = causal.sentence
        yield _claim(causal, None if sentence.heading in shown else sentence.heading)
        # Risk factors go back and forth between a group's title and its captions, which are
        # claims too. In an MD&A, a heading that comes back opens another part.
        if sentence.section != "risk_factors":
            shown.clear()
        shown |= {sentence.heading, sentence.text.rstrip(".")}


def _claim(causal: CausalSentence, heading: str | None) -> Claim:
    # With one effect, the highlights already say what explains what.
    needs_drawing = len({edge.effect for edge in causal.structure.edges}) > 1
    drawing = diagram.draw(causal, nodes_of(causal.structure)) if needs_drawing else None
    return Claim(heading, highlighted(causal), drawing)
