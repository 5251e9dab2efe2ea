"""Blocks to paragraphs: bullets are marked, and text that the layout cut is joined again."""

import re
from collections.abc import Iterable
from dataclasses import replace

from causeline.sources.layout.blocks import Block, Kind
from causeline.sources.layout.cues import (
    BULLET,
    LONE_MARKER,
    ends_list_part,
    ends_mid_sentence,
    ends_sentence,
    is_aside,
    is_title_case,
    needs_bullets,
    starts_in_lower_case,
    word_count,
)
from causeline.sources.layout.headings import looks_like_heading
from causeline.sources.splitter import split_sentences

_LETTER = re.compile(r"[^\W\d_]")
_BROKEN_WORD = re.compile(r"\w-")
_SUSPENDED_HYPHEN = re.compile(r"(?:and|or|to) ")
# How many tables, footnotes or unrecognised headers may stand between a sentence's halves.
_MAX_INTERRUPTIONS = 4
_LONG_AGO = -_MAX_INTERRUPTIONS - 1


def join_lines(lines: Iterable[str]) -> str:
    parts: list[str] = []
    for line in lines:
        if parts and (not _BROKEN_WORD.fullmatch(parts[-1][-2:]) or _SUSPENDED_HYPHEN.match(line)):
            parts.append(" ")
        parts.append(line)
    return "".join(parts)


def paragraphs_of(blocks: Iterable[Block]) -> list[Block]:
    paragraphs: list[Block] = []
    page_start = _LONG_AGO
    after_marker = False
    for block in blocks:
        if block.kind is Kind.PAGE_BREAK:
            page_start = len(paragraphs)
            continue
        if block.kind is Kind.TEXT and LONE_MARKER.fullmatch(block.text):
            after_marker = True
            continue
        if block.kind is Kind.TEXT and (is_aside(block.text) or not _LETTER.search(block.text)):
            block = replace(block, kind=Kind.TABLE)
        elif block.kind is Kind.TEXT:
            block = _as_bullet(block, after_marker or _is_unmarked_bullet(block, paragraphs))
        if block.kind is Kind.TEXT and (cut := _first_half(block, paragraphs, page_start)):
            text = join_lines([cut.text, block.text])
            if cut.all_emphasised and block.emphasised:
                cut.emphasised = len(text) - len(block.text) + block.emphasised
            cut.text = text
            page_start = _LONG_AGO
        else:
            paragraphs.append(block)
        after_marker = False
    return paragraphs


def _as_bullet(block: Block, is_bullet: bool) -> Block:
    marker = BULLET.match(block.text)
    if not marker:
        return replace(block, kind=Kind.BULLET) if is_bullet else block
    text = block.text[marker.end() :]
    is_numbered_title = marker[0].rstrip().endswith((".", ")")) and is_title_case(text)
    return replace(
        block,
        text=text,
        kind=Kind.TEXT if is_numbered_title and not ends_list_part(text) else Kind.BULLET,
        emphasised=max(0, block.emphasised - marker.end()),
        marker=marker[0].rstrip(),
    )


def _is_unmarked_bullet(block: Block, paragraphs: list[Block]) -> bool:
    """Bullets that were pictures leave only the list's punctuation."""
    if not paragraphs:
        return False
    previous = paragraphs[-1]
    after_lead_in = previous.kind is Kind.TEXT and previous.text.endswith(":")
    if starts_in_lower_case(block.text):
        return after_lead_in or (previous.kind is Kind.BULLET and ends_list_part(previous.text))
    if block.emphasised or is_title_case(block.text):
        return False
    if after_lead_in:
        return needs_bullets(previous.text)
    in_list = (
        previous.kind is Kind.BULLET and not previous.marker and not ends_sentence(previous.text)
    )
    return in_list and (
        ends_list_part(previous.text)
        or not (ends_sentence(block.text) or ends_list_part(block.text))
    )


def _first_half(block: Block, paragraphs: list[Block], page_start: int) -> Block | None:
    """The earlier paragraph that this block is the rest of, if any."""
    if not paragraphs:
        return None
    previous, on_page = paragraphs[-1], len(paragraphs) - page_start
    new_page = on_page == 0
    if starts_in_lower_case(block.text):
        within_reach = paragraphs[-1 - _MAX_INTERRUPTIONS * (on_page <= _MAX_INTERRUPTIONS) :]
        if cut := next(filter(_is_unfinished, reversed(within_reach)), None):
            return cut
        # A first half may look like a title ("The Company") or a whole sentence ("in the U.S.").
        is_prose = previous.kind is not Kind.TABLE and not previous.all_emphasised
        return previous if is_prose and (new_page or not ends_sentence(previous.text)) else None
    if previous.kind is Kind.TABLE or (looks_like_heading(block) and not ends_sentence(block.text)):
        return None
    if block.emphasised > previous.emphasised:
        return None
    if ends_mid_sentence(previous.text):
        return previous if new_page or previous.kind is Kind.TEXT else None
    if not new_page:
        return None
    if ends_sentence(previous.text):
        stops_at_abbreviation = (
            len(split_sentences(f"{previous.text[-20:]} {block.text[:40]}")) == 1
        )
        return previous if stops_at_abbreviation and not is_title_case(previous.text) else None
    # A last bullet needs no full stop, but one that holds whole sentences does.
    is_prose = (
        word_count(previous.text) >= 8 if previous.kind is Kind.TEXT else ". " in previous.text
    )
    return previous if is_prose and _is_unfinished(previous) else None


def _is_unfinished(block: Block) -> bool:
    if block.kind is Kind.TABLE or ends_list_part(block.text) or ends_sentence(block.text):
        return False
    return ends_mid_sentence(block.text) or not looks_like_heading(block)
