"""Which word each node stands for: amrlib's RBW aligner, then a fallback for events."""

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher

import penman
import simplemma
from amrlib.alignments.rbw_aligner import RBWAligner
from penman.models.noop import NoOpModel

from causeline.records import AmrEdge, AmrNode, Event, Span

# A PropBank sense. The nineties are AMR's own frames, such as have-org-role-91, and no events.
_SENSE = re.compile(r"[a-z]-[0-8]\d$")
# "death" is this much like "die".
_LEAST_LIKENESS = 0.5
_NEIGHBOURING_CHARACTERS = 30


def align_words(text: str, graph: str) -> dict[penman.Triple, Span]:
    """The word of each concept or constant that RBW can place, by the triple that states it."""
    words = list(re.finditer(r"\S+", text))
    tokens = [word[0] for word in words]
    # Its own copy: it writes into the graph, and needs the roles as they are written.
    aligner = RBWAligner(penman.decode(graph, NoOpModel()), tokens, list(map(_lemma, tokens)))
    return {
        found.triple: Span(*word.span())
        for word, found in zip(words, aligner.alignments, strict=True)
        if found and found.is_concept()
    }


def place_events(
    text: str, events: Sequence[Event], nodes: Sequence[AmrNode], edges: Sequence[AmrEdge]
) -> tuple[tuple[AmrNode, ...], tuple[int | None, ...]]:
    """Each event's node, and the nodes with the alignments that this has added."""
    aligned = list(nodes)
    placed = [_by_alignment(event, aligned) for event in events]
    for fallback in (_by_spelling, _by_neighbours):
        for index, event in enumerate(events):
            if placed[index] is None:
                free = [node for node in range(len(nodes)) if node not in placed]
                placed[index] = node = fallback(text, event, aligned, edges, free)
                if node is not None and not aligned[node].span:
                    aligned[node] = aligned[node]._replace(span=event.span)
    return tuple(aligned), tuple(placed)


def _by_alignment(event: Event, nodes: Sequence[AmrNode]) -> int | None:
    """Of a mention's several words, a predicate is the head."""
    within = [index for index, node in enumerate(nodes) if node.span in event.words]
    return max(within, key=lambda index: _is_predicate(nodes[index]), default=None)


def _by_spelling(
    text: str, event: Event, nodes: Sequence[AmrNode], _: Sequence[AmrEdge], free: Iterable[int]
) -> int | None:
    """Compounds ("profit-taking"), nouns of verbs ("loss"), and words that occur twice."""
    parts = re.findall(r"\w+", " ".join(text[start:end] for start, end in event.words).lower())
    forms = {*parts, *map(_lemma, parts)}

    def likeness(index: int) -> float:
        node = nodes[index]
        name = node.concept.lower().partition("-")[0]
        alike = (SequenceMatcher(None, form, name).ratio() for form in forms if form[0] == name[:1])
        # Only a predicate with no word of its own may be spelt much otherwise.
        return max(alike, default=0.0) - 0.4 * (bool(node.span) or not _is_predicate(node))

    best = max(free, key=likeness, default=None)
    return best if best is not None and likeness(best) >= _LEAST_LIKENESS else None


def _by_neighbours(
    _: str, event: Event, nodes: Sequence[AmrNode], edges: Sequence[AmrEdge], free: Iterable[int]
) -> int | None:
    """A synonym ("theft" as steal-01) has no word, but the nodes around it have the nearby ones."""
    unaligned = {index for index in free if _is_predicate(nodes[index]) and not nodes[index].span}
    candidates = [
        (gap, source)
        for source, target, _ in edges
        if source in unaligned
        and (word := nodes[target].span)
        and (gap := max(word.start - event.span.end, event.span.start - word.end))
        <= _NEIGHBOURING_CHARACTERS
    ]
    return min(candidates)[-1] if candidates else None


def _is_predicate(node: AmrNode) -> bool:
    return bool(_SENSE.search(node.concept))


def _lemma(word: str) -> str:
    return simplemma.lemmatize(word.lower(), "en")
