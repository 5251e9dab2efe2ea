"""An event corpus in the tables: its sentences, events and pairs, their graphs, and its splits."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas
import pyarrow.compute

from causeline.models.amr.roles import group_of
from causeline.records import (
    AmrEdge,
    AmrGraph,
    AmrNode,
    AmrPath,
    Event,
    EventPair,
    EventSentence,
    ParsedSentence,
    Span,
)
from causeline.storage.home import Home
from causeline.storage.tables import Table
from causeline.versions import CORPUS_VERSION, GRAPH_VERSION, SPLIT_VERSION

Row = dict[str, Any]
_READER = f"corpus{CORPUS_VERSION}"
_SPLITTER = f"{_READER}-split{SPLIT_VERSION}"


@dataclass(frozen=True)
class CorpusCache:
    """Only keys, so it is cheap to hand to a task."""

    home: Home
    name: str
    checksum: str
    parser: str  # its name, with a hash of whatever it parses by

    @property
    def key(self) -> str:
        return f"{self.name}-{self.checksum[:12]}"

    @property
    def producers(self) -> dict[str, str]:
        graphs = f"{self.parser}-{_READER}-graph{GRAPH_VERSION}"
        return {
            **dict.fromkeys(("corpus_sentences", "corpus_events", "corpus_pairs"), _READER),
            **dict.fromkeys(("amr_graphs", "amr_paths"), graphs),
            "splits": _SPLITTER,
        }

    def has_sentences(self) -> bool:
        return self._has("corpus_sentences", "corpus_events", "corpus_pairs")

    def write_sentences(self, sentences: Sequence[EventSentence]) -> None:
        rows, events, pairs = [], [], []
        for each in sentences:
            key = {"sentence": each.id}
            rows.append(key | {"document": each.document, "topic": each.topic, "text": each.text})
            for number, event in enumerate(each.events):
                events.append(key | {"event": number, "words": event.words})
            pairs += [key | pair._asdict() for pair in each.pairs]
        self._write("corpus_sentences", rows)
        self._write("corpus_events", events)
        self._write("corpus_pairs", pairs)

    def read_sentences(self, ids: Collection[str] | None = None) -> list[EventSentence]:
        events, pairs = (self._by_sentence(name, ids) for name in ("corpus_events", "corpus_pairs"))
        return [
            EventSentence(
                key,
                row["document"],
                row["topic"],
                row["text"],
                tuple(Event(tuple(Span(**word) for word in each["words"])) for each in events[key]),
                tuple(EventPair(*map(each.__getitem__, EventPair._fields)) for each in pairs[key]),
            )
            for key, (row,) in self._by_sentence("corpus_sentences", ids).items()
        ]

    def examples(self) -> pandas.DataFrame:
        """Each pair, with its sentence's columns."""
        return self.frame("corpus_pairs").merge(self.frame("corpus_sentences"))

    def has_graphs(self) -> bool:
        return self._has("amr_graphs", "amr_paths")

    def write_graphs(self, parsed: Iterable[ParsedSentence]) -> None:
        graphs, paths = [], []
        for each in parsed:
            key, graph = {"sentence": each.sentence.id}, each.graph
            graphs.append(
                key
                | {
                    "penman": graph.penman,
                    "nodes": graph.nodes,
                    "edges": [(*edge, group_of(edge.role)) for edge in graph.edges],
                    "event_nodes": graph.event_nodes,
                }
            )
            for pair, found in zip(each.sentence.pairs, each.paths, strict=True):
                paths += [key | pair._asdict() | path._asdict() for path in found]
        self._write("amr_graphs", graphs)
        self._write("amr_paths", paths)

    def read_parsed(self, ids: Collection[str] | None = None) -> list[ParsedSentence]:
        """The sentences that hold a pair."""
        graphs, paths = (self._by_sentence(name, ids) for name in ("amr_graphs", "amr_paths"))
        return [
            ParsedSentence(each, _graph(*graphs[each.id]), _paths(each.pairs, paths[each.id]))
            for each in self.read_sentences(ids)
            if each.pairs
        ]

    def has_split(self, split: str, seed: int) -> bool:
        return self._has("splits", suffix=f"-{split}-{seed}")

    def write_split(self, split: str, seed: int, documents: pandas.DataFrame) -> None:
        rows = documents.assign(split=split, seed=seed).to_dict("records")
        self._write("splits", rows, f"-{split}-{seed}")

    def read_split(self, split: str, seed: int) -> pandas.DataFrame:
        return self.frame("splits", f"-{split}-{seed}")

    def frame(self, name: str, suffix: str = "") -> pandas.DataFrame:
        table = self._table(name).read_key(self.producers[name], self.key + suffix)
        frame: pandas.DataFrame = table.to_pandas()
        return frame

    def _table(self, name: str) -> Table:
        return Table(self.home.tables, name)

    def _has(self, *names: str, suffix: str = "") -> bool:
        return all(
            self._table(name).find(self.producers[name], self.key + suffix) for name in names
        )

    def _write(self, name: str, rows: Iterable[Mapping[Any, Any]], suffix: str = "") -> None:
        table, producer = self._table(name), self.producers[name]
        table.point_at(producer)
        table.write(producer, self.key + suffix, [{"corpus": self.key, **row} for row in rows])

    def _by_sentence(self, name: str, ids: Collection[str] | None) -> dict[str, list[Row]]:
        table = self._table(name).read_key(self.producers[name], self.key)
        if ids is not None:
            table = table.filter(pyarrow.compute.field("sentence").isin(ids))
        rows = defaultdict(list)
        for row in table.to_pylist():
            rows[row["sentence"]].append(row)
        return rows


def _graph(row: Row) -> AmrGraph:
    return AmrGraph(
        row["penman"],
        tuple(
            AmrNode(each["concept"], each["span"] and Span(**each["span"])) for each in row["nodes"]
        ),
        tuple(AmrEdge(each["source"], each["target"], each["role"]) for each in row["edges"]),
        tuple(row["event_nodes"]),
    )


def _paths(pairs: Iterable[EventPair], rows: Iterable[Row]) -> tuple[tuple[AmrPath, ...], ...]:
    paths = defaultdict(list)
    for row in rows:
        paths[row["first"], row["second"]].append(AmrPath(tuple(row["nodes"]), tuple(row["roles"])))
    return tuple(tuple(paths[pair.first, pair.second]) for pair in pairs)
