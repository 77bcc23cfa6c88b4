"""Settings: `splitvote.toml`, overridden by `SPLITVOTE_*` variables, overridden by flags."""

import os
import tomllib
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any, Literal
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError
from pydantic import Field, IPvAnyNetwork, ValidationError, field_validator
from pydantic_settings import (
    BaseSettings,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
)

from splitvote.errors import InputError
from splitvote.settings.allow import Allowed
from splitvote.settings.input import InputSettings
from splitvote.settings.routes import NotifySettings
from splitvote.settings.scale import PAPERS_SCALE, Scale
from splitvote.settings.section import Section

PREFIX = "SPLITVOTE_"
HOME_VARIABLE = f"{PREFIX}HOME"


class IngestSettings(Section):
    """What is let into the lake."""

    max_bad_percent: float = Field(1, ge=0, lt=100)
    append: bool = False


class TrainingSettings(Section):
    """What is trained, and on which days."""

    history_days: int = Field(7, ge=1)
    arbiter_days: int = Field(28, ge=1)
    exclude_days: tuple[date, ...] = ()
    grid: Literal["full", "detector"] = "full"
    network_starts: int | None = Field(None, ge=1)
    false_alarm_budget: float | None = Field(None, gt=0, lt=1)


class SuricataSettings(Section):
    """Which of Suricata's alerts make a connection an attack."""

    severities: tuple[int, ...] = (1, 2)
    signatures: tuple[int, ...] = ()
    ignore_signatures: tuple[int, ...] = ()


class ScheduleSettings(Section):
    """When `serve` runs each deployment, and when a day counts as over."""

    ingest: str = "*/30 * * * *"
    train: str = "10 1 * * *"
    detect: str = "40 1 * * *"
    grace_hours: float = Field(1, ge=0, le=24 * 31)

    @field_validator("ingest", "train", "detect")
    @classmethod
    def _is_cron(cls, text: str) -> str:
        try:
            CronSim(text, datetime.now(UTC))
        except CronSimError as error:
            raise ValueError(
                f"{text!r} is not a cron line such as '40 1 * * *' ({error})"
            ) from None
        return text


class ServeSettings(Section):
    """Where the two UIs listen, and the address by which people reach MLflow's."""

    host: str = "127.0.0.1"
    prefect_port: int = Field(4200, ge=1, le=65535)
    mlflow_port: int = Field(5000, ge=1, le=65535)
    mlflow_url: str | None = None


class RetentionSettings(Section):
    """How many days back `prune` keeps things. Records stay unless a number is given."""

    models_days: int = Field(30, ge=1)
    runs_days: int = Field(400, ge=1)
    records_days: int | None = Field(None, ge=1)


class Settings(BaseSettings):
    """Everything that can be set for one home."""

    model_config = SettingsConfigDict(
        env_prefix=PREFIX,
        env_nested_delimiter="__",
        extra="forbid",
        frozen=True,
        hide_input_in_errors=True,
    )

    seed: int = Field(0, ge=0, lt=2**32)
    timezone: str = "UTC"
    cores: int | None = Field(None, ge=1)
    own_networks: tuple[IPvAnyNetwork, ...] = ()
    lake_url: str | None = None
    dask_scheduler: str | None = None
    input: InputSettings = InputSettings()
    ingest: IngestSettings = IngestSettings()
    training: TrainingSettings = TrainingSettings()
    suricata: SuricataSettings = SuricataSettings()
    scale: Scale = PAPERS_SCALE
    allow: tuple[Allowed, ...] = ()
    notify: NotifySettings = NotifySettings()
    schedule: ScheduleSettings = ScheduleSettings()
    serve: ServeSettings = ServeSettings()
    retention: RetentionSettings = RetentionSettings()

    @field_validator("timezone")
    @classmethod
    def _is_a_known_zone(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (KeyError, OSError, ValueError):
            raise ValueError(f"{name!r} is not a time zone, such as Europe/Belgrade") from None
        return name

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        """Let variables override the file, whose values arrive as arguments."""
        return env_settings, init_settings


def load_settings(file: Path, seed: int | None = None) -> Settings:
    """Read the settings file, if there is one, and the environment."""
    for variable in os.environ:
        key = variable.removeprefix(PREFIX).split("__")[0].lower()
        if variable.startswith(PREFIX) and key not in ("home", *Settings.model_fields):
            raise InputError(
                f"{variable} is not a setting. Join a table and its key with two underscores, "
                f"as in {PREFIX}INGEST__APPEND."
            )
    try:
        values: dict[str, Any] = tomllib.loads(file.read_text("utf-8-sig")) if file.exists() else {}
        settings = Settings(**values)
    except ValidationError as error:
        faults = "; ".join(_describe(fault) for fault in error.errors())
        raise InputError(f"Bad settings in {file} or a {PREFIX}* variable. {faults}.") from None
    except (tomllib.TOMLDecodeError, UnicodeError) as error:
        raise InputError(f"{file} is not valid TOML in UTF-8: {error}.") from None
    except SettingsError as error:
        raise InputError(f"Lists and tables in {PREFIX}* variables are JSON: {error}.") from None
    return settings if seed is None else settings.model_copy(update={"seed": seed})


def _describe(fault: Any) -> str:
    key = ".".join(str(part) for part in fault["loc"])
    if fault["type"] == "extra_forbidden":
        return f"{key}: unknown key"
    return f"{key}: {fault['msg'].removeprefix('Value error, ')}"
