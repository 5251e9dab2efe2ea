"""Page furniture: page numbers, running headers and footers, links back to the contents."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise

from causeline.sources.layout.blocks import Block, Kind, page_break
from causeline.sources.layout.cues import LONE_MARKER, ends_sentence, is_title_case, word_count

_PAGE_NUMBER = re.compile(
    r"[-–—\[( ]{0,3}(?:Page )?(?:(?:[A-Z]|[IV]{1,3}) ?[-–] ?)?(?:\d{1,3}|[ivx]{1,5})"
    r"(?: of \d{1,3})?[-–—\]) ]{0,3}",
    re.I,
)
_NAVIGATION = re.compile(
    r"\W{0,2}(?:(?:back|return) to )?(?:(?:financial )?table of )?(?:contents|index)"
    r"(?: to financial statements)?\W{0,2}|\W{0,3}(?:more|continued)\W{0,3}",
    re.I,
)
_PART = re.compile(r"PART [IV]+(?:, [IV]+)*")
_ITEMS_ON_PAGE = re.compile(r"Item \d{1,2}[A-C]?(?:, \d{1,2}[A-C]?)*")
_REPORT_NAME = re.compile(r"Form (?:10-[KQ]|20-F)|(?:Annual|Quarterly) Report|\|", re.I)
_NUMBER_AT_EDGE = re.compile(
    r"^\d{1,3}(?:\s\W*|$)|(?:Page)?[\s|–—-]+\d{1,3}(?:(?: of |/)\d{1,3})?$"
)
_CONTINUED = re.compile(r"[\s(–—-]*\b(?:continued|cont[’']d)\b[.)]*", re.I)
_SECTION_TITLE = re.compile(r"^item \d.*[a-z]{4}|discussion|risk factors|financial review|notes to")

_MAX_CHARACTERS = 160
_EDGE_DEPTH = 5
_MIN_PAGES = 3


def is_page_number(text: str) -> bool:
    return _PAGE_NUMBER.fullmatch(text) is not None and not LONE_MARKER.fullmatch(text)


def without_page_marks(blocks: list[Block]) -> list[Block]:
    """What is removed leaves a page break, so that a sentence cut there can be rejoined."""
    marks = {at for at, block in enumerate(blocks) if _marks_page(block.text)}
    for at, (part, items) in enumerate(pairwise(blocks)):
        if (
            not items.emphasised
            and _PART.fullmatch(part.text)
            and _ITEMS_ON_PAGE.fullmatch(items.text)
        ):
            marks |= {at, at + 1}
    return [page_break() if at in marks else block for at, block in enumerate(blocks)]


def without_running_lines(blocks: list[Block]) -> list[Block]:
    """Remove the lines that recur at the top or the foot of neighbouring pages."""
    by_page = groupby(range(len(blocks)), key=lambda at: blocks[at].kind is Kind.PAGE_BREAK)
    pages = [page for _, places in by_page if (page := [at for at in places if blocks[at].text])]
    running = {
        *_running(blocks, pages, keep_titles=True),
        *_running(blocks, [page[::-1] for page in pages], keep_titles=False),
    }
    return [page_break() if at in running else block for at, block in enumerate(blocks)]


def _marks_page(text: str) -> bool:
    if len(text) > _MAX_CHARACTERS or ends_sentence(text):
        return False
    if is_page_number(text) or _NAVIGATION.fullmatch(text):
        return True
    is_footer = _REPORT_NAME.search(text) and _NUMBER_AT_EDGE.search(text)
    return bool(is_footer) and is_title_case(text)


def _running(blocks: list[Block], pages: list[list[int]], keep_titles: bool) -> Iterator[int]:
    """Peel lines from each page's edge inwards, stopping at the first that does not recur."""
    peeling = list(range(len(pages)))
    for depth in range(_EDGE_DEPTH):
        alike: dict[str, list[int]] = defaultdict(list)
        for page in peeling:
            if depth < len(pages[page]) and _could_run(text := blocks[pages[page][depth]].text):
                alike[_wording(text)].append(page)
        peeling = []
        for wording, on_pages in alike.items():
            places = [pages[page][depth] for page in on_pages]
            continued = [at for at in places if _is_continuation(blocks[at].text)]
            neighbours = sum(later - page <= 2 for page, later in pairwise(on_pages))
            if not wording or continued or neighbours >= _MIN_PAGES - 1:
                peeling += on_pages
                # A title that runs over its section's pages first stands as the heading.
                is_title = keep_titles and _SECTION_TITLE.search(wording)
                yield from places[1:] if is_title and places[0] not in continued else places
        peeling.sort()


def _could_run(text: str) -> bool:
    is_sentence = ends_sentence(text) and word_count(text) > 3 and not is_title_case(text)
    return len(text) <= _MAX_CHARACTERS and not is_sentence


def _is_continuation(text: str) -> bool:
    found = _CONTINUED.search(text)
    return found is not None and (found[0].endswith(")") or is_title_case(text))


def _wording(text: str) -> str:
    """The part that stays the same from page to page."""
    if is_page_number(text):
        return ""
    return _NUMBER_AT_EDGE.sub("", _CONTINUED.sub("", text)).lower().rstrip(".")
