"""`filing-causality`, rebuilt from our published labels and the filings that they point into.

The labels hold no text. Each finds its sentence by a hash of its opening, its length and its hash.
"""

import csv
import hashlib
import json
import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import httpx

from causeline.errors import InputError
from causeline.progress import say, tracked
from causeline.publish import published
from causeline.records import Edge, Span, Structure
from causeline.sources.documents import read_text_document
from causeline.sources.files import decode
from causeline.sources.submission import is_submission, narrative_documents, parse_submission

LABELS = Path(__file__).with_name("published_labels")
GITHUB = "https://raw.githubusercontent.com"
CREDIT = "causes in sentences of SEC filings, labelled by a language model"

_OPENING = 12
_POSSIBLE_START = re.compile(r"(?<!\w)\w|[A-Z]|[^\w\s]")

Label = dict[str, Any]


class SourceFile(NamedTuple):
    file: str
    group: str
    kind: str  # a filing, or a text that others took out of one
    host: str  # github or edgar
    path: str
    sha256: str


class Recovered(NamedTuple):
    found: int
    labelled: int


def source_files() -> list[SourceFile]:
    with (LABELS / "sources.csv").open(newline="", encoding="utf-8") as table:
        return [SourceFile(**row) for row in csv.DictReader(table)]


def from_github(source: SourceFile, host: str = GITHUB) -> bytes:
    try:
        response = httpx.get(host + source.path, follow_redirects=True, timeout=60)
        content = response.raise_for_status().content
    except httpx.HTTPError as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"It could not be fetched: {reason}.") from error
    if hashlib.sha256(content).hexdigest() != source.sha256:
        raise InputError("It does not match its checksum.")
    return content


def rebuild(folder: Path, download: Callable[[SourceFile], bytes]) -> Recovered:
    """A source that cannot be had costs only its own sentences, and is tried again next time."""
    lines = (LABELS / "labels.jsonl").read_text("utf-8").splitlines()
    labels, sources = list(map(json.loads, lines)), source_files()
    records: dict[str, dict[str, Any]] = {}
    for source in tracked(sources, "Rebuilding", len(sources)):
        copy = folder / "sources" / source.file
        try:
            if not copy.exists():
                content = download(source)
                with published(copy) as draft:
                    draft.write_bytes(content)
            text = _running_text(source, copy.read_bytes())
        except InputError as error:
            say(f"failed: {source.file}: {error}")
            continue
        own = [label for label in labels if label["file"] == source.file]
        for label, sentence in _located(own, text):
            records[label["id"]] = _record(label, source, sentence)
    for part in ("train", "dev"):
        found = [records.get(label["id"]) for label in labels if label["part"] == part]
        with published(folder / f"{part}.jsonl") as draft:
            draft.write_text("".join(f"{json.dumps(each)}\n" for each in found if each))
    return Recovered(len(records), len(labels))


def opening_of(text: str) -> int:
    return zlib.crc32(text[:_OPENING].encode()) % 2**16


def hash_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _running_text(source: SourceFile, content: bytes) -> str:
    """All of it, so that no change to the section finder or the splitter loses a sentence."""
    if source.kind == "text":
        return " ".join(decode(content).split())
    documents = [decode(content)]
    if is_submission(content):
        submission = parse_submission(decode(narrative_documents(content)))
        documents = [part.text for part in (submission.main, *submission.attachments)]
    return " ".join(block.text for each in documents for block in read_text_document(each).blocks)


def _located(labels: Sequence[Label], text: str) -> Iterator[tuple[Label, str]]:
    by_opening = defaultdict(list)
    for label in labels:
        by_opening[label["opening"]].append(label)
    for start in (found.start() for found in _POSSIBLE_START.finditer(text)):
        for label in by_opening.get(opening_of(text[start : start + _OPENING]), ()):
            if hash_of(sentence := text[start : start + label["length"]]) == label["hash"]:
                yield label, sentence


def _record(label: Label, source: SourceFile, text: str) -> dict[str, Any]:
    structure = Structure(
        tuple(Span(*each) for each in label["segments"]),
        tuple(Span(*each) for each in label["connectives"]),
        tuple(Edge(*each) for each in label["edges"]),
    )
    place = {"group": source.group, "file": source.file, "section": label["section"]}
    return {"id": label["id"], **place, "text": text, **structure.to_dict()}
