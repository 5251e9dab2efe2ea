"""A paragraph to its sentences, by rules made for filing prose."""

import re

_BOUNDARY = re.compile(r"""[.?!]["'”’)\]]*\s+(?=["'“‘(\[]*(?:[A-Z\d$€£]|[a-z][A-Z]))""")
_NEVER_LAST = re.compile(
    r"(?:\b(?:Mr|Mrs|Ms|Messrs|Dr|Prof|St|Ste|Mt|Ft|Hon|[Vv]s?|e\.g|i\.e|cf|[Aa]pprox|[Ii]ncl|[Ee]xcl)"
    r"|^\(?\d{1,2})\.$"
)
_BEFORE_NUMBER = re.compile(
    r"\b(?:nos?|sec|art|fig|vol|pp?|rs|ext|reg|proc|rul|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\.$",
    re.I,
)
# These end a sentence as often as not, so the next word decides.
_SOMETIMES_LAST = re.compile(
    r"(?:\b(?:inc|corp|co|cos|ltd|llc|plc|bros|jr|sr|esq|etc|al|pty|pte|mfg|dept|ph\.d)"
    r"|(?<![\w$&/-])(?:[a-z]\.)*[a-z]|\b(?:items?|notes?|part) (?:\d{1,2}\.?[a-d]?|[iv]{1,3}))\.$"
    r"|(?-i:[A-Z]\w+!)$",
    re.I,
)
_OPENER = re.compile(
    r"[\"“(]?(?:A(?= [a-z])|Accordingly|Additionally|After|All|Also|Although|An|Any|As|At|Based"
    r"|Because|Both|But|By|Certain|Consequently|Despite|Due|During|Each|Even|Excluding|Following"
    r"|For|From|Further|Furthermore|Given|He|However|If|In|It|Its|Many|Moreover|Most|No|On|Other"
    r"|Our|Over|Please|Prior|Pursuant|Refer|See|She|Since|Some|Such|That|The|Their|There|Therefore"
    r"|These|They|This|Those|Thus|To|Under|Unless|Upon|We|When|While|With|You|Net(?= [a-z]))\b"
)


def split_sentences(paragraph: str) -> list[str]:
    sentences = []
    start = 0
    for boundary in _BOUNDARY.finditer(paragraph):
        before = paragraph[max(start, boundary.start() - 16) : boundary.start() + 1]
        if _ends_here(before, paragraph[boundary.end() : boundary.end() + 40]):
            sentences.append(paragraph[start : boundary.end()].rstrip())
            start = boundary.end()
    return [*sentences, paragraph[start:]]


def _ends_here(before: str, after: str) -> bool:
    if _NEVER_LAST.search(before) or (after[0].isdigit() and _BEFORE_NUMBER.search(before)):
        return False
    return not _SOMETIMES_LAST.search(before) or _OPENER.match(after) is not None
