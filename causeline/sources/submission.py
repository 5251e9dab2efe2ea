"""EDGAR's SGML wrapper: a header, then typed documents."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from causeline.errors import InputError
from causeline.records import Cover
from causeline.sources.cover import merge, parse_date

_OPENING = re.compile(
    r"\s*(-----BEGIN PRIVACY-ENHANCED|<(SEC|IMS)-(DOCUMENT|HEADER)>|<SUBMISSION>|<DOCUMENT>)"
)
_PAGE_TOP = 1024
# Only these exhibits hold narrative: annual reports (foreign filers use all three) and releases.
_OTHER_TYPE = re.compile(rb"<DOCUMENT>\s*<TYPE>(?![ \t]*EX-(13|15|99))", re.I)
_DOCUMENT = re.compile(rb"<DOCUMENT>")
_ENVELOPE = re.compile(r"<(SEC-DOCUMENT|IMS-DOCUMENT|SUBMISSION)>")
_TYPE = re.compile(r"<TYPE>[ \t]*([^\r\n<]*)")
_RESULTS_ITEM = re.compile(r"ITEM INFORMATION:\s*Results of Operations|<ITEMS>2\.02", re.I)
_CUT_SHORT = "The submission is cut short: its closing tags are missing. Download it again."


@dataclass(frozen=True)
class Part:
    type: str
    text: str


@dataclass(frozen=True)
class Submission:
    cover: Cover
    reports_results: bool
    main: Part
    attachments: list[Part]


def is_submission(content: str | bytes) -> bool:
    top = (
        content if isinstance(content, str) else content[:_PAGE_TOP].decode("utf-8-sig", "replace")
    )
    return _OPENING.match(top) is not None


def narrative_documents(content: bytes) -> bytes:
    """A submission without its XBRL, pictures and contracts, which are most of its size."""
    starts = [found.start() for found in _DOCUMENT.finditer(content)]
    end = content.rfind(b"</DOCUMENT>") + len(b"</DOCUMENT>")
    if not starts or end < starts[-1]:
        raise InputError(_CUT_SHORT)
    _check_envelope(content[: starts[0]].decode("latin-1"), content[end:].decode("latin-1"))
    kept = [
        content[start:stop]
        for start, stop in pairwise([*starts, end])
        if start == starts[0] or not _OTHER_TYPE.match(content, start)
    ]
    return b"".join([content[: starts[0]], *kept, content[end:]])


def parse_submission(text: str) -> Submission:
    """Also takes one document in its wrapper, as EDGAR serves older ones: that has no header."""
    header = text[: text.find("<DOCUMENT>")]
    _check_envelope(header, text)
    documents = list(_documents(text))
    if not documents:
        raise InputError(_CUT_SHORT)
    main, *attachments = documents
    cover = merge(_cover(header), Cover(form=main.type or None))
    return Submission(cover, _RESULTS_ITEM.search(header) is not None, main, attachments)


def _check_envelope(header: str, ending: str) -> None:
    envelope = _ENVELOPE.search(header)
    if envelope and ending.rfind(f"</{envelope[1]}>") < 0:
        raise InputError(_CUT_SHORT)


def _documents(text: str) -> Iterator[Part]:
    end = 0
    while (start := text.find("<DOCUMENT>", end)) >= 0:
        if (end := text.find("</DOCUMENT>", start)) < 0:
            raise InputError(_CUT_SHORT)
        labels, _, body = text[start:end].partition("<TEXT>")
        body = body.rstrip().removesuffix("</TEXT>")
        if body.lstrip().startswith(("begin 6", "<PDF>")):  # uuencoded: pictures, archives, copies
            body = ""
        kind = _TYPE.search(labels)
        yield Part(kind[1].strip().upper() if kind else "", body)


def _cover(header: str) -> Cover:
    """Of several filers, the first stands for the filing."""

    def field(label: str, feed_tag: str, shape: str = r"\S.*") -> str | None:
        found = re.search(rf"(?:{label}:|<{feed_tag}>)[ \t]*({shape})", header)
        return found[1].strip() if found else None

    def day(label: str, feed_tag: str) -> date | None:
        return parse_date(field(label, feed_tag) or "")

    cik = field("CENTRAL INDEX KEY", "CIK", r"\d{1,10}")
    return Cover(
        company=field("COMPANY CONFORMED NAME", "CONFORMED-NAME"),
        cik=int(cik) if cik else None,
        form=field("CONFORMED SUBMISSION TYPE", "TYPE"),
        period=day("CONFORMED PERIOD OF REPORT", "PERIOD"),
        filed=day("FILED AS OF DATE", "FILING-DATE"),
        accession=field("ACCESSION NUMBER", "ACCESSION-NUMBER", r"\d{10}-\d\d-\d{6}"),
    )
