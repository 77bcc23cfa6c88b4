"""The `[notify]` table: who hears of which alert."""

from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, SecretStr, model_validator

from splitvote.settings.scale import Action
from splitvote.settings.section import Section


class Route(Section):
    """One receiver, and the actions that reach it. Its URL may hold a token, so it is secret."""

    kind: Literal["apprise", "webhook", "alertmanager"]
    url: SecretStr
    actions: tuple[Action, ...] = ("notify", "ticket", "page")

    @model_validator(mode="after")
    def _has_a_usable_url(self) -> Self:
        scheme = urlsplit(self.url.get_secret_value()).scheme
        if not scheme or (self.kind != "apprise" and scheme not in ("http", "https")):
            example = "slack://… or mailto://…" if self.kind == "apprise" else "https://…"
            raise ValueError(f"the url must look like {example}")
        return self


class NotifySettings(Section):
    """Routes by name, and when they are used."""

    routes: dict[str, Route] = Field(default_factory=dict)
    operational_action: Action = "notify"
    max_age_days: int = Field(7, ge=0)
    heartbeat_url: SecretStr | None = None
