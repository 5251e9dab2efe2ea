"""JSON Lines files: sentences to read as they are, and labelled corpora."""

from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Self, TypeVar

from pydantic import (
    BaseModel,
    StrictInt,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)
from pydantic_core import PydanticUseDefault

from causeline.errors import InputError
from causeline.records import CausalSentence, EdgeKind, Section, Sentence, Structure
from causeline.sources.files import decode, read_bytes


def _or_default(value: object, validate: ValidatorFunctionWrapHandler) -> object:
    try:
        return validate(value)
    except ValidationError:
        raise PydanticUseDefault from None


class _SentenceLine(BaseModel):
    id: str | StrictInt
    text: str
    # Another tool's file may use these keys for something else.
    section: Annotated[Section, WrapValidator(_or_default)] = "other"
    heading: Annotated[str | None, WrapValidator(_or_default)] = None

    def sentence(self) -> Sentence:
        return Sentence(self.id, self.section, self.text, self.heading)


class _Span(BaseModel):
    start: int
    end: int


class _Edge(BaseModel):
    cause: int
    effect: int
    kind: EdgeKind


class _LabelledLine(_SentenceLine):
    segments: list[_Span]
    connectives: list[_Span]
    edges: list[_Edge]

    @model_validator(mode="after")
    def _check_structure(self) -> Self:
        check_structure(self.text, self.structure())
        return self

    def structure(self) -> Structure:
        return Structure.from_dict(self.model_dump())


def check_structure(text: str, structure: Structure) -> None:
    """Raises ValueError for a label that breaks the record format's rules."""
    spans = sorted(structure.segments + structure.connectives)
    if not all(0 <= start < end <= len(text) for start, end in spans):
        raise ValueError("a span is empty or lies outside the text")
    if any(one.end > other.start for one, other in pairwise(spans)):
        raise ValueError("two spans overlap")
    graph: TopologicalSorter[int] = TopologicalSorter()
    for edge in structure.edges:
        if not all(0 <= end < len(structure.segments) for end in (edge.cause, edge.effect)):
            raise ValueError("an edge names a segment that is not there")
        graph.add(edge.effect, edge.cause)
    try:
        graph.prepare()
    except CycleError:
        raise ValueError("the edges form a cycle") from None


_Line = TypeVar("_Line", bound=_SentenceLine)


class BadLinesError(InputError):
    """Some lines are no records. `sentences` holds those that are."""

    def __init__(self, message: str, sentences: list[Sentence]) -> None:
        super().__init__(message)
        self.sentences = sentences


def parse_sentences(text: str) -> list[Sentence]:
    return [line.sentence() for line in _parse(text, _SentenceLine)]


def read_labelled(path: Path) -> list[CausalSentence]:
    try:
        return [
            CausalSentence(line.sentence(), line.structure())
            for line in _parse(decode(read_bytes(path)), _LabelledLine)
        ]
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _parse(text: str, shape: type[_Line]) -> list[_Line]:
    lines, problems = [], []
    # Not splitlines(), which also cuts at separators that JSON strings may hold.
    for number, line in enumerate(text.split("\n"), start=1):
        try:
            lines += [shape.model_validate_json(line)] if line.strip() else []
        except ValidationError as error:
            first = error.errors()[0]
            problems.append(
                ": ".join([f"line {number}", *map(str, first["loc"][:1]), first["msg"]])
            )
    if problems:
        keys = ", ".join(key for key, field in shape.model_fields.items() if field.is_required())
        raise BadLinesError(
            f"{len(problems)} of its lines cannot be read ({'; '.join(problems[:5])}). "
            f"Each line must be one JSON object with the keys {keys}.",
            [line.sentence() for line in lines],
        )
    return lines
