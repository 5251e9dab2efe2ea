"""Who filed what and for which period, from inline XBRL or from the cover page's words."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from datetime import date

from dateutil import parser as dates

from causeline.records import Cover
from causeline.sources.layout.blocks import Block

_COVER_BLOCKS = 120
_FORM = re.compile(
    r"(?:.{0,120}(?:20549|COMMISSION|AMENDMENT NO\. \d(?: TO)?)\W*)?"
    r"FORM\s*(10\W{0,3}[KQ](?:SB|T)?\W?(?:405|40)?|[24]0\W{0,3}F|[68]\W{0,3}K)(\s?/\s?A)?"
    r"(?:\W*$|\W*(?:Mark One|Amend|Annual Report|Quarterly Report|Current Report|X\]))",
    re.I,
)
_NAME_CAPTION = re.compile(
    r"\(?(?:Exact )?name of (?:the )?(?:registrant|small business issuer|issuer|company)", re.I
)
_FILE_NUMBER = re.compile(r".*file (?:number|no\.?)[\s:\d-]*", re.I)
_DATE = (
    r"[A-Z][a-z]{2,8}\.? ?\d{1,2} ?,? ?\d{4}|\d{1,2} [A-Z][a-z]{2,8},? \d{4}"
    r"|\d{4}-?\d\d-?\d\d|\d\d?/\d\d?/\d{4}"
)
_PERIOD = re.compile(
    rf"(?:(?:year|period|quarter|weeks) ended?|earliest event reported\)?)\W{{0,3}}({_DATE})", re.I
)
_LEGAL_SUFFIX = re.compile(
    r"(?: (?:inc|incorporated|corp|corporation|co|company|ltd|limited|plc|llc|lp|nv|sa|ag|and))+$"
)


def read_cover(paragraphs: Sequence[Block], facts: Mapping[str, str]) -> Cover:
    """Never an accession number: those that a document mentions belong to other filings."""
    cik = facts.get("EntityCentralIndexKey", "")
    ticker = facts.get("TradingSymbol", "").upper()
    tagged = Cover(
        company=facts.get("EntityRegistrantName") or None,
        cik=int(cik) if re.fullmatch(r"[0-9]{1,10}", cik) else None,
        ticker=ticker if ticker not in ("", "NONE", "N/A", "NOT APPLICABLE") else None,
        form=facts.get("DocumentType", "").upper() or None,
        period=parse_date(facts.get("DocumentPeriodEndDate", "")),
    )
    return merge(tagged, _from_words([block.text for block in paragraphs[:_COVER_BLOCKS]]))


def merge(preferred: Cover, other: Cover) -> Cover:
    return replace(other, **{key: value for key, value in asdict(preferred).items() if value})


def parse_date(text: str) -> date | None:
    found = re.search(_DATE, text, re.I)
    try:
        return dates.parse(found[0].replace(",", " ")).date() if found else None
    except (ValueError, OverflowError):
        return None


def company_key(cover: Cover) -> str | None:
    """A company is its CIK, else its name without case, punctuation or legal form."""
    if cover.cik:
        return f"{cover.cik:010d}"
    return _LEGAL_SUFFIX.sub("", _words(cover.company)) if cover.company else None


def _from_words(lines: list[str]) -> Cover:
    forms = (found for line in lines if (found := _FORM.match(line)))
    if (form := next(forms, None)) is None:
        return Cover()
    number, letters = re.split(r"\W*(?=[A-Z])", form[1].upper(), maxsplit=1)
    period = _PERIOD.search(" ".join(lines))
    return Cover(
        company=_company(lines),
        form=f"{number}-{re.sub(r'[^A-Z0-9]', '', letters)}{'/A' if form[2] else ''}",
        period=parse_date(period[1]) if period else None,
    )


def _company(lines: list[str]) -> str | None:
    """The name stands above its caption, or below it where a table lists several registrants."""
    position = next((at for at, line in enumerate(lines) if _NAME_CAPTION.search(line)), None)
    if position is None:
        return None
    above = [*lines[:position], _NAME_CAPTION.split(lines[position])[0]]
    above = [_FILE_NUMBER.sub("", line).strip(" _-") for line in above]
    above = [line for line in above if re.search(r"[^\W\d_]", line)][::-1]
    if len(above) > 1 and _LEGAL_SUFFIX.fullmatch(f" {_words(above[0])}"):
        return f"{above[1]} {above[0]}"
    nearby = [*above[:2], *lines[position + 1 : position + 7]]
    named = (line for line in nearby if len(line) < 100 and _LEGAL_SUFFIX.search(_words(line)))
    return next(named, above[0] if above and len(above[0]) < 100 else None)


def _words(name: str) -> str:
    bare = re.sub(r"/\w{2,3}/?$|^the |[.’']", "", name.casefold()).replace("&", " and ")
    return " ".join(re.findall(r"\w+", bare))
