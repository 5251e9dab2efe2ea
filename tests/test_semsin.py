import itertools
import math
import random
import shutil
from dataclasses import replace

import pytest
import torch
from transformers import AutoConfig, AutoModel, AutoTokenizer

from causeline.errors import InputError, UsageError
from causeline.models.encoders import revision_of
from causeline.models.semsin import recipes
from causeline.models.semsin.examples import batch_of
from causeline.models.semsin.network import focal_loss
from causeline.models.semsin.stated import hints_of
from causeline.models.semsin.trainer import Trainer
from causeline.records import Edge, Event, EventPair, EventSentence, Span, Structure
from causeline.storage.corpora import CorpusCache
from causeline.storage.home import Home
from causeline.storage.trainings import Training
from tests.event_corpora import NOUNS, parsed, story
from tests.test_amr import GUARD

CHAIN = parsed(
    "Unseasonable rains caused floods , delays and a blackout",
    "(c / cause-01 :ARG0 (r / rain-01) :ARG1 (a / and :op1 (f / flood-01) :op2 (d / delay-01)))",
    *("rains", "floods", "delays", "blackout"),
    causal=[(0, 1), (0, 2), (0, 3)],
)
UNPARSED = parsed("Fire followed the crash", None, "Fire", "crash")
SENTENCES = [GUARD, CHAIN, UNPARSED]
PACKING = ["bert", "roberta", "distilbert", "modernbert", "electra"]


@pytest.fixture(scope="module")
def encoders(tmp_path_factory):
    """Tiny untrained encoders of several architectures, by their model type."""
    tokenizer = AutoTokenizer.from_pretrained(recipes.MINILM)
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    folders = {}
    for kind in (*PACKING, "mpnet"):
        folders[kind] = str(tmp_path_factory.mktemp(kind))
        config = AutoConfig.for_model(kind, **sizes, pad_token_id=1, initializer_range=0.3)
        AutoModel.from_config(config).save_pretrained(folders[kind])
        tokenizer.save_pretrained(folders[kind])
    return folders


def trainer_of(encoder, recipe="semsin-minilm", **settings):
    trainer = Trainer(recipes.named(recipe).changed({"encoder": encoder} | settings), seed=0)
    trainer.model.eval()
    return trainer


def logits(trainer, sentences):
    return trainer.model.logits(batch_of(trainer.examples(sentences)))


@pytest.mark.parametrize("recipe", ["semsin-minilm", "semsin-paper"])
@pytest.mark.parametrize("kind", PACKING)
def test_a_pair_s_score_depends_on_no_other_pair_or_sentence(encoders, kind, recipe):
    trainer = trainer_of(encoders[kind], recipe, neighbours=False)
    alone = [
        replace(each, sentence=replace(each.sentence, pairs=(pair,)), paths=(paths,))
        for each in SENTENCES
        for pair, paths in zip(each.sentence.pairs, each.paths, strict=True)
    ]
    together = logits(trainer, SENTENCES)
    assert len(together.unique(dim=0)) == 8
    torch.testing.assert_close(
        together, torch.cat([logits(trainer, [each]) for each in alone]), atol=1e-4, rtol=1e-4
    )


@pytest.mark.parametrize("kind", PACKING)
def test_packed_markers_leave_the_text_as_the_encoder_reads_it(encoders, kind):
    trainer = trainer_of(encoders[kind])
    longer_than_a_window = parsed("Rain fell , " * 30 + "so roads shut", None, "Rain", "shut")
    text, context = batch_of(trainer.examples([longer_than_a_window])).text, trainer.model.context
    torch.testing.assert_close(context(text)[1], context.encoder(text.pieces)[0])


def test_hints_tell_which_events_a_stated_cause_joins():
    text = "Sales fell because the strike halted output , he said ."
    words = ("fell", "strike", "halted", "said")
    events = tuple(Event((Span(text.index(each), text.index(each) + len(each)),)) for each in words)
    pairs = tuple(EventPair(*ends, False) for ends in [(0, 1), (0, 2), (1, 2), (0, 3)])
    stated = Structure((Span(0, 10), Span(19, 43)), (Span(11, 18),), (Edge(1, 0, "cause", 0.9),))
    assert hints_of(EventSentence("1", "a", None, text, events, pairs), stated) == [
        [0, 1, 0.9, 0, 1, 1, 1, 0.5],
        [0, 1, 0.9, 0, 1, 0, 1, 0.5],
        [1, 0, 0, 0, 0, 0, 0, 0],
        [0] * 8,
    ]


