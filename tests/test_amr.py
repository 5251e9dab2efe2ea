import pytest

from causeline.analysis.corpora import graph_coverage
from causeline.errors import InputError
from causeline.models.amr.graphs import graph_of
from causeline.models.amr.paths import describe, paths_of
from causeline.models.amr.roles import group_of
from causeline.records import ParsedSentence
from causeline.sources.corpora.authors_graphs import AuthorsGraphs
from causeline.sources.corpora.events import read_event_corpus
from causeline.storage.corpora import CorpusCache
from causeline.storage.home import Home
from tests.event_corpora import parsed

GUARD = parsed(
    "Ada was bitten while she guarded 3 lambs in the barn",
    """(b / bite-01 :ARG1 (p / person :name (n / name :op1 "Ada")
                            :ARG0-of (g / guard-01 :ARG1 (l / lamb :quant 3) :location (x / barn)))
                    :location x)""",
    "bitten",
    "guarded",
)


def concepts_of_events(sentence):
    graph = sentence.graph
    return [None if node is None else graph.nodes[node].concept for node in graph.event_nodes]


def test_all_shortest_paths_come_with_their_reverses():
    assert {describe(path, GUARD.graph) for path in GUARD.paths[0]} == {
        "bite-01 :ARG1 person :ARG0⁻¹ guard-01",
        "guard-01 :ARG0 person :ARG1⁻¹ bite-01",
        "bite-01 :location barn :location⁻¹ guard-01",
        "guard-01 :location barn :location⁻¹ bite-01",
    }


def test_two_roles_between_two_nodes_are_two_paths():
    graph = "(w / want-01 :ARG1 (s / sleep-01) :purpose s)"
    assert len(parsed("He wants sleep", graph, "wants", "sleep").paths[0]) == 4


def test_constants_are_nodes_with_their_words():
    words = {node.concept: node.span for node in GUARD.graph.nodes}
    assert (words["Ada"], words["3"], words["person"]) == ((0, 3), (33, 34), None)


@pytest.mark.parametrize(
    ("role", "group"),
    [
        (":ARG0", "ARG0"),
        (":ARG1⁻¹", "ARG1⁻¹"),
        (":ARG5", "ARG4+"),
        (":op12", "operator"),
        (":instrument", "means"),
        (":weekday", "temporal"),
        (":consist-of", "other"),
    ],
)
def test_role_groups(role, group):
    assert group_of(role) == group


@pytest.mark.parametrize(
    ("text", "mention", "graph", "concept"),
    [
        ("A death in town", "death", "(d / die-01 :location (t / town))", "die-01"),
        ("The theft of a car", "theft", "(s / steal-01 :ARG1 (c / car))", "steal-01"),
        ("Some profit-taking", "taking", "(t / take-01 :ARG1 (p / profit))", "take-01"),
        ("A death on Monday", "death", "(d / date-entity :weekday (m / monday))", None),
        ("The chief left", "left", "(h / have-org-role-91 :ARG2 (c / chief))", None),
    ],
)
def test_the_fallback_finds_a_predicate_or_nothing(text, mention, graph, concept):
    assert concepts_of_events(parsed(text, graph, mention)) == [concept]


def test_a_missing_graph_gives_no_path_and_a_broken_one_is_named():
    assert parsed("Rain caused floods", None, "Rain", "floods").paths == ((),)
    repeated_variable = "(c / cause-01 :ARG0 (r / rain-01) :ARG1 (r / flood-01))"
    assert parsed("Rain caused floods", repeated_variable, "Rain", "floods").paths == ((),)
    for broken in ("(c / cause-01 :ARG0 (", "(c / cause-01 :ARG1 )"):
        with pytest.raises(InputError, match="Rain caused floods"):
            parsed("Rain caused floods", broken, "Rain", "floods")


def test_the_caches_give_back_what_they_were_given(tmp_path):
    sentences = [GUARD, parsed("Rain caused floods", None, "Rain", "floods", causal=[(0, 1)])]
    cache = CorpusCache(Home(tmp_path), "esc", "checksum", "one")
    cache.write_sentences([each.sentence for each in sentences])
    cache.write_graphs(sentences)
    assert cache.read_parsed() == sentences
    other_parser = CorpusCache(Home(tmp_path), "esc", "checksum", "other")
    assert other_parser.has_sentences() and not other_parser.has_graphs()
    assert not CorpusCache(Home(tmp_path), "esc", "changed", "one").has_sentences()


@pytest.mark.parametrize("corpus", ["esc", "causal-timebank"])
def test_nearly_all_real_events_reach_a_node(data, corpus):
    parse = AuthorsGraphs(data / "corpora/semsin-amr")
    graphs = [
        (each, graph_of(each, parse(each.text)))
        for each in read_event_corpus(corpus, data / "corpora" / corpus)
        if each.pairs
    ]
    coverage = graph_coverage(
        [ParsedSentence(each, graph, paths_of(graph, each.pairs)) for each, graph in graphs]
    )
    assert coverage["share_sentences_with_graph"] == 1
    assert coverage["share_events_with_node"] >= 0.97
