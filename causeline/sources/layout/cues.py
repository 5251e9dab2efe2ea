"""What a piece of text shows about its role: bullet, figure, title, finished sentence."""

import re
import unicodedata

# Symbol fonts draw bullets with private-use code points and stray Latin-1 letters.
_GLYPH = r"[•●○◦▪■□▫·∙‣⁃◆◊♦❖►▶➢➤✓✔Ÿ\ue000-\uf8ff]"
_COUNTER = r"\((?:\d{1,2}|[a-z]|[ivx]{1,4}|\*+)\)|(?:\d{1,2}|[a-z]|[ivx]{1,4})[.)]"
BULLET = re.compile(
    rf"(?:{_GLYPH}+\s*|(?:[-–—*+oØü¾Þ]|--|§(?!\s\d)|{_COUNTER})\s+|[–—-](?=[^\W\d]{{2}}))(?=\S)"
    r"|\([a-z\d]\)(?=[A-Z][a-z]*\s)"
)
LONE_MARKER = re.compile(rf"{_GLYPH}|[-–—*+>o§Øü¾Þln¨]|--|{_COUNTER}")
ITEM = re.compile(
    r"(?:PART\s+[IV1]+\W{0,4}(?:(?:FINANCIAL|OTHER) INFORMATION\W{0,4})?)?"
    r"I ?T ?EMS?[\s.]*(?:NO\.\s*)?(?P<number>\d{1,2}(?:\.\d\d)?(?!\d)|[IVX]{1,4}\b)"
    r"(?:\.?\s?\(?(?P<letter>[A-H])\)?(?![^\W\d_]|&))?"
    r"(?:\W{0,3}(?:and|&|,)\s+(?:ITEM\s+)?\d{1,2}[A-C]?\b)*[\s.:|)/•−―–—-]*",
    re.I,
)

_SENTENCE_END = re.compile(r"[.?!][\"'”’)\]*]*$")
_MID_SENTENCE = re.compile(r"(?:,|\b(?:an?|and|as|at|by|for|from|in|of|on|or|our|the|to|with))$")
_OPEN_ENDED = re.compile(
    r"\b(?:to|by|of|from|for|in|on|with|as|including|reflect(?:s|ed|ing)?|because|that)\s?[:—–-]?$"
)
_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b-\u200f\u2060\ufeff]")
_MINOR_WORD = re.compile(
    r"an?|and|as|at|by|compared|continued|ended|etc|for|from|in|of|on|or|our|per|the|to|versus|vs|with"
)
_WORD = re.compile(r"[^\W\d_][\w’'-]*")
_FIGURE = re.compile(
    r"[$€£¥(+−–—-]*\s?[.,]?\d[\d.,]*\s?(?:[%)x]|pts?|bps?)*|[$€£¥%)]|[–—-]+|n/?[am]", re.I
)
_VERB = re.compile(
    r"(?<!that)(?<!which)\s(?:is|are|was|were|has|have|had|may(?! \d)|might|could|can|will|would"
    r"|should|must|do|does|did|increased|decreased|rose|fell|grew|declined|improved)\b|^we\s",
    re.I,
)
_ASIDE = re.compile(
    r"\([^()]*[^().]\)\W?|\(.{0,30}(?:thousands|millions|billions).{0,80}\)\W?", re.I
)
_BRACKETS = re.compile(r" ?\([^()]*\)")
_MOVEMENT = re.compile(r"\b(?:up|down) \$?\d|\b(?:due to|driven by)\s", re.I)


def tidy(text: str) -> str:
    visible = text if text.isprintable() else _INVISIBLE.sub("", text)
    return " ".join(unicodedata.normalize("NFC", visible).split())


def word_count(text: str) -> int:
    return text.count(" ") + 1


def ends_sentence(text: str) -> bool:
    return _SENTENCE_END.search(text[-6:]) is not None


def ends_mid_sentence(text: str) -> bool:
    """It stops at a comma or a word that cannot be the last."""
    return _MID_SENTENCE.search(text[-6:]) is not None and not ends_list_part(text)


def ends_list_part(text: str) -> bool:
    return text.endswith((":", ";", "; and", "; or"))


def needs_bullets(text: str) -> bool:
    """True of "Sales rose due to:", which says nothing without them."""
    return _OPEN_ENDED.search(text[-16:]) is not None


def starts_in_lower_case(text: str) -> bool:
    """A name such as iPhone does not count."""
    return text[:1].islower() and not text[1:2].isupper()


def is_figure(text: str) -> bool:
    return len(text) < 24 and _FIGURE.fullmatch(text) is not None


def is_title_case(text: str) -> bool:
    words = _WORD.finditer(text)
    first = next(words, None)
    if first is None or first[0].islower():
        return False
    return all(not word[0].islower() or _MINOR_WORD.fullmatch(word[0]) for word in words)


def is_aside(text: str) -> bool:
    """A note in brackets beside a table or a chart, such as its units."""
    return _ASIDE.fullmatch(text) is not None


def has_verb(text: str) -> bool:
    return _VERB.search(text) is not None


def states_something(heading: str) -> bool:
    """True of a risk factor's caption or a release's headline, and not of a label."""
    bare = _BRACKETS.sub("", heading) if "(" in heading else heading
    return word_count(bare) >= 6 and (has_verb(bare) or bool(_MOVEMENT.search(bare)))
