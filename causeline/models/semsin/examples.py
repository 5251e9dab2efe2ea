"""Parsed sentences as the network's tensors.

A batch's graphs form one graph, and its words, nodes, pairs and paths are each one flat list.
"""

import zlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from causeline.errors import InputError
from causeline.models.amr.roles import GROUPS, group_of
from causeline.models.semsin.stated import hints_of
from causeline.models.words import Words, WordSplitter
from causeline.records import AmrNode, ParsedSentence, Span, Structure

# Nodes with no word share this many learned vectors, by a hash of their concept.
CONCEPT_BUCKETS = 2048
PAD_ROLE = len(GROUPS)
NO_DIRECTION = -1


class Text(NamedTuple):
    pieces: Tensor  # [rows, pieces]
    mask: Tensor
    pair_rows: Tensor  # [pairs]
    pair_spans: Tensor  # [pairs, 2 events, first and end piece]


class Graph(NamedTuple):
    node_rows: Tensor
    node_spans: Tensor  # [nodes, first and end piece], empty for a node with no word
    concepts: Tensor
    edges: Tensor  # [source and target, edges]
    edge_roles: Tensor
    pair_nodes: Tensor  # [pairs, 2 events]
    path_pairs: Tensor  # [paths]
    path_nodes: Tensor  # [paths, steps]
    path_roles: Tensor
    path_lengths: Tensor


class Batch(NamedTuple):
    text: Text
    graph: Graph
    pair_events: Tensor  # [pairs, 2 events]
    hints: Tensor  # [pairs, hints]
    causal: Tensor
    forward: Tensor


class Example(NamedTuple):
    """One row: a sentence with some of its pairs, counted from zero as if it were a whole batch."""

    keys: list[tuple[str, int, int]]  # sentence, first event, second event
    batch: Batch

    @property
    def length(self) -> int:
        return self.batch.text.pieces.shape[1]


def examples_of(
    parsed: ParsedSentence,
    stated: Structure,
    split: WordSplitter,
    pairs_in_a_row: int,
    most_pieces: int,
) -> Iterator[Example]:
    sentence = parsed.sentence
    words = split(sentence.text)
    if len(words.pieces) > most_pieces:
        raise InputError(
            f"The sentence {sentence.id} has {len(words.pieces)} word pieces, and this encoder "
            f"takes {most_pieces}. Choose an encoder for longer text."
        )
    nodes, event_nodes = list(parsed.graph.nodes), []
    for event, node in zip(sentence.events, parsed.graph.event_nodes, strict=True):
        event_nodes.append(len(nodes) if node is None else node)
        if node is None:  # it stands alone, as its own words
            nodes.append(AmrNode("", event.span))
    event_spans = [_pieces_of(event.span, words) for event in sentence.events]
    node_spans = _longs([_pieces_of(node.span, words) for node in nodes])
    concepts = _longs([zlib.crc32(node.concept.encode()) % CONCEPT_BUCKETS for node in nodes])
    edges = _longs([edge[:2] for edge in parsed.graph.edges]).view(-1, 2).T
    edge_roles = _longs([_role(edge.role) for edge in parsed.graph.edges])
    hints = torch.tensor(hints_of(sentence, stated), dtype=torch.float)
    for start in range(0, len(sentence.pairs), pairs_in_a_row):
        pairs = sentence.pairs[start : start + pairs_in_a_row]
        by_pair = enumerate(parsed.paths[start : start + pairs_in_a_row])
        paths = [(pair, path) for pair, found in by_pair for path in found]
        text = Text(
            pieces=_longs([words.pieces]),
            mask=torch.ones(1, len(words.pieces), dtype=torch.bool),
            pair_rows=_longs([0] * len(pairs)),
            pair_spans=_longs([(event_spans[each[0]], event_spans[each[1]]) for each in pairs]),
        )
        graph = Graph(
            node_rows=_longs([0] * len(nodes)),
            node_spans=node_spans,
            concepts=concepts,
            edges=edges,
            edge_roles=edge_roles,
            pair_nodes=_longs([(event_nodes[each[0]], event_nodes[each[1]]) for each in pairs]),
            path_pairs=_longs([pair for pair, _ in paths]),
            path_nodes=_padded([_longs(path.nodes) for _, path in paths]),
            path_roles=_padded([_longs([*map(_role, path.roles), PAD_ROLE]) for _, path in paths]),
            path_lengths=_longs([len(path.nodes) for _, path in paths]),
        )
        causal = _longs([each.causal for each in pairs])
        forward = _longs([NO_DIRECTION if each.forward is None else each.forward for each in pairs])
        keys = [(sentence.id, each.first, each.second) for each in pairs]
        events, own_hints = _longs([each[:2] for each in pairs]), hints[start:][: len(pairs)]
        yield Example(keys, Batch(text, graph, events, own_hints, causal, forward))


def batch_of(examples: Sequence[Example]) -> Batch:
    texts, graphs, pair_events = [], [], []
    nodes = pairs = events = 0
    for row, (_, (text, graph, own_events, *_)) in enumerate(examples):
        pair_events.append(own_events + events)
        events += int(own_events.max()) + 1
        texts.append(text._replace(pair_rows=text.pair_rows + row))
        graphs.append(
            graph._replace(
                node_rows=graph.node_rows + row,
                edges=(graph.edges + nodes).T,
                pair_nodes=graph.pair_nodes + nodes,
                path_pairs=graph.path_pairs + pairs,
                path_nodes=graph.path_nodes + nodes,
            )
        )
        nodes, pairs = nodes + len(graph.concepts), pairs + len(graph.pair_nodes)
    graph = Graph(*map(_stacked, zip(*graphs, strict=True)))
    return Batch(
        Text(*map(_stacked, zip(*texts, strict=True))),
        graph._replace(edges=graph.edges.T),
        torch.cat(pair_events),
        torch.cat([example.batch.hints for example in examples]),
        torch.cat([example.batch.causal for example in examples]),
        torch.cat([example.batch.forward for example in examples]),
    )


def _pieces_of(characters: Span | None, words: Words) -> Span:
    if characters is None:
        return Span(0, 0)
    firsts = [*words.first_pieces, len(words.pieces) - 1]
    start, end = words.to_words(characters)
    return Span(firsts[start], firsts[end])


def _role(role: str) -> int:
    return GROUPS.index(group_of(role))


def _longs(values: Sequence[object]) -> Tensor:
    return torch.tensor(values, dtype=torch.long)


def _padded(rows: list[Tensor]) -> Tensor:
    return pad_sequence(rows, batch_first=True) if rows else _longs([]).view(0, 1)


def _stacked(parts: Sequence[Tensor]) -> Tensor:
    """One below the other, each made as wide as the widest."""
    if parts[0].ndim != 2:
        return torch.cat(list(parts))
    width = max(part.shape[1] for part in parts)
    return torch.cat([torch.nn.functional.pad(part, (0, width - part.shape[1])) for part in parts])
