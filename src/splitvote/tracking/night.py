"""A night's work on a home's real stores."""

from functools import partial

from splitvote.home import Home
from splitvote.lake import Lake
from splitvote.night.context import Night
from splitvote.night.host_counts import stored_host_counts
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
        partial(stored_host_counts, lake, home.settings),
        home.key,
    )
