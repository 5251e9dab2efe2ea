"""The bracket markup, and a review's way out and back."""

import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from causeline import open_store
from causeline.analysis.sampling import draw_for_review
from causeline.errors import InputError
from causeline.records import CausalSentence, Edge, Sentence, Span, Structure
from causeline.settings import Settings
from causeline.sources.corpora.labelled import wording_of
from causeline.sources.jsonl import read_labelled
from causeline.sources.markup import from_markup, to_markup
from causeline.storage.labels import Labels
from tests.builders import annual_report
from tests.test_training import record, save

WORDS = st.text("a1[]{}|\\#>~=-é ", min_size=1, max_size=6).map(str.strip).filter(bool)


@given(st.lists(WORDS, min_size=4, max_size=4), st.booleans())
def test_any_text_comes_back_from_the_markup(parts, is_causal):
    text, starts = " ".join(parts), [sum(len(each) + 1 for each in parts[:at]) for at in range(4)]
    effect, connective, cause, _ = (
        Span(at, at + len(each)) for at, each in zip(starts, parts, strict=True)
    )
    found = Structure((effect, cause), (connective,), (Edge(1, 0, "offset"),))
    structure = found if is_causal else Structure()
    line = to_markup(text, structure)
    assert from_markup(line) == (text, structure) and not line.startswith("#")


@given(st.text("a 12[]{}|>~-=\\", max_size=30))
def test_any_line_is_read_or_refused(line):
    try:
        text, structure = from_markup(line)
    except InputError as error:
        assert str(error)
    else:
        assert all(text[start:end] for start, end in structure.segments)


def test_segments_may_be_numbered_in_any_order():
    text, structure = from_markup("[7 Sales rose] {on} [2 price] and [3 mix]. ||2>7,  3>7")
    assert [text[slice(*structure.segments[edge.cause])] for edge in structure.edges] == [
        "price",
        "mix",
    ]


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("[1 A] {on} [2 B].", "must end in"),
        ("[1 A] {on} [2 B. || 2>1", "closing ] is missing"),
        ("[1 A {on}] [2 B]. || 2>1", "never nest"),
        ("[1 A] {on} [1 B]. || 1>1", "Two segments"),
        ("[1 A] {on} [2 B]. || 3>1", "no edge between"),
        ("[1 A] {on} [2 B], [3 C]. || 2>1", "Segment 3 is in no edge"),
        ("[1 A] on [2 B]. || 2>1", "need a {connective}"),
        ("[1 A] {on} [2 B]. || 2>1 1>2", "cycle"),
    ],
)
def test_a_bad_line_is_told_why(line, problem):
    with pytest.raises(InputError, match=problem):
        from_markup(line)


def test_real_labels_come_back_from_the_markup(data):
    for each in read_labelled(data / "corpora/filing-causality/dev.jsonl"):
        text, structure = from_markup(to_markup(each.sentence.text, each.structure))
        assert (text, structure.segments) == (each.sentence.text, each.structure.segments)
        assert set(structure.edges) == set(each.structure.edges)


def test_other_numbers_are_the_same_wording():
    assert (
        wording_of("First quarter sales rose 5%, to $1.2 billion.")
        == wording_of("Third quarter sales rose 11% to $900 million")
        != wording_of("First quarter sales fell 5%, to $1.2 billion.")
    )


def test_ordinals_and_number_words_are_numbers():
    assert wording_of("Our 3rd plant ran fifteen weeks") == wording_of(
        "Our 4th plant ran twenty weeks"
    )


def test_a_connective_with_no_edge_counts_as_unsure():
    lines = [f"[1 Sales of {word} rose] {{due to}} [2 rain]. || 2>1" for word in "abcdef"]
    lines += ["Sales were flat. => -", "Sales fell due to snow. => -"]
    found = [
        CausalSentence(Sentence(1, "mdna", text), each) for text, each in map(from_markup, lines)
    ]
    drawn = [each for _, each in draw_for_review(found, (), at_random=0, least_sure=4)]
    assert [each for each in drawn if not each.structure.edges] == found[-1:]


@pytest.fixture
def drawn(in_process, tmp_path):
    causeline = in_process(tmp_path)
    causes = [
        "rain",
        "prices",
        "demand",
        "a strike",
        "tariffs",
        "fuel",
        "rents",
        "mix",
        "wages",
        "tolls",
    ]
    texts = [f"Sales rose {share}% due to {cause}." for cause in causes for share in (5, 9)]
    (tmp_path / "a.htm").write_text(annual_report(*texts))
    causeline("run", "a.htm")
    causeline.file = tmp_path / causeline("review", "--random", 6, "--unsure", 3).stdout.strip()
    return causeline


def test_a_review_becomes_dated_sets_that_training_keeps_out(drawn):
    lines = drawn.file.read_text().splitlines()
    last = next(at for at in reversed(range(len(lines))) if "||" in lines[at])
    text = from_markup(lines[last])[0]
    lines[last] = f"{text} => -"
    drawn.file.write_text("\r\n".join(lines), encoding="utf-16")  # as Notepad may
    for _ in range(2):
        assert (
            "3 validation, 3 test and 3 training sentences. In 1,"
            in drawn("review", drawn.file).stderr
        )
    table = open_store(drawn.home).table("labels").set_index("text")
    assert len(set(map(wording_of, table.index))) == len(table) == 9
    assert not len(table.loc[text, "edges"])

    held_out = next(each for each in table.query("role != 'train'").index if "due to" in each)
    repeat = record("Sales rose 77%", "due to", held_out.partition("due to ")[2][:-1])
    save(
        drawn.folder / "filing-causality/train.jsonl", [repeat, record("Costs fell", "on", "luck")]
    )
    training = Labels(Settings(home=drawn.home, corpora=drawn.folder)).training()
    expected = {"Costs fell on luck.", *table.query("role == 'train'").index}
    assert {each.sentence.text for each in training} == expected

    drawn("reevaluate")
    day = table["drawn"].iloc[0]
    assert {f"review-{day}-test/f1", f"review-{day}-validation/f1"} <= set(
        drawn.runs("nightly")[0].data.metrics
    )
    second = (drawn.folder / drawn("review").stdout.strip()).read_text()
    assert second.count("\n[1 ") == 11 - 9  # ten causes and the risk, less those that are out
    assert "no sentence" in drawn("review", status=2).stderr


def test_a_file_with_slips_is_refused_whole_and_never_overwritten(drawn, monkeypatch):
    monkeypatch.setattr("causeline.storage.reviews._SURELY_SOME_WRONG", 9)
    assert "has no correction" in drawn("review", drawn.file, status=1).stderr
    slips = drawn.file.read_text().replace("Sales rose 9", "Sales rise 9", 1) + "\nNo ending."
    (drawn.folder / "slips.txt").write_text(slips)
    error = drawn("review", "slips.txt", status=1).stderr
    assert "Mend 2 of its lines" in error and "it must be: Sales rose 9" in error
    assert f"line {len(slips.splitlines())}: It must end" in error
    assert open_store(drawn.home).table("labels").empty
    assert "may hold corrections" in drawn("review", "-o", "slips.txt", status=2).stderr
    shutil.rmtree(drawn.home / "reviews")
    assert "CAUSELINE_HOME" in drawn("review", drawn.file, status=1).stderr
