"""The frozen types that every layer speaks."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal, NamedTuple

from causeline.keys import key_of

Section = Literal["mdna", "risk_factors", "release", "other"]
SectionStatus = Literal["found", "pointer", "absent"]
FilingStatus = Literal["done", "skipped", "failed"]
EdgeKind = Literal["cause", "offset"]
CorpusName = Literal["esc", "causal-timebank"]
ParserName = Literal["authors"]
SplitName = Literal["cross-topic", "random", "ten-fold", "by-topic", "by-document", "by-company"]
Part = Literal["train", "dev", "test"]
LabelRole = Literal["train", "validation", "test"]

ARCHIVE_HOST = "https://www.sec.gov"


class Span(NamedTuple):
    """A stretch of a sequence, end exclusive. In a Structure it counts characters."""

    start: int
    end: int


class Edge(NamedTuple):
    """One segment causes or offsets another. Both are indices into the structure's segments."""

    cause: int
    effect: int
    kind: EdgeKind
    score: float = 1.0


@dataclass(frozen=True, slots=True)
class Structure:
    """The causal graph of one sentence. Its edges never form a cycle."""

    segments: tuple[Span, ...] = ()
    connectives: tuple[Span, ...] = ()
    edges: tuple[Edge, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return {
            "segments": [span._asdict() for span in self.segments],
            "connectives": [span._asdict() for span in self.connectives],
            "edges": [edge._asdict() for edge in self.edges],
        }

    @classmethod
    def from_dict(cls, row: dict[str, Any]) -> "Structure":
        return cls(
            tuple(Span(span["start"], span["end"]) for span in row["segments"]),
            tuple(Span(span["start"], span["end"]) for span in row["connectives"]),
            tuple(
                Edge(edge["cause"], edge["effect"], edge["kind"], edge.get("score", 1.0))
                for edge in row["edges"]
            ),
        )


@dataclass(frozen=True, slots=True)
class Cover:
    """What a filing says about itself. Whatever it does not state is None."""

    company: str | None = None
    cik: int | None = None
    ticker: str | None = None
    form: str | None = None
    period: date | None = None
    filed: date | None = None
    accession: str | None = None


class Listed(NamedTuple):
    """A filing as one of EDGAR's indexes lists it, under one of its filers."""

    accession: str
    cik: int
    company: str
    form: str
    filed: date

    @property
    def cover(self) -> Cover:
        return Cover(**self._asdict())

    @property
    def path(self) -> str:
        return f"/Archives/edgar/data/{self.cik}/{self.accession}.txt"


@dataclass(frozen=True, slots=True)
class Sentence:
    id: str | int
    section: Section
    text: str
    heading: str | None = None
    cover: Cover | None = None  # of the filing that it stands in

    def to_dict(self) -> dict[str, Any]:
        record = {
            "id": self.id,
            "section": self.section,
            "heading": self.heading,
            "text": self.text,
        }
        if cover := self.cover:
            period = cover.period.isoformat() if cover.period else None
            record |= {
                "company": cover.company,
                "cik": cover.cik,
                "form": cover.form,
                "period": period,
                "accession": cover.accession,
            }
        return record


@dataclass(frozen=True, slots=True)
class CausalSentence:
    """A sentence with its structure, which is empty when it states no cause."""

    sentence: Sentence
    structure: Structure

    def to_dict(self) -> dict[str, Any]:
        return self.sentence.to_dict() | self.structure.to_dict()


def digest_of(sentences: Iterable[CausalSentence]) -> str:
    return key_of([(each.sentence.text, each.structure.to_dict()) for each in sentences])


@dataclass(frozen=True, slots=True)
class LabelledSet:
    """A validation set may choose between models. A test set is only reported."""

    name: str
    role: LabelRole
    sentences: tuple[CausalSentence, ...]


@dataclass(frozen=True, slots=True)
class Filing:
    """A sound file, read. One with no sentences gives the reason in `skipped`."""

    text_hash: str
    cover: Cover
    sections: dict[Section, SectionStatus] = field(default_factory=dict)
    sentences: tuple[Sentence, ...] = ()
    skipped: str | None = None

    @property
    def id(self) -> str:
        return self.cover.accession or self.text_hash


class Event(NamedTuple):
    """The words that mention an event. They need not stand together."""

    words: tuple[Span, ...]

    @property
    def span(self) -> Span:
        return Span(self.words[0].start, self.words[-1].end)


class EventPair(NamedTuple):
    """Two indices into a sentence's events, the earlier one first."""

    first: int
    second: int
    causal: bool
    forward: bool | None = None  # whether the first is the cause, where the label says


@dataclass(frozen=True, slots=True)
class EventSentence:
    """A labelled sentence of an event corpus. Its text is its tokens, joined by spaces."""

    id: str
    document: str
    topic: str | None
    text: str
    events: tuple[Event, ...]
    pairs: tuple[EventPair, ...]


class AmrNode(NamedTuple):
    concept: str
    span: Span | None = None  # the word that it is aligned to


class AmrEdge(NamedTuple):
    source: int
    target: int
    role: str


class AmrPath(NamedTuple):
    """`roles[i]` leads from `nodes[i]` to `nodes[i + 1]`."""

    nodes: tuple[int, ...]
    roles: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class AmrGraph:
    """A sentence's meaning, aligned with its text. Every edge comes with its inverse."""

    penman: str
    nodes: tuple[AmrNode, ...]
    edges: tuple[AmrEdge, ...]
    event_nodes: tuple[int | None, ...]  # for each event of the sentence


@dataclass(frozen=True, slots=True)
class ParsedSentence:
    """All that SemSIn reads."""

    sentence: EventSentence
    graph: AmrGraph
    paths: tuple[tuple[AmrPath, ...], ...]  # for each pair of the sentence
