"""A report's outline: the stretches of text under an Item heading, or under a title alone."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from causeline.records import Section
from causeline.sources.layout.blocks import Block, Kind
from causeline.sources.layout.cues import ITEM, ends_sentence, states_something
from causeline.sources.layout.headings import SIZE_STEP, body_size

_MDNA = (
    r"(?:(?:combined|the company|trustee|management|manager|registrant)\W{0,2}s?\W{0,2}){1,2}"
    r"(?:financial |narrative )?(?:discussions?(?: ?(?:and|&) ?analys[ie]s)?"
    r"|analysis|plan of operation)|operating (?:and|&) financial reviews?|md&a"
)
_MDNA_TAIL = (
    r"(?:\W+(?:of|and|or|the|consolidated|financial|conditions?|position|results?|operations?"
    r"|plans?|prospects|md&a|unaudited|\d{4}))*"
)
_ITEM_TITLES = {
    "mdna": re.compile(rf"{_MDNA}|discussion and analysis|plan of operation", re.I),
    "risk_factors": re.compile(r"risk ?factors", re.I),
}
_LONE_TITLES = {
    "mdna": re.compile(rf"(?:{_MDNA}){_MDNA_TAIL}\W*", re.I),
    "risk_factors": re.compile(r"(?:\d?\W?[A-D]\W{1,3})?(?:certain )?risk factors\W*", re.I),
}
# What annual reports to shareholders also call their MD&A.
_LOOSE_TITLE = re.compile(
    r"(?:\d{4} )?(?:financial (?:review|discussion)|(?:consolidated )?results of operations)\W*",
    re.I,
)
_CITATION = re.compile(
    r"^(?:[,\"“]|(?-i:[a-z]))|\b(?:is|are|see|describes|discusses|contains|includes|above|below"
    r"|(?:of|in) (?:this|our|the Company\Ws) (?:\d{4} )?(?:annual|quarterly|report|form))\b",
    re.I,
)
# Parts that come after the narrative, however small their titles stand.
_BACK_MATTER = re.compile(
    r"signatures?\W*$|part II\W+other information|report of (?:the )?independent"
    r"|independent (?:auditor|accountant).{0,3} report",
    re.I,
)
_OTHER_PART = re.compile(
    r"(?:(?:unaudited|condensed|consolidated) )*(?:financial statements(?: and supp.*)?"
    r"|statements? of (?:consolidated )?(?:income|earnings|operations|financial position)"
    r"|balance sheets?|income statements?)(?: \((?:loss|unaudited)\))*"
    r"(?:\W*$|\W+(?:for the|years? ended))"
    r"|(?:condensed )?(?:notes|index) to (?:\w+ ){0,3}financial statements|report of management"
    r"|management\Ws (?:annual )?(?:report on|responsibilit)"
    r"|(?:disclosure )?controls and procedures"
    r"|(?:legal proceedings|properties|business|cybersecurity|exhibits|employees)\W*$"
    r"|(?:summary of )?selected (?:consolidated )?financial data|five.year summary"
    r"|unresolved staff|use of proceeds"
    r"|executive officers|other key information|risk factors and |quantitative and qualitative",
    re.I,
)
_INCOME_STATEMENT = re.compile(
    r"consolidated statements? of (?:income|earnings|operations)\W+(?:for the )?years ended", re.I
)
_ABOUT_RISK = re.compile(r"\brisks?\b(?<!market risk)|summary|general", re.I)
_MAX_TITLE_CHARACTERS = 260


class Item(NamedTuple):
    position: int
    number: str
    letter: str
    title: str

    @property
    def identity(self) -> tuple[str, str, str]:
        """The title counts too: a 10-Q has two of most numbers."""
        return self.number, self.letter, self.title[:4].lower()


class Outline:
    """Each body starts with its title. A contents list gives bodies too, but without prose."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self.blocks = blocks
        self.items = _real_items(blocks)

    def item_bodies(self, section: Section) -> Iterator[Sequence[Block]]:
        resume_at = 0
        for index, item in enumerate(self.items):
            if item.position >= resume_at and _ITEM_TITLES[section].match(item.title):
                later = (other for other in self.items[index + 1 :] if not _belongs(other, item))
                limit = next((other.position for other in later), len(self.blocks))
                ends = (
                    at for at in range(item.position, limit) if _is_back_matter(self.blocks[at])
                )
                resume_at = next(ends, limit)
                yield self._body(item.position, resume_at)

    def titled_bodies(self, section: Section, loosely: bool = False) -> Iterator[Sequence[Block]]:
        title = _LOOSE_TITLE if loosely else _LONE_TITLES[section]
        resume_at = 0
        for start, block in enumerate(self.blocks):
            if start >= resume_at and _is_titled(block, title):
                resume_at = self._end_of_titled(start, section)
                yield self._body(start, resume_at)

    def _body(self, start: int, end: int) -> Sequence[Block]:
        return [replace(self.blocks[start], kind=Kind.HEADING), *self.blocks[start + 1 : end]]

    def _end_of_titled(self, start: int, section: Section) -> int:
        limit = next((i.position for i in self.items if i.position > start), len(self.blocks))
        within = next((item for item in reversed(self.items) if item.position < start), None)
        if (
            within
            and within.title.lower().startswith("key information")
            and limit < len(self.blocks)
        ):
            return limit  # a 20-F's risk factors are the last part of that item
        title = self.blocks[start]
        ends = (at for at in range(start + 1, limit) if self._ends(section, title, self.blocks[at]))
        return next(ends, limit)

    def _ends(self, section: Section, title: Block, block: Block) -> bool:
        """Whether `block` is a heading that ranks as high as `title` and opens another part."""
        if block.kind is Kind.TABLE:
            return _INCOME_STATEMENT.match(block.text) is not None
        if block.kind is not Kind.HEADING or block.is_link or states_something(block.text):
            return False
        if _is_back_matter(block):
            return True
        if block.size < title.size - SIZE_STEP:
            return False
        other = _LONE_TITLES["mdna" if section == "risk_factors" else "risk_factors"]
        if other.fullmatch(block.text) or _OTHER_PART.match(block.text):
            return True
        # Under a large title, risk factors have only smaller headings. An MD&A may have equal ones.
        is_large = title.size > self._body_size + SIZE_STEP > SIZE_STEP
        return section == "risk_factors" and is_large and not _ABOUT_RISK.search(block.text)

    @cached_property
    def _body_size(self) -> float:
        return body_size(self.blocks)


