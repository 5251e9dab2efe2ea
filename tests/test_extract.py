"""The shipped model, through the Python API and the commands that need no store."""

import json
import re
import subprocess
import sys

import networkx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import causeline as package
from causeline.errors import CauselineError
from causeline.models.folder import SHIPPED, ModelFolder
from causeline.models.metrics import score_structures
from causeline.sources.jsonl import read_labelled
from tests.builders import POINTER_ONLY, QUARTERLY, RELEASE


def edges_in_words(text):
    (found,) = package.extract(text)
    words = [text[start:end] for start, end in found.structure.segments]
    return [(words[edge.cause], edge.kind, words[edge.effect]) for edge in found.structure.edges]


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_finds_a_cause_and_an_offset():
    assert edges_in_words("Sales rose due to higher prices, partly offset by weaker demand.") == [
        ("higher prices", "cause", "Sales rose"),
        ("weaker demand", "offset", "Sales rose"),
    ]


def test_finds_a_chain():
    assert edges_in_words(
        "Margins fell due to higher freight costs resulting from the strike."
    ) == [
        ("higher freight costs", "cause", "Margins fell"),
        ("the strike", "cause", "higher freight costs"),
    ]


@pytest.mark.parametrize("text", ["We operate 40 stores in Ohio.", "", " ", "\u200b"])
def test_finds_nothing_where_nothing_is_stated(text):
    assert edges_in_words(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "A payment of $4 million is due to the landlord in June.",
        "The recall did not have a material effect on our results.",
        pytest.param(
            "The decline was not due to lower prices.",
            marks=pytest.mark.xfail(strict=True, reason="a limit in the model card"),
        ),
        "We sold the Ohio plant in order to reduce our debt.",
        "Net income attributable to shareholders was $12 million.",
        "We have operated in Brazil since we bought a distributor in 2009.",
    ],
    ids=["payable", "denied effect", "denied cause", "purpose", "shareholders", "temporal since"],
)
def test_words_that_only_look_causal_give_no_edge(text):
    assert edges_in_words(text) == []


def test_a_cause_at_the_end_of_a_very_long_sentence_is_found():
    preamble = "We operate stores in Ohio, Iowa, Utah and Maine; " * 120
    found = edges_in_words(f"{preamble}net sales decreased 4% due to lower prices.")
    assert ("lower prices", "cause", "net sales decreased 4%") in found


PHRASES = [
    "Sales rose",
    "due to",
    "because",
    "offset by",
    "which led to",
    "higher costs",
    ",",
    "and",
    "😀",
    "İ",
]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(PHRASES) | st.text(max_size=4), max_size=60))
def test_any_text_gives_a_well_formed_structure(phrases):
    text = f"So {' '.join(phrases)}"
    (found,) = package.extract([text])
    segments, edges = found.structure.segments, found.structure.edges
    bounds = [bound for span in sorted(segments + found.structure.connectives) for bound in span]
    assert bounds == sorted(bounds) and all(0 <= bound <= len(text) for bound in bounds)
    graph = networkx.DiGraph([edge[:2] for edge in edges])
    assert networkx.is_directed_acyclic_graph(graph) and set(graph) == set(range(len(segments)))
    assert all(0 <= edge.score <= 1 for edge in edges)


def test_api_takes_paths_and_texts_together():
    found = package.extract([str(RELEASE), "Costs fell."])
    assert [each.sentence.section for each in found] == ["release"] * 4 + ["other"]
    assert found[0].to_dict()["accession"] == "9999999901-25-000014"


@pytest.mark.parametrize("item", ["my filings/typo 10-K.htm", "~/no-such-filings", float("nan")])
def test_api_refuses_what_is_neither_text_nor_file(item):
    with pytest.raises(CauselineError, match=r"no file or folder|must be a text"):
        package.extract([item])


def test_shipped_model_reaches_its_floor_and_its_card(data):
    dev = read_labelled(data / "corpora/filing-causality/dev.jsonl")
    found = package.extract([each.sentence.text for each in dev])
    scores = score_structures(dev, [each.structure for each in found])
    assert scores["f1"] >= 0.66 and scores["f1_overlap"] >= 0.76
    card = (SHIPPED / "MODEL_CARD.md").read_text(encoding="utf-8")
    stated = float(re.search(r"Edge F1, exact spans \| ([\d.]+)", card)[1])
    assert 100 * scores["f1"] == pytest.approx(stated, abs=1)  # processors round differently
    assert ModelFolder.open(None).id in card


