"""Reading an earlier day's counts by host, whichever release stored them."""

from datetime import date

import pandas as pd

from splitvote.alerts.allow_list import allowed_rows
from splitvote.alerts.behaviour import HABITS, behaviour_rows
from splitvote.alerts.hosts import own_ends
from splitvote.lake import Lake
from splitvote.settings import Settings


def stored_host_counts(lake: Lake, settings: Settings, day: date) -> pd.DataFrame | None:
    """The day's table of hosts, with habits counted as they are today. None if it has none."""
    if day not in lake.hosts:
        return None
    table = lake.hosts.read(day).to_pandas()
    if all(name in table for name in HABITS):
        return table
    # Release 0.1 counted habits by other rules. Against those counts, old habits would surge.
    if day not in lake.records:
        return table.assign(**{name: 0 for name in HABITS if name not in table})
    records = lake.records.read(day).to_pandas()
    records = records[~allowed_rows(records, settings.allow, day)]
    habits = behaviour_rows(records, *own_ends(records, settings.own_networks))
    counts = habits.groupby(records["source_ip"]).sum()
    counts = counts.reindex(table["host"], fill_value=0)
    return table.assign(**{name: counts[name].to_numpy() for name in HABITS})
