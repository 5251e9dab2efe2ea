"""Whether a section's text says something, only points elsewhere, or says it is left out."""

import re
from collections.abc import Sequence

from causeline.records import SectionStatus
from causeline.sources.layout.blocks import Block, Kind
from causeline.sources.layout.cues import word_count
from causeline.sources.splitter import split_sentences

# A longer text is a section in its own right, whatever it refers to.
_SHORT_WORDS = 300

_INCORPORATES = re.compile(r"incorporated\b.{0,60}\breference|reference is (?:hereby )?made", re.I)
_REFERS = re.compile(
    r"\b(?:see|refer|referred|consider|set forth|included|contained|found|appears?|appearing"
    r"|presented|provided|discussed|described|disclosed|filed|located|begins?)\b.{0,240}"
    r"(?:annual report|10-K|20-F|S-[14]|exhibit|appendix|prospectus|pages? [A-Z]?-?\d|\bitem \d"
    r"|financial section|table of contents|under the (?:heading|caption)|management.s discussion)",
    re.I,
)
_RISKS_UNCHANGED = re.compile(
    r"\b(?:no|not)\b.{0,30}(?:material(?:ly)? (?:change|update)|changed materially).{0,200}\brisk"
    r"|\brisk.{0,200}\b(?:no|not)\b.{0,30}(?:material(?:ly)? change|changed materially)",
    re.I,
)
_ADDS_ITS_OWN = re.compile(
    r"\b(?:(?:except|other than) as|below|the following|in conjunction)\b", re.I
)
_SAYS_NOTHING = re.compile(
    r"(?:not |in)applicable|not required|\bomitted|smaller reporting|^\W*(?:none|n/a|reserved)\W*$"
    r"|not the only (?:risks|ones)|^additional risks",
    re.I,
)


def prose_words(body: Sequence[Block]) -> int:
    return sum(map(word_count, _prose(body)))


def opens_with_pointer(body: Sequence[Block]) -> bool:
    opening = split_sentences(next(iter(_prose(body)), ""))[0]
    return bool(_INCORPORATES.search(opening)) and not _ADDS_ITS_OWN.search(opening)


def status_of(body: Sequence[Block]) -> SectionStatus:
    if prose_words(body) >= _SHORT_WORDS:
        return "found"
    sentences = [sentence for text in _prose(body) for sentence in split_sentences(text)]
    adds_its_own = any(map(_ADDS_ITS_OWN.search, sentences))
    if opens_with_pointer(body) or (
        any(map(_RISKS_UNCHANGED.search, sentences)) and not adds_its_own
    ):
        return "pointer"
    pointing = own = 0
    for sentence in sentences:
        if (
            _REFERS.search(sentence) or _INCORPORATES.search(sentence)
        ) and not _ADDS_ITS_OWN.search(sentence):
            pointing += len(sentence)
        elif not _SAYS_NOTHING.search(sentence):
            own += len(sentence)
    if own > pointing:
        return "found"
    return "pointer" if pointing else "absent"


def _prose(body: Sequence[Block]) -> list[str]:
    """A body's first block is its title."""
    return [block.text for block in body[1:] if block.kind in (Kind.TEXT, Kind.BULLET)]