def _real_items(blocks: Sequence[Block]) -> list[Item]:
    """Item headings, less lines in the text that only cite one and look plainer than it."""

    def prominence(item: Item) -> tuple[bool, bool]:
        return not blocks[item.position].is_link, blocks[item.position].emphasised > 0

    alike: dict[tuple[str, str, str], list[Item]] = defaultdict(list)
    for item in _item_lines(blocks):
        alike[item.identity].append(item)
    boldest = {identity: max(map(prominence, group)) for identity, group in alike.items()}
    items = (item for group in alike.values() for item in group)
    return sorted(item for item in items if prominence(item) == boldest[item.identity])


def _item_lines(blocks: Sequence[Block]) -> Iterator[Item]:
    for position, block in enumerate(blocks):
        if block.kind is Kind.BULLET or not (found := ITEM.match(block.text)):
            continue
        title = block.text[found.end() :]
        if not title and position + 1 < len(blocks):
            title = blocks[position + 1].text
        in_contents = block.kind is Kind.TABLE and title[-1:].isdigit()
        goes_on = (
            found.end() < block.emphasised and not block.all_emphasised and ends_sentence(title)
        )
        if len(title) <= _MAX_TITLE_CHARACTERS and not (
            in_contents or goes_on or _CITATION.search(title)
        ):
            yield Item(position, found["number"], (found["letter"] or "").upper(), title)


def _belongs(later: Item, item: Item) -> bool:
    """The heading again on a new page, a lettered part (5.A), or a 7A that shares 7's text."""
    if later.number != item.number:
        return False
    if later.letter == item.letter:
        return later.identity == item.identity or later.title.lower().startswith("(cont")
    is_own_item = later.title.lower().startswith(("quantitative", "qualitative"))
    return not item.letter and (not is_own_item or later.position == item.position + 1)


def _is_titled(block: Block, title: re.Pattern[str]) -> bool:
    is_line = block.kind in (Kind.HEADING, Kind.TEXT) and len(block.text) <= _MAX_TITLE_CHARACTERS
    return is_line and title.fullmatch(block.text) is not None


def _is_back_matter(block: Block) -> bool:
    return block.kind is Kind.HEADING and _BACK_MATTER.match(block.text) is not None
