"""Tickers to CIKs, and one company's history from the submissions API."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from typing import Annotated

from pydantic import BaseModel, Field

from causeline.errors import UsageError
from causeline.records import Listed
from causeline.sources.edgar.client import Edgar, MissingError
from causeline.sources.edgar.shapes import ACCESSION, parser_of

_DATA_HOST = "https://data.sec.gov"
_CIK = re.compile(r"(?:CIK)?([0-9]{1,10})")
# Results of Operations is item 2.02, and was item 12 before August 2004.
_RESULTS_ITEMS = {"2.02", "12"}


class _Company(BaseModel):
    cik_str: int
    ticker: str


class _Columns(BaseModel):
    accessions: list[Annotated[str, Field(pattern=f"^{ACCESSION}$")]] = Field(
        alias="accessionNumber"
    )
    filed: list[date] = Field(alias="filingDate")
    form: list[str]
    items: list[str | None] = []


class _OlderPage(BaseModel):
    name: str = Field(pattern=r"^[\w.-]+$")
    until: date = Field(date.max, alias="filingTo")


class _Filings(BaseModel):
    recent: _Columns
    files: list[_OlderPage] = []


class _History(BaseModel):
    name: str
    filings: _Filings


def ciks_of(edgar: Edgar, names: Sequence[str]) -> dict[str, int]:
    """Each name is a ticker or a CIK, in capitals. Unknown tickers are left out."""
    ciks = {name: int(number[1]) for name in names if (number := _CIK.fullmatch(name))}
    if tickers := [name for name in names if name not in ciks]:
        companies = edgar.get("/files/company_tickers.json", parser_of(dict[str, _Company]))
        known = {each.ticker: each.cik_str for each in companies.values()}
        # People write a share class as BRK.B, and the SEC as BRK-B.
        ciks |= {name: cik for name in tickers if (cik := known.get(re.sub("[./]", "-", name)))}
    return ciks


def unknown_tickers(names: Sequence[str], ciks: dict[str, int]) -> str | None:
    unknown = ", ".join(name for name in names if name not in ciks)
    remedy = "Correct it, or give the company's CIK, which outlives its listing."
    return f"EDGAR lists no ticker {unknown}. {remedy}" if unknown else None


def history_of(edgar: Edgar, cik: int, since: date, until: date) -> Iterator[Listed]:
    """Less the 8-Ks whose items show that they are no earnings release."""
    try:
        history = edgar.get(f"/submissions/CIK{cik:010d}.json", parser_of(_History), _DATA_HOST)
    except MissingError as error:
        raise UsageError(f"EDGAR knows no company with the CIK {cik}. Check it.") from error
    older = [
        edgar.get(f"/submissions/{page.name}", parser_of(_Columns), _DATA_HOST)
        for page in history.filings.files
        if page.until >= since
    ]
    for page in (history.filings.recent, *older):
        items = dict(zip(page.accessions, page.items, strict=False))
        for accession, filed, form in zip(page.accessions, page.filed, page.form, strict=True):
            stated = items.get(accession) if form.startswith("8-K") else None
            if since <= filed <= until and (not stated or _RESULTS_ITEMS & {*stated.split(",")}):
                yield Listed(accession, cik, history.name, form, filed)
