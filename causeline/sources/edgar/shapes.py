"""What a sound answer from EDGAR looks like."""

from collections.abc import Callable
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from causeline.errors import InputError
from causeline.sources.submission import is_submission, narrative_documents

ACCESSION = r"[0-9]{10}-[0-9]{2}-[0-9]{6}"
Shape = TypeVar("Shape")


def parser_of(shape: type[Shape]) -> Callable[[bytes], Shape]:
    def parse(content: bytes) -> Shape:
        try:
            return TypeAdapter(shape).validate_json(content)
        except ValidationError as error:
            problem = error.errors()[0]["msg"]
            raise InputError(f"It answered with something else ({problem}).") from error

    return parse


def whole_submission(content: bytes) -> bytes:
    """Less the documents that hold no narrative."""
    if not is_submission(content):
        raise InputError("It answered with something that is no submission.")
    return narrative_documents(content)
