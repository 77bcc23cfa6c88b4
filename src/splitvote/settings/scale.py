"""The `[[scale]]` tables: which percentage is which tier, and what each tier sets off."""

import math
from itertools import pairwise
from typing import Literal, Self

from pydantic import ConfigDict, Field, RootModel, model_validator

from splitvote.errors import InputError
from splitvote.settings.section import Section

Action = Literal["record", "notify", "ticket", "page"]
Colour = Literal["black", "blue", "green", "yellow", "orange", "red", "purple"]

#: From the mildest to the most urgent.
ACTIONS: tuple[Action, ...] = ("record", "notify", "ticket", "page")


class Tier(Section):
    """One step of the scale: percentages from `start` up to, but not including, `end`."""

    id: str = Field(pattern=r"^[a-z][a-z0-9_]*$")
    name: str = Field(min_length=1)
    start: float = Field(allow_inf_nan=False)
    end: float = math.inf
    colour: Colour = "black"
    action: Action = "record"


class Scale(RootModel[tuple[Tier, ...]]):
    """Tiers in rising order that cover every percentage exactly once."""

    model_config = ConfigDict(frozen=True)

    @model_validator(mode="after")
    def _covers_every_percentage_once(self) -> Self:
        tiers = self.root
        if not tiers or tiers[0].start != 0:
            raise ValueError("there is a gap at the bottom: the first tier must have start = 0")
        if len({tier.id for tier in tiers}) < len(tiers):
            raise ValueError("two tiers have the same id")
        for tier in tiers:
            if not tier.start < tier.end:
                raise ValueError(f"{tier.id} must end above its start")
        for lower, upper in pairwise(tiers):
            if lower.end != upper.start:
                fault = "a gap" if lower.end < upper.start else "an overlap"
                raise ValueError(
                    f"there is {fault}: {lower.id} ends at {lower.end:g} and {upper.id} starts "
                    f"at {upper.start:g}. Each tier must start where the one before it ends"
                )
        if tiers[-1].end < 100:
            raise ValueError(f"there is a gap at the top: leave out the end of {tiers[-1].id}")
        return self

    def tier_for(self, count: int, scored: int) -> Tier:
        """The tier of `count` rows among `scored`, by the unrounded percentage."""
        percent = 100 * count / scored
        return next(tier for tier in reversed(self.root) if percent >= tier.start)

    def find(self, text: str) -> Tier:
        """The tier with this id or name."""
        wanted = text.strip().casefold().replace("-", "_")
        for tier in self.root:
            if wanted in (tier.id, tier.name.casefold()):
                return tier
        known = ", ".join(tier.id for tier in self.root)
        raise InputError(f"{text!r} is not a tier. The scale has: {known}.")

    def level(self, tier: Tier) -> int:
        """The tier's place on the scale, from 0."""
        return self.root.index(tier)


def _tier(name: str, start: float, end: float, colour: Colour, action: Action) -> Tier:
    tier_id = name.lower().replace(" ", "_")
    return Tier(id=tier_id, name=name, start=start, end=end, colour=colour, action=action)


PAPERS_SCALE = Scale(
    (
        _tier("Negligible", 0, 2, "black", "record"),
        _tier("Potential threat", 2, 4, "blue", "record"),
        _tier("Warning", 4, 6, "green", "notify"),
        _tier("Silent alarm", 6, 8, "orange", "ticket"),
        _tier("High priority", 8, math.inf, "red", "page"),
    )
)
