"""PDF to blocks."""

import pypdfium2

from causeline.errors import InputError
from causeline.sources.layout.blocks import Block
from causeline.sources.layout.fixed_width import read_fixed_width


def read_pdf(content: bytes) -> list[Block]:
    # PDFium would repair a cut file and give the pages that are left as if they were all.
    if b"%%EOF" not in content[-2048:]:
        raise InputError("The PDF is cut short. Download it again.")
    try:
        with pypdfium2.PdfDocument(content) as document:
            pages = [page.get_textpage().get_text_range() for page in document]
    except pypdfium2.PdfiumError as error:
        raise InputError(
            "The PDF is damaged or needs a password. Download it again, or save an open copy."
        ) from error
    if not any(page.strip() for page in pages):
        raise InputError("The PDF has no text, so it is probably a scan. Run OCR on it first.")
    # PDFium joins a word that is hyphenated across lines, and marks the place.
    return read_fixed_width("\f".join(pages).replace("\ufffe", "-\n"))
