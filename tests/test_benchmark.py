"""The benchmark flow on a tiny corpus, with real Prefect, MLflow, Dask and the real encoder."""

import json
import shutil
import socket
import time

import pandas
import pytest
from distributed import LocalCluster, SchedulerPlugin

from causeline import open_store
from tests.conftest import Causeline
from tests.event_corpora import write_corpora

DEBUG = ["benchmark", "semsin-debug", "--set", "epochs=4"]


@pytest.fixture(scope="module")
def benchmarked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("benchmark")
    # Dask gives a worker one thread, and scores repeat only with the same number.
    corpora = str(write_corpora(folder / "corpora"))
    causeline = Causeline(folder, CAUSELINE_CORPORA=corpora, OMP_NUM_THREADS="1")
    causeline.result = json.loads(causeline(*DEBUG).stdout)
    return causeline


@pytest.fixture
def untrained(benchmarked, causeline):
    """Another home that has no predictions, but is spared the servers' set-up."""
    shutil.copytree(benchmarked.home / "prefect", causeline.home / "prefect")
    causeline.environment = benchmarked.environment | {"CAUSELINE_HOME": str(causeline.home)}
    return causeline


def scores(causeline):
    table = open_store(causeline.home).table("predictions")
    return table.set_index(["training", "epoch", "sentence", "first", "second"])[
        "score"
    ].sort_index()


def test_a_parent_and_its_folds_have_the_same_names_and_their_files(benchmarked):
    parent, *children = benchmarked.runs("benchmark")[:3]
    client, run_id = benchmarked.mlflow(), benchmarked.result["run_id"]
    assert [run.info.run_name for run in children] == ["fold 1", "fold 2"]
    assert {run.data.tags["mlflow.parentRunId"] for run in children} == {run_id}
    assert parent.data.metrics["f1"] == sum(run.data.metrics["f1"] for run in children) / 2
    assert parent.data.params["comparable"] == "False" and "f1_std" in parent.data.metrics
    assert children[0].data.metrics["test_causal_share"] == 0.5
    assert [len(run.inputs.dataset_inputs) for run in (parent, *children)] == [1, 3, 3]
    for run in (parent, *children):
        assert run.data.params.keys() == parent.data.params.keys()
        curve = client.get_metric_history(run.info.run_id, "loss")
        assert sorted(point.step for point in curve) == [1, 2, 3, 4]
        files = {each.path for each in client.list_artifacts(run.info.run_id)}
        assert files >= {"errors.html", "precision_recall.png", "manifest.json"}
    folder = benchmarked.folder / "download"
    folder.mkdir()
    client.download_artifacts(run_id, "", str(folder))
    predictions = pandas.read_parquet(folder / "predictions.parquet")
    assert set(predictions["sentence"].str.partition("_")[0]) == {"1", "7"}
    assert "semsin-debug" in (folder / "leaderboard.html").read_text()


def test_a_second_run_trains_nothing(benchmarked):
    def stored():
        return {file: file.stat().st_mtime_ns for file in benchmarked.home.glob("tables/*/*/*/*")}

    before, again = stored(), json.loads(benchmarked(*DEBUG).stdout)
    assert again | {"run_id": ""} == benchmarked.result | {"run_id": ""}
    assert stored() == before and not list(benchmarked.home.glob("checkpoints/*"))
    assert benchmarked.home.joinpath("leaderboard.html").read_text().count("semsin-debug") == 1


def test_a_replay_trains_again_and_tells_a_changed_corpus(benchmarked):
    fold = benchmarked.runs("benchmark")[1].info.run_id
    assert benchmarked("replay", fold).stdout == "identical\n"
    changed = shutil.copytree(benchmarked.folder / "corpora", benchmarked.folder / "changed")
    max(changed.glob("esc/**/*.tab")).write_text("")
    verdict = benchmarked("replay", fold, status=1, CAUSELINE_CORPORA=str(changed)).stdout
    assert "corpus esc have changed" in verdict and "fold 1: scores differ" in verdict
    assert not (benchmarked.home / "replay").exists()


def test_a_killed_benchmark_resumes_to_the_same_scores(benchmarked, untrained):
    with untrained.start(*DEBUG) as process:
        while not (saved := list(untrained.home.glob("checkpoints/*/state.safetensors"))):
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
    first_epoch = pandas.read_parquet(saved[0].with_name("epoch-1.parquet"))
    untrained(*DEBUG)
    assert scores(untrained).equals(scores(benchmarked))
    predictions = open_store(untrained.home).table("predictions")
    assert set(predictions.query("fold == 1 and epoch == 1")["seconds"]) == {
        *first_epoch["seconds"]
    }
    statuses = [run.info.status for run in untrained.runs("benchmark")]
    assert statuses == ["KILLED"] * 2 + ["FINISHED"] * 3


class Dispatched(SchedulerPlugin):
    """What each task that was sent to a worker had asked for."""

    def __init__(self, scheduler):
        self.scheduler, self.resources = scheduler, []

    def transition(self, key, start, finish, *_, **__):
        if finish == "processing":
            self.resources.append(self.scheduler.tasks[key].resource_restrictions)


def test_a_sweep_on_dask_takes_one_task_to_a_gpu_and_a_failed_fold_fails_it(benchmarked, untrained):
    cluster = LocalCluster(
        n_workers=1,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        resources={"GPU": 1},
        env={"OMP_NUM_THREADS": "1"},
    )
    with cluster:
        cluster.scheduler.add_plugin(dispatched := Dispatched(cluster.scheduler))
        untrained.environment["CAUSELINE_DASK_ADDRESS"] = cluster.scheduler_address
        output = untrained(*DEBUG, "--ablate", "no-structure").stdout
        sweep = scores(untrained)
        diverging = ["--set", "head_rate=1e30", "--set", "folds=[3]"]
        failure = untrained("benchmark", "semsin-debug", *diverging, status=1).stderr
    assert dispatched.resources == [{"GPU": 1}] * 5
    assert sweep.loc[scores(benchmarked).index].equals(scores(benchmarked))
    full, ablated = map(json.loads, output.splitlines())
    assert ablated["f1_difference"] == pytest.approx(ablated["f1"] - full["f1"])
    assert "diverged in epoch 1 of fold 3" in failure
    statuses = [run.info.status for run in untrained.runs("benchmark")]
    assert statuses == ["FINISHED"] * 6 + ["FAILED"] * 2


@pytest.mark.parametrize(
    ("arguments", "choices"),
    [
        (["semsin"], "semsin-esc, semsin-esc-random, semsin-ctb"),
        (["semsin-esc", "--ablate", "paths"], "no-structure, no-path"),
        (["semsin-esc", "--set", "parser=x"], "'authors'"),
    ],
)
def test_a_wrong_call_lists_the_choices_and_starts_nothing(causeline, arguments, choices):
    assert choices in causeline("benchmark", *arguments, status=2).stderr
    assert not causeline.home.exists()


def test_a_dask_address_that_nothing_answers_is_named(benchmarked):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        error = benchmarked(*DEBUG, status=1, CAUSELINE_DASK_ADDRESS=address).stderr
    assert f"No Dask scheduler answers at {address}" in error
