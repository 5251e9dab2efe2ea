"""Training runs the real code on the real encoder, which the first run takes from the hub."""

import itertools
import json
from dataclasses import replace
from pathlib import Path

import pytest
import torch

from causeline.errors import InputError
from causeline.models.cdnet import recipes
from causeline.models.cdnet.runtime import load_extractor
from causeline.models.cdnet.trainer import Trainer
from causeline.models.folder import ModelFolder
from causeline.models.metrics import score_structures
from causeline.models.schedule import Schedule
from causeline.settings import Settings
from causeline.sources.jsonl import read_labelled
from causeline.storage.labels import Labels


def record(effect, connective, cause):
    text = f"{effect} {connective} {cause}."
    spans = [
        {"start": text.index(part), "end": text.index(part) + len(part)}
        for part in (effect, cause, connective)
    ]
    kind = "offset" if connective == "despite" else "cause"
    edges = [{"cause": 1, "effect": 0, "kind": kind}]
    return {
        "id": text,
        "text": text,
        "segments": spans[:2],
        "connectives": spans[2:],
        "edges": edges,
    }


RECORDS = [
    record(*parts)
    for parts in itertools.product(
        ["Sales rose", "Our costs fell sharply", "Net income was higher"],
        ["due to", "because of", "despite"],
        ["rain", "the new plant", "lower prices in Asia"],
    )
]


def save(path, records):
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join(map(json.dumps, records)))


@pytest.fixture
def corpus(tmp_path):
    save(tmp_path / "filing-causality/train.jsonl", RECORDS)
    save(tmp_path / "filing-causality/dev.jsonl", RECORDS[::5])
    return Labels(Settings(home=tmp_path / "home", corpora=tmp_path))


def dev(corpus):
    return corpus.sets(["validation"])[-1].sentences


def trainer_for(corpus, epochs):
    schedule = Schedule(epochs, batch_size=4)
    return Trainer(replace(recipes.cdnet(), schedule=schedule), corpus.training())


def test_dev_sentences_are_never_trained_on(corpus):
    assert len(corpus.training()) == len(RECORDS) - len(dev(corpus))


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"text": "Short."}, "outside the text"),
        ({"connectives": [{"start": 0, "end": 3}]}, "overlap"),
        ({"edges": [{"cause": 2, "effect": 0, "kind": "cause"}]}, "not there"),
        ({"edges": [{"cause": 0, "effect": 0, "kind": "cause"}]}, "cycle"),
    ],
)
def test_a_bad_label_is_named_with_its_line(tmp_path, change, problem):
    save(tmp_path / "bad.jsonl", [RECORDS[0], RECORDS[1] | change])
    with pytest.raises(InputError, match=f"bad.jsonl.*line 2.*{problem}"):
        read_labelled(tmp_path / "bad.jsonl")


def test_it_learns_and_the_int8_export_agrees_with_torch(corpus, tmp_path):
    trainer = trainer_for(corpus, epochs=10)
    trainer.train(tmp_path / "checkpoint", lambda epoch: None)
    trainer.export(ModelFolder(tmp_path / "model"))
    exported = ModelFolder.open(tmp_path / "model")
    for extractor in (trainer.extractor, load_extractor(exported)):
        found = [extractor(each.sentence.text) for each in dev(corpus)]
        assert score_structures(dev(corpus), found)["f1"] == 1
    assert exported.word_table.read_bytes() == ModelFolder.open(None).word_table.read_bytes()
    assert b"network.py" not in exported.segmenter.read_bytes()


def test_a_stopped_training_resumes_to_the_same_weights(corpus, tmp_path):
    def stop_in_the_second_epoch(epoch):
        if epoch.number == 2:
            raise KeyboardInterrupt

    undisturbed = trainer_for(corpus, epochs=2)
    undisturbed.train(tmp_path / "undisturbed", lambda epoch: None)
    with pytest.raises(KeyboardInterrupt):
        trainer_for(corpus, epochs=2).train(tmp_path / "stopped", stop_in_the_second_epoch)
    resumed, epochs = trainer_for(corpus, epochs=2), []
    resumed.train(tmp_path / "stopped", epochs.append)
    assert [epoch.number for epoch in epochs] == [2]
    torch.testing.assert_close(
        resumed.model.state_dict(), undisturbed.model.state_dict(), rtol=0, atol=0
    )


def test_the_train_flow_logs_a_model_that_extract_can_use(corpus, causeline):
    folder = Path(causeline("train", "cdnet-debug", CAUSELINE_CORPORA=".").stdout.strip())
    (run,) = causeline.runs("train")
    assert run.data.params["model"] == ModelFolder.open(folder).id != ModelFolder.open(None).id
    assert {"precision", "recall", "f1"} <= set(run.data.metrics)
    assert [
        point.step for point in causeline.mlflow().get_metric_history(run.info.run_id, "loss")
    ] == [1, 2]
    assert {each.path for each in causeline.mlflow().list_artifacts(run.info.run_id)} == {
        "manifest.json",
        "model",
    }
    challenger = causeline.mlflow().get_model_version_by_alias("cdnet", "challenger")
    assert (challenger.run_id, challenger.tags["model"]) == (
        run.info.run_id,
        run.data.params["model"],
    )
    found = causeline("extract", "filing-causality/dev.jsonl", CAUSELINE_MODEL=str(folder)).stdout
    assert found != causeline("extract", "filing-causality/dev.jsonl").stdout
    assert len(found.splitlines()) == len(dev(corpus))
