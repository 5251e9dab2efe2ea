"""Moving the champion alias, and moving it back."""

from prefect import flow

from causeline.analysis.comparison import paired_bootstrap
from causeline.api import CausalReader
from causeline.errors import CauselineError, UsageError
from causeline.models.folder import ModelFolder
from causeline.models.metrics import score_structures
from causeline.progress import say
from causeline.records import digest_of
from causeline.settings import Settings, load_settings
from causeline.storage.labels import Labels
from causeline.storage.provenance import provenance
from causeline.storage.registry import Registry
from causeline.storage.store import Store
from causeline.storage.tracking import start_run


@flow
def promote() -> ModelFolder:
    """Make the challenger the champion, if it is better on the validation sets."""
    settings = load_settings()
    store, labels = Store(settings.home), Labels(settings)
    with store.home.locked(), Registry.open(store.home) as registry:
        champion, challenger = registry.champion(), registry.challenger()
        if challenger is None:
            raise UsageError("There is no challenger. Make one with `causeline train`.")
        with start_run(store.home, "models", f"promote {challenger.id}") as run:
            old, new = (CausalReader(each, settings.workers) for each in (champion, challenger))
            validation = labels.validation()
            gain = paired_bootstrap(
                validation, old.structures(validation), new.structures(validation)
            )
            say(
                f"F1 on {len(validation):,} validation sentences: champion {gain.champion_f1:.3f}, "
                f"challenger {gain.challenger_f1:.3f}. The gain is at least {gain.at_least:+.3f}."
            )
            for test in labels.sets(["test"]):
                before, after = (
                    score_structures(test.sentences, each.structures(test.sentences))["f1"]
                    for each in (old, new)
                )
                say(f"{test.name}, which decides nothing: {before:.3f}, then {after:.3f}.")
                run.log_metrics(
                    {f"{test.name}/champion_f1": before, f"{test.name}/challenger_f1": after}
                )
            run.log_parameters({"model": champion.id, "challenger": challenger.id})
            run.log_metrics(gain._asdict() | {"promoted": gain.at_least > 0})
            run.log_manifest({"validation": digest_of(validation)} | provenance())
        if gain.at_least <= 0:
            raise CauselineError(
                "The challenger is not surely better, so the champion stays. Train a better one, "
                "or add validation sentences with `causeline review`."
            )
        registry.promote()
        return _take_office(settings, registry)


@flow
def rollback() -> ModelFolder:
    """Undo the latest promotion."""
    settings = load_settings()
    home = Store(settings.home).home
    with home.locked(), Registry.open(home) as registry:
        registry.roll_back()
        return _take_office(settings, registry)


def _take_office(settings: Settings, registry: Registry) -> ModelFolder:
    champion = registry.champion()
    if settings.model:
        say("CAUSELINE_MODEL is set, and wins over the champion until you unset it.")
    else:
        Store(settings.home).use_model(champion.id)
    return champion
