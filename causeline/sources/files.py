"""Finding input files and getting at their content."""

import gzip
import hashlib
import os
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from bs4.dammit import UnicodeDammit

from causeline.errors import InputError, UsageError

SAMPLE = Path(__file__).parent.parent / "sample"
SUFFIXES = frozenset({".htm", ".html", ".xhtml", ".txt", ".nc", ".sgml", ".pdf", ".jsonl"})
MAX_BYTES = 2**30


class Inputs(NamedTuple):
    files: list[Path]
    passed_over: list[Path]


def find_inputs(paths: Iterable[Path], leave_out: Path | None = None) -> Inputs:
    if not (inputs := gather_inputs(paths, leave_out)).files:
        raise UsageError(
            f"No filing was found. Give files, or folders that hold {', '.join(sorted(SUFFIXES))} "
            "files, gzipped or not."
        )
    return inputs


def gather_inputs(paths: Iterable[Path], leave_out: Path | None = None) -> Inputs:
    """A named path is always tried. A folder gives its files of the kinds that we read."""
    inputs = Inputs([], [])
    for path in paths:
        if not os.path.lexists(path):
            raise UsageError(f"There is no file or folder {printable(path)}. Check the path.")
        if not path.is_dir():
            inputs.files.append(path)
            continue
        for found in _walk(path, leave_out):
            wanted = suffix_of(found) in SUFFIXES or found.is_dir()
            (inputs.files if wanted else inputs.passed_over).append(found)
    return Inputs(*(list(dict.fromkeys(each)) for each in inputs))


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def printable(path: Path) -> str:
    """A path as valid Unicode, which a file name need not be."""
    return os.fsencode(path).decode(errors="backslashreplace")


def hash_file(path: Path) -> str | None:
    """None for a pipe, which hashing would drain, and for a file that cannot be opened."""
    try:
        if not path.is_file():
            return None
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


def read_bytes(path: Path) -> bytes:
    """The file's content, unpacked if it is gzipped."""
    try:
        with path.open("rb") as file:
            stream = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
            content = stream.read(MAX_BYTES + 1)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError("The gzip file is cut short or damaged. Download it again.") from error
    except OSError as error:
        raise InputError(
            f"It cannot be opened: {error.strerror}. Check the path and its permissions."
        ) from error
    if len(content) > MAX_BYTES:
        raise InputError("It holds more than 1 GiB. Give the filing's main document alone.")
    return content


def decode(content: bytes) -> str:
    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if not text.strip():
        raise InputError("The file is empty. Download or save it again.")
    if "\0" in text:
        raise InputError("It is not HTML, text or PDF. Save it in one of those formats.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _walk(folder: Path, leave_out: Path | None) -> Iterator[Path]:
    """Files that are not hidden, in name order, then any folder that cannot be listed."""
    errors: list[OSError] = []
    seen = {leave_out.resolve()} - {folder.resolve()} if leave_out else set()
    for parent, folders, names in os.walk(folder, onerror=errors.append, followlinks=True):
        if (real := Path(parent).resolve()) in seen:  # links may lead in a circle
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))
    yield from (Path(error.filename) for error in errors)
