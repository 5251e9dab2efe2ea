"""What an event corpus holds, and how much of it the graphs reach."""

from collections.abc import Sequence

from causeline.records import EventSentence, ParsedSentence


def count_corpus(sentences: Sequence[EventSentence]) -> dict[str, int]:
    pairs = [pair for sentence in sentences for pair in sentence.pairs]
    return {
        "documents": len({sentence.document for sentence in sentences}),
        "events": sum(len(sentence.events) for sentence in sentences),
        "pairs": len(pairs),
        "causal_pairs": sum(pair.causal for pair in pairs),
        "sentences_with_pairs": sum(bool(sentence.pairs) for sentence in sentences),
    }


def graph_coverage(parsed: Sequence[ParsedSentence]) -> dict[str, float]:
    """Shares of the sentences that hold a pair, and of their events and pairs."""
    covered = {
        "sentences_with_graph": [bool(each.graph.nodes) for each in parsed],
        "events_with_node": [
            node is not None for each in parsed for node in each.graph.event_nodes
        ],
        "pairs_with_path": [bool(paths) for each in parsed for paths in each.paths],
    }
    return {f"share_{name}": sum(each) / max(1, len(each)) for name, each in covered.items()}
