"""Settings, from the environment or else from `causeline.toml` in the current folder."""

import os
import re
import tomllib
from datetime import datetime
from pathlib import Path
from typing import Annotated

from cronsim import CronSim, CronSimError
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    HttpUrl,
    NonNegativeFloat,
    PositiveInt,
    ValidationError,
)
from pydantic_settings import (
    BaseSettings,
    NoDecode,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    TomlConfigSettingsSource,
)

from causeline.errors import UsageError

Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]
Port = Annotated[int, Field(ge=0, le=65535)]  # 0 takes any free one


def companies_in(typed: object) -> tuple[str, ...]:
    return _names_in(typed, r"[,;\s]")


def forms_in(typed: object) -> tuple[str, ...]:
    """A form's name may hold a space, as NT 10-K does, but not after a digit and a letter."""
    names = _names_in(typed, r"[,;\n]|(?:(?<=\d-[A-Z])|(?<=\d[A-Z])|(?<=/A)|(?<=[KQ]T))\s")
    return tuple(re.sub(r"^(\d+) ?([KQF]T?(/A)?)$", r"\1-\2", name) for name in names)


def _names_in(typed: object, separator: str) -> tuple[str, ...]:
    """As people type them: in a list or in one text, and in any case."""
    text = ",".join(map(str, typed)) if isinstance(typed, list | tuple) else str(typed)
    names = (name.strip(" \t\r[]\"'") for name in re.split(separator, text.upper()))
    return tuple(dict.fromkeys(filter(None, names)))


def _cron(text: str) -> str:
    try:
        CronSim(text, datetime.now())
    except CronSimError as error:
        raise ValueError(f"{error} in the cron expression") from error
    return text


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

    edgar_contact: str | None = None
    edgar_url: HttpUrl | None = None
    edgar_backoff_seconds: NonNegativeFloat = 2  # before the first retry, and then doubled
    edgar_ban_seconds: NonNegativeFloat = 660  # a ban lasts ten minutes
    forms: Annotated[tuple[str, ...], NoDecode, BeforeValidator(forms_in), Field(min_length=1)] = (
        *("10-K", "10-KT", "10-Q", "10-QT", "20-F", "8-K"),
        *("10-K/A", "10-KT/A", "10-Q/A", "10-QT/A", "20-F/A", "8-K/A"),
    )
    watchlist: Annotated[tuple[str, ...], NoDecode, BeforeValidator(companies_in)] = ()
    drop_folder: Folder | None = None
    # The index is built from about 22:00, and may take hours.
    schedule: Annotated[str, AfterValidator(_cron)] = "0 4 * * *"
    notify: str | None = None

    @property
    def follows_edgar(self) -> bool:
        """A drop folder with no contact is the only source."""
        return bool(self.edgar_contact) or self.drop_folder is None

    def user_agent(self) -> str:
        if "@" not in (contact := " ".join((self.edgar_contact or "").split())):
            raise UsageError(
                "The SEC asks who is calling. Set CAUSELINE_EDGAR_CONTACT, or edgar_contact in "
                "causeline.toml, to your company's name and your e-mail address."
            )
        return contact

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
