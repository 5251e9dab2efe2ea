"""A file to a Filing: its identity, its sections and their sentences."""

import hashlib
import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from causeline.errors import InputError
from causeline.records import Cover, Filing, Section, SectionStatus, Sentence
from causeline.sources.cover import merge
from causeline.sources.documents import (
    Document,
    check_download,
    read_pdf_document,
    read_text_document,
)
from causeline.sources.files import decode, read_bytes, suffix_of
from causeline.sources.jsonl import parse_sentences
from causeline.sources.layout.blocks import Block, Kind
from causeline.sources.outline import Outline
from causeline.sources.sections import Located, locate_sections
from causeline.sources.sentences import Passage, passages_of
from causeline.sources.submission import (
    Submission,
    is_submission,
    narrative_documents,
    parse_submission,
)

_HEADLINE = re.compile(
    r"\b(?:reports|announces|posts|delivers|releases)\b.{0,120}"
    r"\b(?:results|earnings|quarter|revenue|net income)\b"
    r"|\b(?:quarter|fiscal|full.year|Q[1-4])\b.{0,40}\b(?:results|earnings)\b|earnings release",
    re.I,
)
_RELEASE_MARK = re.compile(
    r"exhibit 99|(?:press|news|immediate|earnings) release|today (?:announced|reported)"
    r"|business wire|newswire",
    re.I,
)
_HEADLINE_BLOCKS = 30


def read_filing(path: Path) -> Filing:
    """Raises InputError, with the cause and the remedy, for a file that is not sound."""
    return parse_filing(read_narrative(path), suffix_of(path))


def read_narrative(path: Path) -> bytes:
    """All of a file that `parse_filing` needs."""
    content = read_bytes(path)
    return narrative_documents(content) if is_submission(content) else content


def parse_filing(content: bytes, suffix: str) -> Filing:
    try:
        return _parse(content, suffix)
    except InputError:
        raise
    except Exception as error:  # one odd file must not cost a night its other filings
        raise InputError(
            f"Reading it met a fault in causeline ({error!r}). Please report it, with the file."
        ) from error


def _parse(content: bytes, suffix: str) -> Filing:
    if b"%PDF-" in content[:1024]:
        return _from_document(read_pdf_document(content))
    text = decode(content)
    if suffix == ".jsonl":
        return _from_lines(parse_sentences(text))
    if is_submission(text):
        return _from_submission(parse_submission(text))
    check_download(text)
    if suffix == ".pdf":
        raise InputError("It is named as a PDF but is not one. Download it again, or rename it.")
    return _from_document(read_text_document(text))


def _from_submission(submission: Submission) -> Filing:
    def exhibits(types: str) -> Iterable[list[Block]]:
        wanted = (each for each in submission.attachments if re.match(types, each.type))
        return (read_text_document(each.text).blocks for each in wanted)

    blocks, cover = read_text_document(submission.main.text)
    document = Document(blocks, merge(submission.cover, cover))
    form = document.cover.form or ""
    if not form.startswith("8-K"):
        # Foreign filers attach their annual report under other numbers.
        return _from_document(
            document, exhibits(r"EX-(13|15|99)\b" if "-F" in form else r"EX-13\b")
        )
    if not (submission.reports_results or _reports_results(blocks)):
        return _from_sections(document, {"release": Located("absent")})
    release = [block for each in exhibits(r"EX-99") for block in (Block("", Kind.HEADING), *each)]
    return _from_sections(
        document, {"release": Located("found" if release else "pointer", release)}
    )


def _from_document(document: Document, exhibits: Iterable[list[Block]] = ()) -> Filing:
    blocks, form = document.blocks, document.cover.form or ""
    if form.startswith("8-K"):
        return _from_sections(
            document, {"release": Located("pointer" if _reports_results(blocks) else "absent")}
        )
    outline = Outline(blocks)
    sections = locate_sections(outline, exhibits)
    # Any memo may have a heading "Risk factors". It takes an MD&A or an item to make a report.
    has_item = any(any(outline.item_bodies(section)) for section in sections)
    is_report = has_item or sections["mdna"].status == "found"
    if not is_report and (not form or form.startswith("EX-")):
        sections = {"release" if _is_release(blocks) else "other": Located("found", blocks)}
    return _from_sections(document, sections)


def _reports_results(blocks: Sequence[Block]) -> bool:
    return any(
        item.title.lower().startswith("results of operations") for item in Outline(blocks).items
    )


def _is_release(blocks: Sequence[Block]) -> bool:
    """A release saved on its own has no header to say so, only its headline."""
    top = blocks[:_HEADLINE_BLOCKS]
    has_headline = any(len(block.text) < 200 and _HEADLINE.search(block.text) for block in top)
    return has_headline and any(_RELEASE_MARK.search(block.text) for block in top)


def _from_sections(document: Document, located: dict[Section, Located]) -> Filing:
    statuses: dict[Section, SectionStatus] = {}
    narrative: list[tuple[Section, Passage]] = []
    for section, (status, blocks) in located.items():
        passages = list(passages_of(blocks, section))
        if status == "found" and not passages:
            status = "pointer" if section == "release" else "absent"  # the 8-K says there is one
        statuses[section] = status
        narrative += ((section, passage) for passage in passages)
    # Filings without narrative must not all hash alike, so their whole text stands in.
    text_hash = _hash(
        [(section, passage.text) for section, passage in narrative]
        or [block.text for block in document.blocks]
    )
    sentences = tuple(
        Sentence(
            f"{text_hash[:8]}-{number}", section, passage.text, passage.heading, document.cover
        )
        for number, (section, passage) in enumerate(narrative, start=1)
    )
    skipped = None if sentences else _why_empty(statuses)
    return Filing(text_hash, document.cover, statuses, sentences, skipped)


def _from_lines(sentences: list[Sentence]) -> Filing:
    text_hash = _hash([sentence.to_dict() for sentence in sentences])
    return Filing(
        text_hash, Cover(), {each.section: "found" for each in sentences}, tuple(sentences)
    )


def _hash(content: object) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:32]


def _why_empty(sections: dict[Section, SectionStatus]) -> str:
    if sections.get("release") == "pointer":
        return (
            "The earnings release is an exhibit whose text is not here. Give the whole submission."
        )
    if "release" in sections:
        return "The 8-K is not an earnings release."
    if "pointer" in sections.values():
        return "Its narrative is only a pointer to a document that this file lacks."
    return "It has no MD&A and no risk factors." if "mdna" in sections else "It holds no prose."
