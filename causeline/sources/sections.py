"""Which stretch of a periodic report, or of its exhibits, is the MD&A and the risk factors."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

from causeline.records import Section, SectionStatus
from causeline.sources.outline import Body, Outline
from causeline.sources.pointers import SHORT_WORDS, opens_with_pointer, prose_words, status_of


class Located(NamedTuple):
    status: SectionStatus
    blocks: Body = ()


def locate_sections(report: Outline, exhibits: Iterable[Body] = ()) -> dict[Section, Located]:
    """`exhibits` are those that an item may point to. They are read only if one might."""
    outlines = cache(lambda: [Outline(exhibit) for exhibit in exhibits])
    mdna = _locate("mdna", report, outlines, taken=())
    return {"mdna": mdna, "risk_factors": _locate("risk_factors", report, outlines, mdna.blocks)}


def _locate(
    section: Section, report: Outline, exhibits: Callable[[], list[Outline]], taken: Body
) -> Located:
    in_use = set(map(id, taken))

    def best(bodies: Iterable[Body]) -> Body:
        free = (body for body in bodies if in_use.isdisjoint(map(id, body)))
        return _combined([body for body in free if status_of(body) == "found"])

    items = list(report.item_bodies(section))
    own = best(items)
    if prose_words(own) >= SHORT_WORDS and not opens_with_pointer(own):
        return Located("found", own)
    # A short item may be a pointer in words that we do not know, so look elsewhere in any case.
    places = [report, *exhibits()] if items else [report]
    titled = [body for place in places for body in place.titled_bodies(section)]
    elsewhere = best(
        [*titled, *(body for place in places[1:] for body in place.item_bodies(section))]
    )
    if items and not elsewhere and section == "mdna":
        in_use.update(id(block) for body in items for block in body)
        elsewhere = best(
            body for place in places for body in place.titled_bodies(section, loosely=True)
        )
    if body := (elsewhere if prose_words(elsewhere) > 3 * prose_words(own) else own):
        return Located("found", body)
    points = any(status_of(body) == "pointer" for body in items + titled)
    return Located("pointer" if points else "absent")


def _combined(bodies: list[Body]) -> Body:
    """The longest body, and those of other registrants: long too, and titled alike."""
    longest = max(bodies, key=prose_words, default=())

    def belongs(body: Body) -> bool:
        title, model = body[0], longest[0]
        is_alike = title.size == model.size and title.all_emphasised == model.all_emphasised
        return body is longest or (is_alike and prose_words(body) >= SHORT_WORDS)

    return [block for body in filter(belongs, bodies) for block in body]
