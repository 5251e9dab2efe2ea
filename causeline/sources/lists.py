"""Bulleted lists: a bullet that continues its lead-in is given that lead-in in front."""

import re
from typing import NamedTuple

from causeline.sources.layout.blocks import Block, Kind
from causeline.sources.layout.cues import has_verb, needs_bullets, starts_in_lower_case
from causeline.sources.splitter import split_sentences

_LIST_TAIL = re.compile(r"\.?[;,](?: (?:and|or|and/or))?$")
_THE_FOLLOWING = re.compile(r"(\bthe following(?: \w+){0,3})\.$")
_TURN = re.compile(r"(?:(?:partially|partly|largely|mostly) )?offset\b", re.I)


class _LeadIn(NamedTuple):
    text: str
    bullet: Block | None  # the bullet that it came from, when lists nest
    marker: str  # the shape of its first bullet's


class OpenLists:
    """The lead-ins that the next bullet may continue, outermost first."""

    def __init__(self) -> None:
        self._lead_ins: list[_LeadIn] = []

    def close(self) -> None:
        self._lead_ins.clear()

    def complete(self, block: Block, following: Block | None) -> list[str]:
        """The block's sentences, less a lead-in that its bullets will carry."""
        sentences = split_sentences(block.text)
        # "...; partially offset by:" between two runs of bullets goes on with the same sentence.
        is_turn = _TURN.match(block.text) and needs_bullets(block.text)
        bullet = block if block.kind is Kind.BULLET and (block.marker or not is_turn) else None
        while bullet and self._lead_ins and not _is_under(bullet, self._lead_ins[-1]):
            self._lead_ins.pop()
        in_list = (
            self._lead_ins and (bullet or is_turn) and not _is_footnote(block, self._lead_ins[-1])
        )
        if in_list and _continues(self._lead_ins[-1], sentences[0]):
            sentences[0] = f"{self._lead_ins[-1].text} {sentences[0]}"
        if bullet:
            sentences[-1] = _LIST_TAIL.sub(".", sentences[-1])
        else:
            self.close()
        last = _THE_FOLLOWING.sub(r"\1:", sentences[-1])
        if following and following.kind is Kind.BULLET and (last[-1] == ":" or needs_bullets(last)):
            lead_in = _LeadIn(last, bullet, _shape(following.marker))
            self._lead_ins.append(lead_in)
            first_bullet = split_sentences(following.text)[0]
            if _is_under(following, lead_in) and _continues(lead_in, first_bullet):
                sentences.pop()
        return sentences


def _is_under(bullet: Block, lead_in: _LeadIn) -> bool:
    parent = lead_in.bullet
    if parent is None or bullet.indent > parent.indent:
        return True
    return bullet.indent == parent.indent and _shape(bullet.marker) != _shape(parent.marker)


def _is_footnote(block: Block, lead_in: _LeadIn) -> bool:
    """One may stand between two bullets, where the list crosses a page."""
    return _shape(block.marker) in {"(1)", "(*)", "*"} - {lead_in.marker}


def _shape(marker: str) -> str:
    return re.sub(r"\d+", "1", re.sub(r"[a-z]+", "a", marker))


def _continues(lead_in: _LeadIn, bullet: str) -> bool:
    """A bullet that is a sentence of its own stands alone, unless the lead-in cannot."""
    return starts_in_lower_case(bullet) or needs_bullets(lead_in.text) or not has_verb(bullet)
