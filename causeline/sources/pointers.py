"""Whether a section's text says something, only points elsewhere, or says it is left out."""

import re
from collections.abc import Sequence

from causeline.records import SectionStatus
from causeline.sources.layout.blocks import Block, Kind
from causeline.sources.layout.cues import word_count
from causeline.sources.splitter import split_sentences

# A longer text is a section in its own right, whatever it refers to.
SHORT_WORDS = 300

_STANDS_IN = re.compile(
    r"incorporated\b.{0,60}\breference|reference is (?:hereby )?made|^pages \d"
    r"|(?:response to|(?:required|called for) (?:by|under|in)) (?:this )?item",
    re.I,
)
_REFERS = re.compile(
    r"\b(?:see|refer|referred|consider|set forth|included|contained|found|appears?|appearing"
    r"|presented|provided|discussed|described|disclosed|filed|located|begins?)\b.{0,240}"
    r"(?:annual report|10-K|20-F|S-[14]|exhibit|appendix|prospectus|pages? [A-Z]?-?\d|\bitem \d"
    r"|financial section|table of contents|under the (?:heading|caption)|management.s discussion)"
    r"|\b(?:no|not)\b.{0,30}(?:material(?:ly)? (?:change|update)|changed materially).{0,200}\brisk"
    r"|\brisk.{0,200}\b(?:no|not)\b.{0,30}(?:material(?:ly)? change|changed materially)",
    re.I,
)
_SAYS_NOTHING = re.compile(
    r"(?:not |in)applicable|not required|\bomitted|smaller reporting|^\W*(?:none|n/a|reserved)\W*$"
    r"|not the only (?:risks|ones)|^additional risks|(?:these|those) risks"
    r"|read (?:in conjunction|together) with",
    re.I,
)
_ADDS_ITS_OWN = re.compile(r"\b(?:below|the following (?:risk|discussion))\b", re.I)


def prose_words(body: Sequence[Block]) -> int:
    return sum(map(word_count, _prose(body)))


def opens_with_pointer(body: Sequence[Block]) -> bool:
    opening = split_sentences(next(iter(_prose(body)), ""))[0]
    is_excused = _ADDS_ITS_OWN.search(opening) or _SAYS_NOTHING.search(opening)
    return bool(_STANDS_IN.search(opening)) and not is_excused


def status_of(body: Sequence[Block]) -> SectionStatus:
    if prose_words(body) >= SHORT_WORDS:
        return "found"
    if opens_with_pointer(body):
        return "pointer"
    pointing = own = 0
    for sentence in (each for text in _prose(body) for each in split_sentences(text)):
        if _SAYS_NOTHING.search(sentence):
            continue
        if _REFERS.search(sentence) or _STANDS_IN.search(sentence):
            pointing += 0 if _ADDS_ITS_OWN.search(sentence) else len(sentence)
        else:
            own += len(sentence)
    # A pointer often comes with a sentence of general warning.
    if own > pointing / 2:
        return "found"
    return "pointer" if pointing else "absent"


def _prose(body: Sequence[Block]) -> list[str]:
    return [block.text for block in body if block.kind in (Kind.TEXT, Kind.BULLET)]
