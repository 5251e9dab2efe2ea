"""A section's paragraphs to clean sentences, each with its nearest heading."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from causeline.records import Section
from causeline.sources.layout.blocks import Block, Kind
from causeline.sources.layout.cues import (
    ends_sentence,
    has_verb,
    is_figure,
    needs_bullets,
    states_something,
    word_count,
)
from causeline.sources.lists import OpenLists
from causeline.sources.splitter import split_sentences

_CLOSING_MARKS = " .:–—-"


class Passage(NamedTuple):
    heading: str | None
    text: str


def passages_of(blocks: Sequence[Block], section: Section) -> Iterator[Passage]:
    title = heading = None
    lists = OpenLists()
    for block, following in zip_longest(blocks, blocks[1:]):
        has_prose = _has_prose(block, following)
        # A risk factor's caption is a sentence, and also the heading of those that follow.
        is_caption = has_prose and section == "risk_factors" and _is_caption(block)
        if has_prose:
            for sentence in filter(_is_prose, lists.complete(block, following)):
                yield Passage(title if is_caption else heading, sentence)
        else:
            lists.close()
        if is_caption or (block.kind is Kind.HEADING and not needs_bullets(block.text)):
            heading = block.text.rstrip(_CLOSING_MARKS) or None
            title = title if is_caption else heading


def _has_prose(block: Block, following: Block | None) -> bool:
    if block.kind is Kind.HEADING:
        opens_list = following and following.kind is Kind.BULLET and needs_bullets(block.text)
        return bool(opens_list) or states_something(block.text)
    if following and following.kind is Kind.TABLE and block.text.endswith(":"):
        return block.kind is not Kind.TABLE and (word_count(block.text) > 9 or has_verb(block.text))
    return block.kind is not Kind.TABLE


def _is_caption(block: Block) -> bool:
    if block.kind is Kind.BULLET or block.text.endswith(":") or needs_bullets(block.text):
        return False
    return block.kind is Kind.HEADING or (
        block.all_emphasised and len(split_sentences(block.text)) <= 2
    )


def _is_prose(sentence: str) -> bool:
    """Not a stray label, nor a row of a table that the layout did not show as one."""
    words = sentence.split()
    fewest_words, most_figures = (2, 0.6) if ends_sentence(sentence) else (4, 0.34)
    figures = sum(is_figure(word) for word in words if not word.isalpha())
    return len(words) >= fewest_words and figures <= most_figures * len(words)
