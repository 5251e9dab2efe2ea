"""The daily index: which days have one, and which filings each lists."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime

from pydantic import BaseModel

from causeline.errors import InputError, UsageError
from causeline.progress import say
from causeline.records import Listed
from causeline.sources.edgar.client import Edgar, MissingError
from causeline.sources.edgar.shapes import ACCESSION, parser_of
from causeline.sources.files import decode

FIRST_DAY = date(1994, 7, 1)

_INDEX_NAME = re.compile(r"master\.(\d{8})\.idx")
_HEADER_END = re.compile(r"^-{20,}\s*\n", re.M)
_ROW = re.compile(rf"(\d+)\|(.*)\|([^|]*)\|(\d{{4}}-?\d\d-?\d\d)\|\S*({ACCESSION})\.txt")


class _Item(BaseModel):
    name: str


class _Directory(BaseModel):
    item: list[_Item]


class _Listing(BaseModel):
    directory: _Directory


def latest_possible_day() -> date:
    """It is never earlier in UTC than in New York."""
    return datetime.now(UTC).date()


def check_days(since: date | None, until: date | None) -> None:
    if since and since > (last := min(until or date.max, latest_possible_day())):
        raise UsageError(
            f"The first day, {since}, is after the last, {last}. Choose an earlier one."
        )


def listed_days(edgar: Edgar, since: date, until: date) -> Iterator[date]:
    """Latest first. No calendar would do: some weekdays have no index, and some get theirs late."""
    until = min(until, latest_possible_day())
    for quarter in range(_quarter_of(until), _quarter_of(max(since, FIRST_DAY)) - 1, -1):
        try:
            listing = edgar.get(f"{_folder(quarter)}/index.json", parser_of(_Listing))
        except MissingError:  # a new quarter's folder appears late
            continue
        names = (_INDEX_NAME.fullmatch(item.name) for item in listing.directory.item)
        days = (date.fromisoformat(name[1]) for name in names if name)
        yield from sorted({day for day in days if since <= day <= until}, reverse=True)


def filings_of_day(edgar: Edgar, day: date) -> list[Listed]:
    """A filing is listed once for each of its filers."""
    return edgar.get(f"{_folder(_quarter_of(day))}/master.{day:%Y%m%d}.idx", parse_index)


def parse_index(content: bytes) -> list[Listed]:
    parts = _HEADER_END.split(decode(content), maxsplit=1)
    if len(parts) < 2 or "CIK|" not in parts[0]:
        raise InputError("It answered with something that is no daily index.")
    lines = [line.strip() for line in parts[1].split("\n") if line.strip()]
    if lines and not _ROW.fullmatch(lines[-1]):
        raise InputError("The daily index is cut short.")
    filings = []
    for line in lines:
        if row := _ROW.fullmatch(line):
            cik, company, form, filed, accession = row.groups()
            filings.append(Listed(accession, int(cik), company, form, date.fromisoformat(filed)))
        else:
            say(f"This row of the daily index names no filing: {line[:200]!r}")
    return filings


def _quarter_of(day: date) -> int:
    return 4 * day.year + (day.month - 1) // 3


def _folder(quarter: int) -> str:
    return f"/Archives/edgar/daily-index/{quarter // 4}/QTR{quarter % 4 + 1}"
