"""One document, in any format, as paragraphs with their headings marked."""

import re
from typing import NamedTuple

from causeline.errors import InputError
from causeline.records import Cover
from causeline.sources.cover import read_cover
from causeline.sources.layout.blocks import Block
from causeline.sources.layout.fixed_width import read_fixed_width
from causeline.sources.layout.furniture import without_page_marks, without_running_lines
from causeline.sources.layout.headings import with_headings
from causeline.sources.layout.html import is_html, read_html
from causeline.sources.layout.paragraphs import paragraphs_of
from causeline.sources.layout.pdf import read_pdf

_ERROR_PAGE = re.compile(
    r"<Error>\s*<Code>(\w+)|<(?:title|h1)[^<>]*>\s*(?:SEC\.gov \| )?"
    r"(Request Rate Threshold Exceeded|Your Request Originates from an Undeclared Automated Tool"
    r"|Undeclared Automated Tool|File Unavailable|Access Denied|(?:Oops! )?Page Not Found"
    r"|[45]\d\d [A-Z][\w -]{3,30}(?=<)|(?<=SEC\.gov \| )[^<]{1,80})",
    re.I,
)
_SIGNPOST_PAGE = re.compile(r"<title>\s*(?:(?:Inline )?XBRL Viewer|EDGAR Filing Documents)", re.I)
_OPENS_HTML = re.compile(r"<html[\s>]", re.I)
_CLOSES_HTML = re.compile(r"</(?:html|body)\s*>", re.I)
_PAGE_TOP = 20_000


class Document(NamedTuple):
    blocks: list[Block]
    cover: Cover


def read_text_document(text: str) -> Document:
    # The signature on older submissions escapes each line that starts with a dash.
    text = text.replace("\n- -", "\n-")
    return _document(*read_html(text)) if is_html(text) else _document(read_fixed_width(text), {})


def read_pdf_document(content: bytes) -> Document:
    return _document(read_pdf(content), {})


def check_download(text: str) -> None:
    """Refuse what a failed download leaves in a filing's place."""
    if error := _ERROR_PAGE.search(text, 0, _PAGE_TOP):
        raise InputError(
            f"It is an EDGAR error page ({(error[1] or error[2]).strip()}), not a filing. "
            "Download it again, later and with your contact address as the user agent."
        )
    if _SIGNPOST_PAGE.search(text, 0, _PAGE_TOP):
        raise InputError(
            "It is EDGAR's viewer or index page, not a filing. Save the document that it links to."
        )
    if _OPENS_HTML.search(text, 0, _PAGE_TOP) and not _CLOSES_HTML.search(text[-5 * _PAGE_TOP :]):
        raise InputError("The HTML is cut short: its closing tags are missing. Download it again.")


def _document(layout: list[Block], facts: dict[str, str]) -> Document:
    cover = read_cover(layout, facts)  # first, since paragraphs are joined in place
    paragraphs = paragraphs_of(without_running_lines(without_page_marks(layout)))
    return Document(with_headings(paragraphs), cover)
