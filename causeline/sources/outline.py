"""A report's outline: the stretches of text under an Item heading, or under a title alone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from causeline.records import Section
from causeline.sources import titles
from causeline.sources.items import find_items
from causeline.sources.layout.blocks import Block, Kind
from causeline.sources.layout.cues import states_something
from causeline.sources.layout.headings import SIZE_STEP, body_size

Body = Sequence[Block]

_ABOUT_RISK = re.compile(r"\brisks?\b|summary|general", re.I)
_MAX_TITLE_CHARACTERS = 200


class Outline:
    """Each body starts with its title. A contents list gives bodies too, but without prose."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self.blocks = blocks
        self.items = find_items(blocks)

    def item_bodies(self, section: Section) -> Iterator[Body]:
        end = 0
        for index, item in enumerate(self.items):
            if item.position >= end and titles.item_names(item.title, section):
                others = (other for other in self.items[index + 1 :] if not item.goes_on_at(other))
                limit = next((other.position for other in others), len(self.blocks))
                stretch = range(item.position + 1, limit)
                end = next((at for at in stretch if self._is_back_matter(at, section)), limit)
                yield self._body(item.position, end)

    def titled_bodies(self, section: Section, loosely: bool = False) -> Iterator[Body]:
        end = 0
        for start, block in enumerate(self.blocks):
            is_line = (
                block.kind in (Kind.HEADING, Kind.TEXT) and len(block.text) < _MAX_TITLE_CHARACTERS
            )
            if start < end or not is_line:
                continue
            if (
                titles.loosely_names_mdna(block.text)
                if loosely
                else titles.names(block.text, section)
            ):
                end = self._end_of_titled(start, section)
                yield self._body(start, end)

    def _body(self, start: int, end: int) -> Body:
        return [replace(self.blocks[start], kind=Kind.HEADING), *self.blocks[start + 1 : end]]

    def _end_of_titled(self, start: int, section: Section) -> int:
        before = [item for item in self.items if item.position < start]
        after = [item.position for item in self.items if item.position > start]
        if after and before and titles.letters(before[-1].title).startswith("keyinformation"):
            return after[0]  # a 20-F's risk factors are the last part of that item
        limit = after[0] if after else len(self.blocks)
        stretch = range(start + 1, limit)
        return next((at for at in stretch if self._ends(at, section, self.blocks[start])), limit)

    def _ends(self, position: int, section: Section, title: Block) -> bool:
        """Whether a heading stands here that ranks as high as `title` and opens another part."""
        block = self.blocks[position]
        if block.kind is Kind.TABLE:
            return titles.opens_income_statement(block.text)
        if block.kind is not Kind.HEADING or block.is_link or states_something(block.text):
            return False
        if self._is_back_matter(position, section):
            return True
        if block.size < title.size - SIZE_STEP:
            return False
        # Under a large title, risk factors have only smaller headings. An MD&A may have equal ones.
        is_large = title.size > self._body_size + SIZE_STEP > SIZE_STEP
        if section == "risk_factors" and is_large and not _ABOUT_RISK.search(block.text):
            return True
        return titles.opens_other_part(
            block.text, section, surely=section == "mdna" and not is_large
        )

    def _is_back_matter(self, position: int, section: Section) -> bool:
        block = self.blocks[position]
        return block.kind is Kind.HEADING and titles.opens_back_matter(block.text, section)

    @cached_property
    def _body_size(self) -> float:
        return body_size(self.blocks)
