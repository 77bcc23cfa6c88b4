"""The `[[allow]]` tables: known activity that is left out of a day's counts."""

from datetime import date
from typing import Self

from pydantic import Field, IPvAnyNetwork, model_validator

from splitvote.settings.section import Section


class Allowed(Section):
    """Records that match every field given here. An address is a network of one."""

    reason: str = Field(min_length=1)
    address: IPvAnyNetwork | None = None
    source: IPvAnyNetwork | None = None
    destination: IPvAnyNetwork | None = None
    port: int | None = Field(None, ge=0, le=65535)
    service: str | None = None
    expires: date | None = None

    @model_validator(mode="after")
    def _names_something(self) -> Self:
        if not self.model_dump(exclude={"reason", "expires"}, exclude_none=True):
            raise ValueError("give an address, source, destination, port or service to allow")
        return self