def test_neighbours_are_the_pairs_of_the_same_sentence_alone(encoders):
    trainer = trainer_of(encoders["bert"])
    apart = [logits(trainer, [each]) for each in SENTENCES]
    torch.testing.assert_close(logits(trainer, SENTENCES), torch.cat(apart), atol=1e-4, rtol=1e-4)
    fewer = replace(CHAIN.sentence, pairs=CHAIN.sentence.pairs[:1])
    assert not logits(trainer, [replace(CHAIN, sentence=fewer, paths=CHAIN.paths[:1])]).allclose(
        apart[1][:1], atol=1e-4
    )


def test_the_paper_s_markers_stand_around_their_events(encoders):
    trainer = trainer_of(encoders["bert"], "semsin-paper")
    context, seen = trainer.model.context, []
    context.encoder.register_forward_pre_hook(
        lambda _, __, inputs: seen.append(inputs["inputs_embeds"][0]), with_kwargs=True
    )
    logits(trainer, [parsed("Heavy rain floods towns", None, "rain", "floods")])
    table = torch.cat([context.encoder.get_input_embeddings().weight, context.markers])
    ids = [int((table == vector).all(dim=1).nonzero()) for vector in seen[0]]
    names = dict(enumerate(["<e1>", "</e1>", "<e2>", "</e2>"], start=len(table) - 4))
    tokenizer = AutoTokenizer.from_pretrained(encoders["bert"])
    assert " ".join(names.get(each) or tokenizer.convert_ids_to_tokens(each) for each in ids) == (
        "[CLS] heavy <e1> rain </e1> <e2> floods </e2> towns [SEP]"
    )
    assert not {*context.encoder.parameters()} & {*context.node_encoder.parameters()}


@pytest.mark.parametrize("recipe", ["semsin-minilm", "semsin-paper"])
def test_each_ablation_is_another_model_and_trains_all_of_its_weights(encoders, recipe):
    losses = set()
    for settings in [{}, *recipes.ABLATIONS.values()]:
        trainer = trainer_of(encoders["bert"], recipe, **settings)
        loss = trainer.model(batch_of(trainer.examples(SENTENCES)))
        loss.backward()
        weights = trainer.model.named_parameters()
        assert [name for name, each in weights if each.requires_grad and each.grad is None] == []
        losses.add(loss.item())
    assert len(losses) == 1 + len(recipes.ABLATIONS)


@pytest.mark.parametrize(
    ("ablation", "reads_roles", "reads_paths"),
    [
        ({}, True, True),
        ({"graph_encoder": "compgcn"}, True, True),
        ({"graph_encoder": "gcn", "path_relations": False}, False, True),
        (recipes.ABLATIONS["no-path"], True, False),
        (recipes.ABLATIONS["no-structure"], False, False),
    ],
)
def test_what_of_the_graph_reaches_the_score(encoders, ablation, reads_roles, reads_paths):
    trainer = trainer_of(encoders["bert"], **ablation)
    other_roles = parsed(
        GUARD.sentence.text, GUARD.graph.penman.replace(":location", ":time"), "bitten", "guarded"
    )
    plain = logits(trainer, [GUARD])
    assert plain.equal(logits(trainer, [other_roles])) != reads_roles
    assert plain.equal(logits(trainer, [replace(GUARD, paths=((),))])) != reads_paths


def test_focal_loss_is_equation_11():
    loss = focal_loss(torch.tensor([0.8, 0.8]).logit(), torch.tensor([1, 0]), 0.75, 2)
    assert loss.tolist() == pytest.approx(
        [-0.75 * 0.2**2 * math.log(0.8), -0.25 * 0.8**2 * math.log(0.2)], rel=1e-4
    )


