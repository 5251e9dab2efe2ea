"""Our addition: what CDNet finds stated between two events, as a hint to the classifier."""

from causeline.records import EventPair, EventSentence, Structure

HINT_COUNT = 8


def hints_of(sentence: EventSentence, structure: Structure) -> list[list[float]]:
    """For each pair. An edge joins whole segments, and a link only their main events."""
    members = [
        [number for number, event in enumerate(sentence.events) if start <= event.span.start < end]
        for start, end in structure.segments
    ]
    segment_of = {event: segment for segment, events in enumerate(members) for event in events}
    scores = {edge[:2]: edge.score for edge in structure.edges if edge.kind == "cause"}

    def hints(pair: EventPair) -> list[float]:
        first, second = (segment_of.get(event, -1) for event in pair[:2])
        score = scores.get((first, second), scores.get((second, first)))
        if score is None:
            return [first == second != -1, *[0] * (HINT_COUNT - 1)]
        opens = members[first][0] == pair.first, members[second][0] == pair.second
        closes = members[first][-1] == pair.first
        share = 1 / (len(members[first]) * len(members[second]))
        return [0, 1, score, (first, second) in scores, *opens, closes, share]

    return list(map(hints, sentence.pairs))
