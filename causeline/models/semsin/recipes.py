"""Recipes: every choice behind a SemSIn benchmark, and the paper's ablations as changes to them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveFloat,
    PositiveInt,
    ValidationError,
)

from causeline.errors import UsageError, chosen
from causeline.models.schedule import Schedule
from causeline.records import CorpusName, ParserName, SplitName


def _listed(numbers: object) -> object:
    """People type 3 or 1,2 as well as [1, 2]."""
    return str(numbers).replace(",", " ").split() if isinstance(numbers, int | str) else numbers


def _anchored(encoder: str) -> str:
    """A worker has another current folder."""
    return str(Path(encoder).resolve()) if encoder and Path(encoder).is_dir() else encoder


Share = Annotated[float, Field(ge=0, lt=1)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
Numbers = Annotated[frozenset[Seed], Field(min_length=1), BeforeValidator(_listed)]

MINILM = "sentence-transformers/all-MiniLM-L6-v2"


class Recipe(BaseModel):
    """The defaults are the paper's, for EventStoryLine."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    corpus: CorpusName = "esc"
    split: SplitName = "cross-topic"
    split_seed: Seed = 0
    parser: ParserName = "authors"
    max_sentences: PositiveInt | None = None  # in each of train, dev and test
    folds: Numbers | None = None  # None: all
    seeds: Numbers = frozenset({0})

    encoder: Annotated[str, AfterValidator(_anchored)] = "google-bert/bert-base-uncased"
    # "inline" reads a sentence anew for each pair, and "packed" once for all of them.
    markers: Literal["inline", "packed"] = "inline"
    event_centric: bool = True
    paths: bool = True
    path_relations: bool = True
    path_pooling: Literal["attention", "mean"] = "attention"
    graph_encoder: Literal["rgcn", "gcn", "compgcn"] = "rgcn"
    graph_layers: PositiveInt = 3
    graph_size: Annotated[int, Field(gt=0, multiple_of=2)] | None = None  # None: the encoder's
    neighbours: bool = False
    direction: bool = False
    stated_causes: bool = False

    epochs: PositiveInt = 50
    batch_size: PositiveInt = 20
    encoder_rate: PositiveFloat = 1e-5
    head_rate: PositiveFloat = 1e-5
    layer_decay: Annotated[float, Field(gt=0, le=1)] = 1.0
    warmup: Annotated[float, Field(gt=0, lt=1)] | None = None
    frozen_layers: Share = 0.0  # from the bottom of the encoder
    dropout: Share = 0.5
    masked_events: Share = 0.0  # hidden at random, so that the context has to decide
    focal_gamma: Annotated[float, Field(ge=0)] = 2.0
    focal_beta: Share = 0.5
    positive_repeats: PositiveInt = 1
    negatives_dropped: Share = 0.0
    threshold: Share = 0.5

    def changed(self, settings: Mapping[str, Any]) -> "Recipe":
        for name in settings:
            chosen(name, Recipe.model_fields, "setting")
        try:
            return Recipe(**self.model_dump() | dict(settings))
        except ValidationError as error:
            problem = error.errors()[0]
            raise UsageError(
                f"The setting {problem['loc'][0]} cannot be {problem['input']!r}. {problem['msg']}."
            ) from error

    def settings(self) -> dict[str, Any]:
        """Those that hold for each fold and seed."""
        return self.model_dump(exclude={"folds", "seeds"})

    def schedule(self, seed: int) -> Schedule:
        return Schedule(self.epochs, self.batch_size, self.warmup, seed=seed)

    @property
    def uses_graph(self) -> bool:
        return self.event_centric or self.paths


def semsin_paper() -> Recipe:
    return Recipe()


def semsin_paper_ctb() -> Recipe:
    """The authors' negative rate of 0.3 is the share that their code drops."""
    return Recipe(
        corpus="causal-timebank",
        split="ten-fold",
        focal_beta=0.75,
        positive_repeats=5,
        negatives_dropped=0.3,
    )


def semsin_esc() -> Recipe:
    return Recipe(
        encoder="FacebookAI/roberta-base",
        markers="packed",
        graph_size=128,
        neighbours=True,
        direction=True,
        epochs=5,
        batch_size=8,
        encoder_rate=8e-5,
        head_rate=5e-4,
        layer_decay=0.9,
        warmup=0.1,
        frozen_layers=0.5,
        dropout=0.1,
        masked_events=0.5,
        focal_beta=0.7,
        threshold=0.45,
    )


def semsin_esc_random() -> Recipe:
    """Its test topics are trained on too, so the events' own words say more."""
    return semsin_esc().changed({"split": "random", "masked_events": 0.2, "epochs": 6})


def semsin_ctb() -> Recipe:
    """Seven sentences in eight hold no link, so each epoch sees a sample of those.

    With under 300 links, it does better with CDNet's hints and without the events' own nodes.
    """
    return semsin_esc().changed(
        {
            "corpus": "causal-timebank",
            "split": "ten-fold",
            "stated_causes": True,
            "event_centric": False,
            "positive_repeats": 2,
            "negatives_dropped": 0.7,
            "focal_beta": 0.6,
            "masked_events": 0.3,
            "epochs": 6,
            "threshold": 0.35,
        }
    )


def semsin_minilm() -> Recipe:
    """A small encoder, for ablations and for machines with no GPU."""
    return semsin_esc().changed(
        {"encoder": MINILM, "encoder_rate": 2e-4, "epochs": 4, "threshold": 0.5}
    )


def semsin_debug() -> Recipe:
    """The same code on a few sentences, to try a set-up."""
    return semsin_minilm().changed({"max_sentences": 24, "folds": [1, 2], "epochs": 2})


RECIPES = {
    recipe.__name__.replace("_", "-"): recipe
    for recipe in (
        semsin_esc,
        semsin_esc_random,
        semsin_ctb,
        semsin_minilm,
        semsin_paper,
        semsin_paper_ctb,
        semsin_debug,
    )
}

ABLATIONS: dict[str, dict[str, Any]] = {
    "no-structure": {"event_centric": False, "paths": False},
    "no-path": {"paths": False},
    "no-event-centric": {"event_centric": False},
    "no-path-relations": {"path_relations": False},
    "mean-of-paths": {"path_pooling": "mean"},
    "gcn": {"graph_encoder": "gcn"},
    "compgcn": {"graph_encoder": "compgcn"},
    **{f"layers-{count}": {"graph_layers": count} for count in (1, 2, 4)},
}


def named(name: str) -> Recipe:
    return RECIPES[chosen(name, RECIPES, "recipe")]()


def ablated(recipe: Recipe, ablations: Sequence[str]) -> dict[str, Recipe]:
    names = [chosen(name, ["all", *ABLATIONS], "ablation") for name in ablations]
    return {
        name: recipe.changed(ABLATIONS[name]) for name in (ABLATIONS if "all" in names else names)
    }