def test_shipped_weights_keep_to_their_budget():
    model = ModelFolder.open(None)
    assert model.word_table.stat().st_size <= 12e6
    assert model.segmenter.stat().st_size + model.relations.stat().st_size <= 12e6


def test_extraction_imports_nothing_heavy():
    code = "import causeline, sys; causeline.extract('Sales rose.'); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert "onnxruntime" in loaded.stdout.split()
    assert not {"torch", "prefect", "mlflow", "pandas"} & set(loaded.stdout.split())


def test_jsonl_lines_come_back_unchanged_whatever_their_order_or_workers(causeline, tmp_path):
    records = [
        {"id": 7, "text": "  Sales rose due to price.  Costs\u2028fell. ", "section": "Item 7"},
        {"id": "b", "text": ""},
        {"id": "c", "text": "• 😀 Profit fell because of [SEP] higher wages.", "section": "mdna"},
    ]
    for name, order in (("a.jsonl", records), ("b.JSONL", records[::-1])):
        saved = "\r\n\r\n".join(json.dumps(record, ensure_ascii=False) for record in order)
        (tmp_path / name).write_text(saved, encoding="utf-8-sig")
    found = lines(causeline("extract", "a.jsonl", CAUSELINE_WORKERS="1"))
    assert [(each["id"], each["text"]) for each in found] == [(r["id"], r["text"]) for r in records]
    assert found[1] | {"segments": [], "connectives": [], "edges": []} == found[1]
    assert found[2]["edges"] and found[2]["section"] == "mdna"
    assert lines(causeline("extract", "b.JSONL", CAUSELINE_WORKERS="3")) == found[::-1]
    assert not causeline.home.exists()


def test_a_bad_line_is_named_and_the_others_are_done(causeline, tmp_path):
    (tmp_path / "a.jsonl").write_text(
        '{"id": "1", "text": "A."}\n{"id": "2"}\n{"id": "3", "text": "B."}'
    )
    result = causeline("extract", "a.jsonl", status=1)
    assert [each["id"] for each in lines(result)] == ["1", "3"]
    assert "line 2: text: Field required" in result.stderr


def test_sentences_goes_on_after_a_failed_file(causeline, tmp_path):
    (tmp_path / "empty.htm").touch()
    result = causeline("sentences", "empty.htm", QUARTERLY, RELEASE, status=1)
    assert "failed: empty.htm: The file is empty" in result.stderr
    found = lines(result)
    assert len({each["id"] for each in found}) == len(found) == 12
    assert (found[0]["company"], found[0]["period"]) == ("Harrowmere Outdoor, Inc.", "2025-06-30")


def test_a_skipped_filing_is_no_error(causeline):
    result = causeline("sentences", POINTER_ONLY)
    assert (result.stdout, "skipped" in result.stderr) == ("", True)


@pytest.mark.parametrize(
    ("arguments", "environment", "message"),
    [
        (["run", "typo.htm"], {}, "no file or folder typo.htm"),
        (["export", "drivers"], {}, "filings, sentences, structures"),
        (["train", "bert"], {}, "cdnet, cdnet-debug"),
        (["train", "cdnet"], {}, "CAUSELINE_CORPORA"),
        (["status"], {"CAUSELINE_WORKERS": "0"}, "'workers' is wrong"),
        (["run"], {"CAUSELINE_MODEL": "nowhere"}, "The model lacks"),
    ],
)
def test_a_wrong_call_fails_at_once_with_the_remedy(causeline, arguments, environment, message):
    assert message in causeline(*arguments, status=2, **environment).stderr
    assert not causeline.home.exists()


def test_settings_come_from_the_environment_before_the_file(causeline, tmp_path):
    (tmp_path / "causeline.toml").write_text('home = "from-file"')
    assert str(causeline.home) in causeline("status").stdout
    assert str(tmp_path / "from-file") in causeline("status", CAUSELINE_HOME="").stdout


def test_no_segment_starts_or_ends_with_a_separator():
    segments = [
        found.sentence.text[start:end]
        for found in package.extract(QUARTERLY)
        for start, end in found.structure.segments
    ]
    assert "the launch of our repair service" in segments
    assert segments == [segment.strip(" ,;:") for segment in segments]
