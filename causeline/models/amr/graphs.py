"""PENMAN text to the semantic graph of SemSIn's section 3.1."""

import logging

import penman
from penman.models import amr

from causeline.errors import InputError
from causeline.models.amr.alignment import align_words, place_events
from causeline.models.amr.roles import inverse
from causeline.records import AmrEdge, AmrGraph, AmrNode, EventSentence

# It warns of each repeated triple, and parsers repeat many.
logging.getLogger("penman").setLevel(logging.ERROR)


def graph_of(sentence: EventSentence, text: str | None) -> AmrGraph:
    """Constants are nodes too. A sentence with no parse gets an empty graph."""
    if not text:
        return AmrGraph("", (), (), (None,) * len(sentence.events))
    try:
        parsed = penman.decode(text, amr.model)
    except penman.DecodeError as error:
        raise InputError(
            f"The graph of {sentence.id} is not PENMAN: {error.message}. Replace its file."
        ) from error
    if any(None in triple for triple in parsed.triples):
        raise InputError(f"The graph of {sentence.id} lacks a value. Replace its file.")
    words = align_words(sentence.text, text)
    nodes = [AmrNode(str(each.target), words.get(each)) for each in parsed.instances()]
    node_of = {each.source: index for index, each in enumerate(parsed.instances())}
    edges = [AmrEdge(node_of[one], node_of[other], role) for one, role, other in parsed.edges()]
    for each in dict.fromkeys(parsed.attributes()):
        edges.append(AmrEdge(node_of[each.source], len(nodes), each.role))
        nodes.append(AmrNode(str(each.target).strip('"'), words.get(each)))
    edges += [AmrEdge(target, source, inverse(role)) for source, target, role in edges]
    distinct = tuple(dict.fromkeys(edges))
    aligned, event_nodes = place_events(sentence.text, sentence.events, nodes, distinct)
    return AmrGraph(text, aligned, distinct, event_nodes)
