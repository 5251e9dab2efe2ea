"""A report's Item headings, told from the contents, links and sentences that cite them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from causeline.sources.layout.blocks import Block, Kind
from causeline.sources.layout.cues import ITEM, ends_sentence, is_title_case
from causeline.sources.titles import letters

_CITATION = re.compile(
    r"^(?:,|(?-i:[a-z]))|^[^(]*\b(?:is|are|see|describes|discusses|contains|includes|above|below"
    r"|(?:of|in) (?:this|our|the Company\Ws) (?:\d{4} )?(?:annual|quarterly|report|form))\b",
    re.I,
)
# A 10-Q's second Item 2, and the Item 7A that is no part of Item 7.
_NUMBERED_ALIKE = re.compile(
    r"unregistered|changesin|issuer|(?:share|stock)?(?:re)?purchases|salesof|useofproceeds"
    r"|marketfor|quantitative|qualitative|marketrisk|disclosures?about"
)
_MAX_TITLE_CHARACTERS = 260


class Item(NamedTuple):
    position: int
    number: str
    letter: str
    title: str

    def goes_on_at(self, later: "Item") -> bool:
        """At its running header, a lettered part (5.A), or a 7A that shares its text."""
        if later.number != self.number or (self.letter and later.letter != self.letter):
            return False
        is_shared = bool(later.letter) and later.position == self.position + 1
        return is_shared or not _NUMBERED_ALIKE.match(letters(later.title))


def find_items(blocks: Sequence[Block]) -> list[Item]:
    """Drop each line that looks plainer than the real heading of its item, or of the open one."""
    lines = list(_item_lines(blocks))
    ends = [line.position for line in lines[1:]] + [len(blocks)]
    # Contents lists have no prose between their lines, so they set no standard.
    with_prose = {
        line
        for line, end in zip(lines, ends, strict=False)
        if any(block.kind is Kind.TEXT for block in blocks[line.position + 1 : end])
    }

    def prominence(item: Item) -> tuple[bool, bool]:
        return not blocks[item.position].is_link, blocks[item.position].emphasised > 0

    def identity(item: Item) -> tuple[str, str, str]:
        return item.number, item.letter, letters(item.title)[:4]

    boldest = {identity(line): prominence(line) for line in sorted(with_prose, key=prominence)}
    items: list[Item] = []
    open_item = None
    for line in lines:
        is_plainer = open_item is not None and prominence(line) < prominence(open_item)
        is_astray = open_item is not None and (
            blocks[line.position].is_link or line.number.zfill(2) < open_item.number.zfill(2)
        )
        if not (is_plainer and is_astray) and prominence(line) >= boldest.get(identity(line), ()):
            items.append(line)
            open_item = line if line in with_prose else None
    return items


def _item_lines(blocks: Sequence[Block]) -> Iterator[Item]:
    for position, block in enumerate(blocks):
        if block.kind is Kind.BULLET or not (found := ITEM.match(block.text)):
            continue
        title = block.text[found.end() :]
        if not title and position + 1 < len(blocks):
            title = blocks[position + 1].text
        in_contents = block.kind is Kind.TABLE and title[-1:].isdigit()
        # A sentence may open with an item's name, even in bold or in quotes.
        is_marked_off = found.end() < block.emphasised < len(block.text) - 1 or title[:1] in '"“'
        is_sentence = is_marked_off and ends_sentence(title) and not is_title_case(title)
        if (
            in_contents
            or is_sentence
            or len(title) > _MAX_TITLE_CHARACTERS
            or _CITATION.search(title)
        ):
            continue
        yield Item(position, found["number"], (found["letter"] or "").upper(), title)
