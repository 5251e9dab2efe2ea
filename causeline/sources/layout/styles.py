"""How an HTML element's text looks, from its tag, its inline style and the elements around it."""

import re
from dataclasses import dataclass
from functools import lru_cache

_EMPHASIS_TAGS = {"b", "strong", "i", "em", "u", "th", "h1", "h2", "h3", "h4", "h5", "h6"}
_HIDDEN_TAGS = {"script", "style", "title", "noscript", "template", "ix:header"}
_LIST_TAGS = {"ul", "ol"}
_INLINE_TAGS = {"span", "font"}
_FONT_SIZES = {"1": 8.0, "2": 10.0, "3": 12.0, "4": 14.0, "5": 18.0, "6": 24.0, "7": 36.0}
_HEADING_SIZES = {"h1": 24.0, "h2": 18.0, "h3": 14.0, "h4": 12.0}
_POINTS = {"pt": 1.0, "px": 0.75, "in": 72.0, "em": 10.0, "%": 6.0}

_EMPHASIS = re.compile(r"font(?:-weight|-style)?:[^;]*?(?:bold|italic|\b[6-9]00\b)|underline")
_SIZE = re.compile(r"font(?:-size)?:[a-z ]*(\d{1,3}(?:\.\d+)?)(pt|px)")
_INDENT = re.compile(r"(?:margin|padding)-left:\s*(\d{1,4}(?:\.\d+)?|\.\d+)(pt|px|in|em|%)")
_GAP = re.compile(r"(?:padding-right|margin-right|(?<!-)width):\s*(\d{1,4}(?:\.\d+)?)(pt|px|in|em)")
_HIDDEN = re.compile(r"display:\s*none")
_PAGE_BREAK = re.compile(r"break-(before|after):\s*(?:always|page)")
_RAISED = re.compile(r"vertical-align:\s*super|position:\s*relative;\s*top:\s*-")


# Compared by identity, which makes it a cheap key for the cache below.
@dataclass(frozen=True, slots=True, eq=False)
class Look:
    emphasised: bool = False
    hidden: bool = False
    raised: bool = False
    symbol_font: bool = False
    is_link: bool = False
    preformatted: bool = False
    padded: bool = False  # an inline element that leaves a gap after it
    size: float = 0.0
    indent: float = 0.0
    page_break: str | None = None  # "before" or "after" this element


PLAIN = Look()


@lru_cache(maxsize=16384)  # a filing repeats a few hundred styles many thousand times
def look_of(outer: Look, tag: str, css: str = "", attribute: str = "") -> Look:
    """`attribute` is a link's target, or a font element's size and face as "size face"."""
    css = css.lower()
    size = _SIZE.search(css)
    font_size, _, face = attribute.lower().partition(" ") if tag == "font" else ("", "", "")
    size_by_tag = _FONT_SIZES.get(font_size) or _HEADING_SIZES.get(tag)
    indent = sum(float(length) * _POINTS[unit] for length, unit in _INDENT.findall(css))
    page_break = _PAGE_BREAK.search(css)
    return Look(
        emphasised=outer.emphasised or tag in _EMPHASIS_TAGS or bool(_EMPHASIS.search(css)),
        hidden=outer.hidden or tag in _HIDDEN_TAGS or bool(_HIDDEN.search(css)),
        raised=outer.raised or tag == "sup" or bool(_RAISED.search(css)),
        symbol_font="wingdings" in css + face or "webdings" in css + face,
        is_link=outer.is_link or (tag == "a" and "#" in attribute),
        padded=tag in _INLINE_TAGS
        and any(float(gap) * _POINTS[unit] >= 3 for gap, unit in _GAP.findall(css)),
        preformatted=outer.preformatted or tag == "pre",
        size=float(size[1]) * _POINTS[size[2]] if size else size_by_tag or outer.size,
        indent=outer.indent
        + (18.0 if tag in _LIST_TAGS else 0.0 if tag in _INLINE_TAGS else indent),
        page_break=page_break[1] if page_break else "before" if tag in ("hr", "page") else None,
    )
