"""The champion and the challenger: two aliases in MLflow's model registry."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from causeline.errors import CauselineError, UsageError
from causeline.models.folder import ModelFolder
from causeline.publish import published
from causeline.settings import Settings
from causeline.storage.home import Home
from causeline.storage.tracking import Run, connection, start_run

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities.model_registry import ModelVersion

_NAME, _CHAMPION, _CHALLENGER = "cdnet", "champion", "challenger"
_ARTIFACT = "model"
# A version's tags: its model's id, whether it came with causeline, and the champion before it.
_ID, _SHIPPED, _REPLACED = "model", "shipped", "replaced"


def last_known_champion(settings: Settings) -> ModelFolder:
    """For commands that start no MLflow. A model that the settings name wins."""
    return ModelFolder.open(settings.model or Home(settings.home).champion())


def current_champion(settings: Settings) -> ModelFolder:
    if settings.model:
        return ModelFolder.open(settings.model)
    with Registry.open(Home(settings.home)) as registry:
        return registry.champion()


class Registry:
    def __init__(self, home: Home, client: "MlflowClient") -> None:
        self._home, self._client = home, client

    @classmethod
    @contextmanager
    def open(cls, home: Home) -> Iterator["Registry"]:
        with home.locked("registry"), connection(home) as client:
            registry = cls(home, client)
            registry._enter_shipped()
            yield registry

    def champion(self) -> ModelFolder:
        model = self._folder(self._champion_version())
        self._home.note_champion(model.id)
        return model

    def challenger(self) -> ModelFolder | None:
        version = self._aliased(_CHALLENGER)
        is_other = version and version.version != self._champion_version().version
        return self._folder(version) if version and is_other else None

    def find(self, model_id: str) -> ModelFolder | None:
        version = self._version_of(model_id)
        return self._folder(version) if version else None

    def enter_challenger(self, run: Run, model: ModelFolder) -> None:
        run.log_path(model.path, _ARTIFACT)
        self._alias(_CHALLENGER, self._version_of(model.id) or self._register(run, model))

    def promote(self) -> None:
        self._crown(self._client.get_model_version_by_alias(_NAME, _CHALLENGER))
        self._client.delete_registered_model_alias(_NAME, _CHALLENGER)

    def roll_back(self) -> None:
        """The demoted model is the challenger again, unless there is a newer one."""
        demoted = self._champion_version()
        if _REPLACED not in demoted.tags:
            raise UsageError(
                "The champion replaced no other by `causeline promote`, so there is nothing to "
                "undo. To choose any version, move the alias `champion` in the MLflow UI."
            )
        earlier = self._client.get_model_version(_NAME, demoted.tags[_REPLACED])
        self._folder(earlier)  # it must still be usable
        if self.challenger() is None:
            self._alias(_CHALLENGER, demoted)
        self._alias(_CHAMPION, earlier)
        self._client.delete_model_version_tag(_NAME, demoted.version, _REPLACED)

    def _enter_shipped(self) -> None:
        """The first champion. An upgrade's replaces an older shipped one, never the user's."""
        if not self._client.search_registered_models(f"name = '{_NAME}'"):
            self._client.create_registered_model(_NAME, description="Finds the causes in filings.")
        shipped, champion = ModelFolder.open(None), self._aliased(_CHAMPION)
        version = self._version_of(shipped.id)
        is_upgrade = version is None and champion is not None and _SHIPPED in champion.tags
        if version is None:
            with start_run(self._home, "models", f"shipped {shipped.id}", "registry") as run:
                run.log_path(shipped.path, _ARTIFACT)
                version = self._register(run, shipped, {_SHIPPED: "true"})
        if champion is None or is_upgrade:
            self._crown(version)

    def _register(
        self, run: Run, model: ModelFolder, tags: dict[str, str] | None = None
    ) -> "ModelVersion":
        source = f"{self._client.get_run(run.id).info.artifact_uri}/{_ARTIFACT}"
        tags = {_ID: model.id, **(tags or {})}
        return self._client.create_model_version(_NAME, source, run.id, tags)

    def _crown(self, version: "ModelVersion") -> None:
        if earlier := self._aliased(_CHAMPION):
            self._client.set_model_version_tag(_NAME, version.version, _REPLACED, earlier.version)
        self._alias(_CHAMPION, version)

    def _alias(self, alias: str, version: "ModelVersion") -> None:
        self._client.set_registered_model_alias(_NAME, alias, version.version)

    def _aliased(self, alias: str) -> "ModelVersion | None":
        number = self._client.get_registered_model(_NAME).aliases.get(alias)
        return self._client.get_model_version(_NAME, number) if number else None

    def _champion_version(self) -> "ModelVersion":
        return self._client.get_model_version_by_alias(_NAME, _CHAMPION)

    def _version_of(self, model_id: str) -> "ModelVersion | None":
        query = f"name = '{_NAME}' and tags.{_ID} = '{model_id}'"
        return next(iter(self._client.search_model_versions(query)), None)

    def _folder(self, version: "ModelVersion") -> ModelFolder:
        """Copied out of MLflow once, and checked against its id each time."""
        model_id, shipped = version.tags.get(_ID, ""), ModelFolder.open(None)
        if model_id == shipped.id:
            return shipped
        if not ModelFolder.is_id(model_id) or not version.run_id:
            raise UsageError(
                f"Version {version.version} of {_NAME} in MLflow was not registered by causeline. "
                "Give its alias to one that `causeline train` made."
            )
        folder = self._home.model(model_id)
        if not folder.exists():
            with published(folder) as draft:
                copy = self._client.download_artifacts(version.run_id, _ARTIFACT, str(draft.parent))
                Path(copy).rename(draft)
        if (model := ModelFolder.open(folder)).id != model_id:
            raise CauselineError(f"{folder} was changed. Delete it, to have it copied from MLflow.")
        return model
