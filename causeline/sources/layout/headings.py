"""Headings: those on a line of their own, and those that run into a paragraph."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from causeline.sources.layout.blocks import Block, Kind
from causeline.sources.layout.cues import (
    ITEM,
    ends_list_part,
    ends_mid_sentence,
    ends_sentence,
    is_title_case,
    starts_in_lower_case,
    states_something,
    word_count,
)
from causeline.sources.splitter import split_sentences

_SEPARATOR = re.compile(r"\s*(?:[.:]|--|[–—]|-(?=\s))\s*")
_PLAIN_LEAD = re.compile(r"[^.:]{3,120}?(?=(?:[.:]|\s?--|\s[–—-])\s+[A-Z][a-z]*\s)")
_ITEM_TITLE = re.compile(r".{3,160}?(?=(?:[.:]|\s?--|\s[–—-])\s+[A-Z])")
_REMARK = re.compile(r"\d?(?:note|source)s?", re.I)
_MAX_WORDS = 24
_MAX_PLAIN_WORDS = 16
# In points: a smaller difference in size is no difference in rank.
SIZE_STEP = 1.5


def looks_like_heading(block: Block) -> bool:
    """Whole sentences in bold, such as the captions of risk factors, are prose."""
    text, words = block.text, word_count(block.text)
    if block.kind is not Kind.TEXT or words > _MAX_WORDS or text.endswith((",", ";")):
        return False
    if is_title_case(text):
        return words <= 6 or not ends_sentence(text) or not _is_long_sentence(block)
    if ends_sentence(text) or starts_in_lower_case(text):
        return False
    if text.endswith(":"):
        return block.all_emphasised and words <= 4
    return block.all_emphasised or words <= 6


def with_headings(paragraphs: Sequence[Block]) -> list[Block]:
    larger = body_size(paragraphs) + SIZE_STEP
    marked = []
    for paragraph in paragraphs:
        for block in _cut_run_in(paragraph):
            if block.size > larger > SIZE_STEP:
                block = replace(block, emphasised=len(block.text))
            if looks_like_heading(block) or _is_plain_title(block):
                block = replace(block, kind=Kind.HEADING)
            marked.append(block)
    # A plain last line heads nothing.
    if marked and not (marked[-1].emphasised or is_title_case(marked[-1].text)):
        marked[-1] = replace(marked[-1], kind=paragraphs[-1].kind)
    return marked


def body_size(blocks: Sequence[Block]) -> float:
    """The font size of most of the prose, or 0 where the format does not tell."""
    characters: Counter[float] = Counter()
    for block in blocks:
        characters[block.size] += len(block.text) * (block.kind is Kind.TEXT)
    return max(characters, key=characters.__getitem__, default=0.0)


def _is_long_sentence(block: Block) -> bool:
    """Older filings write whole sentences in capitals."""
    return not ITEM.match(block.text) and (
        states_something(block.text) or word_count(block.text) > 14
    )


def _is_plain_title(block: Block) -> bool:
    """Once cut sentences are rejoined, a short line with no closing mark is a title."""
    text = block.text
    if block.kind is not Kind.TEXT or word_count(text) > _MAX_PLAIN_WORDS or not text[0].isupper():
        return False
    return not (ends_sentence(text) or ends_list_part(text) or ends_mid_sentence(text))


def _cut_run_in(block: Block) -> Iterator[Block]:
    text, item = block.text, ITEM.match(block.text)
    end = _lead_length(block, item) if block.kind is Kind.TEXT else 0
    separator = _SEPARATOR.match(text, end)
    lead, rest = text[:end], text[separator.end() if separator else end :].lstrip()
    if not lead or not rest or not (separator or item) or rest[0].islower() or is_title_case(rest):
        yield block
        return
    has_full_stop = text[end] == "."
    is_abbreviation = has_full_stop and len(split_sentences(text[: end + 42])[0]) > end + 1
    if is_abbreviation or _REMARK.fullmatch(lead):
        yield block
        return
    is_caption = states_something(lead)
    yield replace(
        block,
        text=f"{lead}." if is_caption and has_full_stop else lead,
        kind=Kind.HEADING,
        emphasised=min(block.emphasised, end),
    )
    # A label can be the sentence's subject, as in "Revenue: Up 5% on price", so it stays in it.
    is_label = not (has_full_stop or is_caption or item)
    yield replace(block, text=text if is_label else rest, emphasised=0, size=0.0)


def _lead_length(block: Block, item: re.Match[str] | None) -> int:
    text, title_start = block.text, item.end() if item else 0
    if title_start < block.emphasised and not block.all_emphasised:
        return len(text[: block.emphasised].rstrip(" .:–—-"))
    found = (_ITEM_TITLE if item else _PLAIN_LEAD).match(text, title_start)
    return found.end() if found and is_title_case(found[0]) else 0
