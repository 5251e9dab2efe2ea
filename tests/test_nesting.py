import json

from hypothesis import given
from hypothesis import strategies as st

from causeline.analysis.nesting import Operand, Relation, nested, pairwise
from causeline.records import Edge


@st.composite
def acyclic_edges(draw):
    order = draw(st.permutations(range(7)))
    pairs = [(one, other) for at, one in enumerate(order) for other in order[at + 1 :]]
    kinds, scores = st.sampled_from(["cause", "offset"]), st.floats(0, 1)
    return [
        Edge(*pair, draw(kinds), draw(scores)) for pair in draw(st.sets(st.sampled_from(pairs)))
    ]


@given(acyclic_edges())
def test_pairwise_to_nested_and_back_loses_nothing(edges):
    relations = nested(edges)
    assert pairwise(relations) == sorted(edges)
    effects = {relation.effect for relation in relations}
    for at, relation in enumerate(relations):
        for _, level, number, _ in relation.operands:
            assert number < at if level == "relation" else number not in effects


def test_an_offset_may_be_a_whole_relation():
    edges = [Edge(1, 0, "cause"), Edge(2, 0, "offset"), Edge(3, 2, "cause")]
    assert nested(edges) == [
        Relation(2, (Operand("cause", "segment", 3, 1),)),
        Relation(0, (Operand("cause", "segment", 1, 1), Operand("offset", "relation", 0, 1))),
    ]


def test_extract_adds_the_relations_on_request(causeline):
    texts = ["Margin fell due to higher costs resulting from new tariffs.", "We sell tents."]
    lines = (json.dumps({"id": number, "text": text}) for number, text in enumerate(texts))
    (causeline.folder / "a.jsonl").write_text("\n".join(lines))
    chain, plain = map(json.loads, causeline("extract", "--nested", "a.jsonl").stdout.splitlines())
    inner, outer = chain["relations"]
    assert (inner["effect"], inner["operands"][0]["segment"]) == (1, 2)
    assert (outer["effect"], outer["operands"][0]["relation"]) == (0, 0)
    assert plain["relations"] == []
