import pandas
import pytest

from causeline.analysis.folds import paired_differences, score_fold, summarise
from causeline.dashboards.leaderboard import render_leaderboard
from causeline.dashboards.mistakes import render_mistakes
from causeline.storage.tracking import Result
from tests.event_corpora import parsed

LABELS = [True, True, False, False]
PERFECT, HALF, WRONG = [0.9, 0.9, 0.1, 0.1], [0.9, 0.1, 0.9, 0.1], [0.1, 0.1, 0.9, 0.9]


def scored(*epochs, fold=1):
    """Each epoch is the scores of the dev pairs, and those of the test pairs."""
    rows = [
        {"fold": fold, "epoch": epoch, "part": part, "causal": causal, "score": score}
        | {"forward": causal or None, "forward_score": score, "loss": 1.0, "seconds": 2.0}
        for epoch, parts in enumerate(epochs, start=1)
        for part, scores in zip(("dev", "test"), parts, strict=True)
        for causal, score in zip(LABELS, scores, strict=True)
    ]
    return score_fold(pandas.DataFrame(rows), 0.5)


def test_the_test_set_chooses_only_the_figures_that_say_so():
    metrics = scored((WRONG, PERFECT), (PERFECT, HALF), (HALF, WRONG)).metrics
    assert (metrics["chosen_epoch"], metrics["f1"], metrics["f1_picked_on_test"]) == (2, 0.5, 1)
    assert (metrics["direction_accuracy"], metrics["train_seconds"]) == (0.5, 6)


def test_a_tie_on_dev_goes_to_the_later_epoch():
    assert scored((HALF, PERFECT), (HALF, WRONG)).metrics["f1"] == 0


def test_spread_and_paired_differences():
    full = [scored((HALF, PERFECT), fold=fold) for fold in (1, 2, 3)]
    variant = [scored((HALF, test), fold=n) for n, test in enumerate([PERFECT, HALF, WRONG], 1)]
    assert [summarise(variant)[name] for name in ("f1", "f1_std")] == [0.5, 0.5]
    assert "f1_std" not in summarise(variant[:1])
    differences = paired_differences(variant, full)
    assert differences["f1_difference"] == -0.5
    assert differences["f1_difference_margin"] == pytest.approx(4.303 * 0.5 / 3**0.5, rel=1e-3)
    # More seeds on the same folds are not more folds.
    assert paired_differences(variant * 2, full * 2) == differences


def test_only_whole_benchmarks_stand_beside_the_papers():
    def result(name, comparable):
        parameters = {"split": "cross-topic", "corpus": "esc", "fold": "1", "encoder": "org/small"}
        return Result("id", name, parameters | {"comparable": comparable}, {"f1": 0.4321})

    page = render_leaderboard([result("<b>whole", "True"), result("partial", "False")])
    order = ["&lt;b&gt;whole", "43.2", "56.1", "64.9", "58.3", "not comparable", "partial"]
    assert sorted(order, key=page.index) == order


def test_the_errors_page_shows_paths_and_keeps_text_as_text():
    graph = "(c / cause-01 :ARG0 (r / rain-01) :ARG1 (f / flood-01))"
    sentence = parsed("<script> rain caused floods", graph, "rain", "floods", causal=[(0, 1)])
    row = {"sentence": sentence.sentence.id, "first": 0, "second": 1, "fold": 1, "causal": True}
    page = render_mistakes("t", pandas.DataFrame([row | {"score": 0.1}]), 0.5, [sentence])
    found, missed = page.split("but missed")
    assert "rain-01 :ARG0⁻¹ cause-01 :ARG1 flood-01" in missed and "rain-01" not in found
    assert '<mark class="cause">rain</mark>' in missed and "<script>" not in page
