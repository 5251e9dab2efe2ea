"""Which stretch of a periodic report, or of its exhibits, is the MD&A and the risk factors."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple

from causeline.records import Section, SectionStatus
from causeline.sources.layout.blocks import Block
from causeline.sources.outline import Outline
from causeline.sources.pointers import opens_with_pointer, prose_words, status_of

Body = Sequence[Block]


class Located(NamedTuple):
    status: SectionStatus
    blocks: Body = ()


def locate_sections(report: Outline, exhibits: Iterable[Body] = ()) -> dict[Section, Located]:
    """`exhibits` are those that an item may point to. They are read only if one does."""
    outlines = cache(lambda: [Outline(exhibit) for exhibit in exhibits])
    mdna = _locate("mdna", report, outlines, taken=())
    return {"mdna": mdna, "risk_factors": _locate("risk_factors", report, outlines, mdna.blocks)}


def _locate(
    section: Section, report: Outline, exhibits: Callable[[], list[Outline]], taken: Body
) -> Located:
    in_use = set(map(id, taken))

    def longest_real(bodies: Iterable[Body]) -> Body:
        free = (body for body in bodies if in_use.isdisjoint(map(id, body)))
        return _longest(body for body in free if status_of(body) == "found")

    item = _longest(report.item_bodies(section))
    status = status_of(item)
    points = status == "pointer" or opens_with_pointer(item)
    if status == "found" and not points:
        return Located(status, item)
    places = [report, *exhibits()] if points else [report]
    elsewhere = longest_real(
        body
        for place in places
        for body in (*place.item_bodies(section), *place.titled_bodies(section))
    )
    if not elsewhere and points and section == "mdna":
        elsewhere = longest_real(
            body for place in places for body in place.titled_bodies(section, loosely=True)
        )
    if elsewhere:
        return Located("found", elsewhere)
    points |= any(status_of(body) == "pointer" for body in report.titled_bodies(section))
    return Located("pointer" if points else "absent")


def _longest(bodies: Iterable[Body]) -> Body:
    return max(bodies, key=prose_words, default=())
