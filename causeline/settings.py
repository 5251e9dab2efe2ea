"""Settings, from the environment or else from `causeline.toml` in the current folder."""

import os
import tomllib
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field, PositiveInt, ValidationError
from pydantic_settings import (
    BaseSettings,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    TomlConfigSettingsSource,
)

from causeline.errors import UsageError

Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]
Port = Annotated[int, Field(ge=0, le=65535)]  # 0 takes any free one


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="CAUSELINE_", env_ignore_empty=True, toml_file="causeline.toml", frozen=True
    )

    home: Folder = Path("~/.causeline")
    corpora: Folder | None = None
    model: Folder | None = None
    workers: PositiveInt = Field(default_factory=_usable_cores)
    dask_address: str | None = None
    prefect_port: Port = 4200
    mlflow_port: Port = 5000

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return init_settings, env_settings, TomlConfigSettingsSource(settings_cls)


def load_settings() -> Settings:
    try:
        return Settings()
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise UsageError(f"causeline.toml is not valid TOML in plain UTF-8: {error}.") from error
    except ValidationError as error:
        problem = error.errors()[0]
        raise UsageError(
            f"The setting {problem['loc'][0]!r} is wrong: {problem['msg']}. Correct it in the "
            f"environment or causeline.toml. The settings are: {', '.join(Settings.model_fields)}."
        ) from error
