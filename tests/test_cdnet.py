"""The steps around the network, and the network's loss."""

import itertools

import networkx
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer

from causeline.models.cdnet import tags
from causeline.models.cdnet.examples import example_of
from causeline.models.cdnet.network import NO_LABEL, tag_loss
from causeline.models.cdnet.pairs import edge_of, without_cycles
from causeline.models.folder import ModelFolder
from causeline.models.metrics import score_structures
from causeline.models.words import CONTEXT_PIECES, WINDOW_PIECES, WordSplitter
from causeline.records import CausalSentence, Edge, Sentence, Span, Structure

TEXT = "Sales rose due to higher prices, partly offset by weaker demand."
LABEL = Structure(
    (Span(0, 10), Span(18, 31), Span(50, 63)),
    (Span(11, 17), Span(33, 49)),
    (Edge(1, 0, "cause"), Edge(2, 0, "offset")),
)


@pytest.fixture(scope="module")
def split():
    return WordSplitter(Tokenizer.from_file(str(ModelFolder.open(None).tokenizer)))


def segmentations(length, start=0):
    """Every way to put units on the words, by brute force."""
    if start == length:
        yield []
        return
    yield from segmentations(length, start + 1)
    for end, kind in itertools.product(range(start + 1, length + 1), (0, 1)):
        for rest in segmentations(length, end):
            yield [tags.Unit(Span(start, end), kind), *rest]


@pytest.mark.parametrize("seed", range(8))
def test_decoder_and_loss_agree_with_brute_force(seed):
    scores = np.random.default_rng(seed).normal(scale=2, size=(4, tags.TAG_COUNT)).astype("float32")
    options = list(segmentations(4))
    weights = np.exp([scores[range(4), tags.tags_of(option, 4)].sum() for option in options])
    chances = weights / weights.sum()
    best = options[chances.argmax()]

    found = tags.best_units(scores)
    assert [unit[:2] for unit in found] == [unit[:2] for unit in best]
    for unit, plain in zip(found, best, strict=True):
        expected = sum(
            chance for chance, option in zip(chances, options, strict=True) if plain in option
        )
        assert unit.probability == pytest.approx(expected, abs=1e-4)

    padded = torch.cat([torch.tensor(scores), torch.ones(2, tags.TAG_COUNT)])[None]
    labels = torch.tensor([[*tags.tags_of(best, 4), NO_LABEL, NO_LABEL]])
    assert tag_loss(padded, labels).item() == pytest.approx(-np.log(chances.max()), abs=1e-4)


@given(
    st.lists(
        st.builds(Edge, st.integers(0, 5), st.integers(0, 5), st.just("cause"), st.floats(0, 1))
    )
)
def test_only_edges_that_close_a_cycle_are_dropped(edges):
    kept = [edge[:2] for edge in without_cycles(edges)]
    assert networkx.is_directed_acyclic_graph(networkx.DiGraph(kept))
    for dropped in {edge[:2] for edge in edges} - set(kept):
        assert not networkx.is_directed_acyclic_graph(networkx.DiGraph([*kept, dropped]))


def test_the_weakest_edge_of_a_cycle_goes():
    edges = [Edge(0, 1, "cause", 0.9), Edge(1, 2, "cause", 0.6), Edge(2, 0, "offset", 0.8)]
    assert without_cycles(edges) == [edges[0], edges[2]]


@given(
    st.lists(st.sampled_from(["sales", "4.5%", "xqzjvkwxqzjvkw" * 7, "[SEP]", "é"]), min_size=1),
    st.integers(1, 30),
)
def test_windows_own_every_word_once_and_give_it_context(split, vocabulary, repeats):
    words = split(" ".join(vocabulary * repeats))
    windows = list(words.windows())
    owned = [window.pieces[start] for window in windows for start in window.word_starts]
    assert owned == [words.pieces[first] for first in words.first_pieces]
    assert all(len(window.pieces) <= WINDOW_PIECES + 2 for window in windows)
    assert all(window.word_starts[0] > CONTEXT_PIECES for window in windows[1:])


def test_a_label_becomes_units_and_pair_classes(split):
    words = split(TEXT)
    example = example_of(words, LABEL)
    spans = [words.to_characters(unit.words) for unit in example.units]
    assert spans == sorted(LABEL.segments + LABEL.connectives)
    edges = [
        edge_of(pair, kind, 1.0)
        for pair, kind in zip(example.pairs, example.pair_classes, strict=True)
        if kind
    ]
    assert edges == [Edge(2, 0, "cause"), Edge(4, 0, "offset")]


def test_a_label_that_cuts_a_word_in_two_is_left_out(split):
    assert example_of(split(TEXT), Structure((Span(0, 2), Span(2, 10)))) is None


def test_scores_count_exact_and_overlapping_edges():
    nearly = Structure(
        (Span(0, 10), Span(18, 32), Span(50, 60)), LABEL.connectives[:1], LABEL.edges
    )
    label = CausalSentence(Sentence("1", "mdna", TEXT), LABEL)
    scores = score_structures([label, label], [nearly, Structure()])
    assert (scores["precision"], scores["recall"], scores["complete_accuracy"]) == (1 / 2, 1 / 4, 0)
    assert (scores["f1"], scores["f1_overlap"], scores["f1_connective_word"]) == (
        1 / 3,
        2 / 3,
        1 / 3,
    )