def test_the_paper_s_sampling_repeats_positives_and_drops_three_negatives_in_ten(encoders):
    trainer = trainer_of(encoders["bert"], "semsin-paper-ctb")
    sample = trainer.sampled(trainer.examples([CHAIN]) * 500, random.Random(0))
    positives = sum(int(each.batch.causal) for each in sample)
    assert positives == 5 * 1500
    assert len(sample) - positives == pytest.approx(0.7 * 1500, rel=0.05)


def test_a_sentence_with_many_events_has_every_pair_scored(encoders):
    words = [f"w{number}x" for number in range(18)]
    trainer = trainer_of(encoders["bert"])
    scores = trainer.score(trainer.examples([parsed(" ".join(words), None, *words)]))
    assert sorted(each[1:3] for each in scores) == list(itertools.combinations(range(18), 2))


def test_a_sentence_that_the_encoder_cannot_hold_is_refused(encoders):
    with pytest.raises(InputError, match="word pieces"):
        trainer_of(encoders["bert"]).examples([parsed("so " * 600 + "a b", None, "a", "b")])


def test_it_learns_links_and_their_direction(tmp_path):
    sentences = []
    for first, second in itertools.permutations(NOUNS[:5], 2):
        sentences.append(parsed(*story(first, "caused", second), first, second, causal=[(0, 1)]))
        sentences.append(parsed(*story(first, "followed", second), first, second))
        text = f"The {first} was due to a {second} ."
        sentences.append(parsed(text, None, first, second, causal=[(1, 0)]))
    trainer = trainer_of(recipes.MINILM, epochs=4)
    trainer.train(trainer.examples(sentences[:48]), tmp_path / "checkpoint", lambda epoch: None)
    labels = {each.sentence.id: each.sentence.pairs[0] for each in sentences[48:]}
    found = {
        each.sentence: each.forward_score > 0.5 if each.score > 0.5 else None
        for each in trainer.score(trainer.examples(sentences[48:]))
    }
    assert found == {key: pair.forward for key, pair in labels.items()}


def test_an_encoder_that_would_mix_packed_pairs_takes_only_inline_markers(encoders):
    with pytest.raises(UsageError, match="markers=inline"):
        trainer_of(encoders["mpnet"])
    assert len(logits(trainer_of(encoders["mpnet"], markers="inline"), SENTENCES)) == 8


def test_a_training_s_key_follows_its_encoder_s_files_and_not_its_threshold(encoders, tmp_path):
    def key(**settings):
        recipe = recipes.semsin_debug().changed({"encoder": str(folder)} | settings)
        corpus = CorpusCache(Home(tmp_path), "esc", "checksum", "parser")
        return Training(recipe, corpus, revision_of(recipe.encoder), fold=1, seed=0).key

    folder = shutil.copytree(encoders["bert"], tmp_path / "encoder")
    before = key()
    assert key(threshold=0.3, folds=1, seeds="0, 1") == before != key(epochs=9)
    shutil.copy(f"{encoders['roberta']}/model.safetensors", folder)
    assert key() != before


def test_an_encoder_that_is_not_there_is_named():
    with pytest.raises(UsageError, match="could not be loaded"):
        revision_of("/no/such/folder")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"epoch": 3}, "no setting 'epoch'.*epochs"),
        ({"epochs": 0}, "epochs cannot be 0"),
        ({"graph_encoder": "gat"}, "'rgcn', 'gcn' or 'compgcn'"),
        ({"seeds": []}, "seeds cannot be"),
    ],
)
def test_a_bad_setting_lists_the_choices(settings, message):
    with pytest.raises(UsageError, match=message):
        recipes.semsin_esc().changed(settings)


def test_the_same_seed_gives_the_same_scores_on_several_threads(encoders, tmp_path):
    def scores(name):
        trainer = trainer_of(encoders["bert"], epochs=2)
        examples = trainer.examples(SENTENCES * 20)
        trainer.train(examples, tmp_path / name, lambda epoch: None)
        return list(trainer.score(examples))

    threads = torch.get_num_threads()
    torch.set_num_threads(2)
    try:
        assert scores("one") == scores("other")
    finally:
        torch.set_num_threads(threads)


def test_the_lower_half_of_the_encoder_is_frozen():
    model = trainer_of(recipes.MINILM).model
    layers = model.context.encoder.encoder.layer
    assert [layer.output.dense.weight.requires_grad for layer in layers] == [False] * 3 + [True] * 3
