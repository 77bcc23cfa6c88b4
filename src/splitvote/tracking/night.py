"""A night's work on a home's real stores."""

from splitvote.home import Home
from splitvote.lake import Lake
from splitvote.night.context import Night
from splitvote.outcomes import Outcomes
from splitvote.tracking.registry import Registry
from splitvote.tracking.store import Store


def open_night(home: Home, registry: Registry | None = None) -> Night:
    """The home's real stores."""
    lake = Lake(home.lake_url)
    return Night(
        home.settings,
        lake,
        registry or Registry(Store(home)),
        Outcomes(home),
        lambda day: lake.hosts.read(day).to_pandas() if day in lake.hosts else None,
        home.key,
    )
