"""Recipes: every choice behind a trained CDNet, as typed functions."""

from dataclasses import asdict, dataclass, replace

from causeline.errors import chosen
from causeline.keys import key_of
from causeline.models.schedule import Schedule
from causeline.versions import TRAINER_VERSION


@dataclass(frozen=True)
class Recipe:
    name: str
    encoder: str
    schedule: Schedule
    encoder_rate: float
    layer_decay: float  # each encoder layer's rate, as a share of that of the layer above
    head_rate: float = 1e-3
    encoder_dropout: float = 0.1
    head_dropout: float = 0.1
    masked_share: float = 0.03  # word pieces hidden at random, so that context has to decide
    lstm_size: int = 128
    alpha: float = 1.0  # the weight of the segmenter's loss beside the pairs'
    max_sentences: int | None = None

    def key(self, labels_digest: str) -> str:
        """Names the model that this recipe makes of these sentences."""
        return f"{self.name}-{key_of(TRAINER_VERSION, asdict(self), labels_digest)}"

    def parameters(self) -> dict[str, object]:
        flat = asdict(self)
        return {"architecture": "cdnet", "recipe": flat.pop("name"), **flat.pop("schedule"), **flat}


def cdnet() -> Recipe:
    """The shipped model."""
    return Recipe(
        name="cdnet",
        encoder="sentence-transformers/all-MiniLM-L6-v2",
        schedule=Schedule(epochs=11),
        encoder_rate=4e-4,
        layer_decay=0.85,
    )


def cdnet_debug() -> Recipe:
    """The same code on a few sentences, to try a set-up."""
    return replace(cdnet(), name="cdnet-debug", schedule=Schedule(epochs=2), max_sentences=64)


RECIPES = {recipe.name: recipe for recipe in (cdnet(), cdnet_debug())}


def named(name: str) -> Recipe:
    return RECIPES[chosen(name, RECIPES, "recipe")]
