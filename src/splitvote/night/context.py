"""What a night's work reads. The flows supply the real stores, and the backtest its own."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Protocol

import pandas as pd

from splitvote.detector import Detector
from splitvote.lake import Lake
from splitvote.promotion import Version
from splitvote.results import Outcome
from splitvote.settings import Settings


class Registry(Protocol):
    """The detector's versions."""

    def versions(self) -> list[Version]: ...

    def load(self, version: Version) -> Detector: ...


@dataclass(frozen=True)
class Night:
    """The lake, the models and the earlier days' results."""

    settings: Settings
    lake: Lake
    registry: Registry
    outcomes: Mapping[date, Outcome]
    #: An earlier day's counts by host, or None if it has none.
    host_counts: Callable[[date], pd.DataFrame | None]
    #: The secret behind hosts' pseudonyms.
    key: bytes = field(repr=False)
    #: How many days later than the next morning a day's labels can be trained on.
    label_delay: int = 0
