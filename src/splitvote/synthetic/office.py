"""A day in a synthetic office, as Zeek and Suricata would log it."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from pathlib import Path

import numpy as np
import pandas as pd

from splitvote.synthetic.activities import EVERYDAY, OUTBREAKS, Activity, OutbreakKind
from splitvote.synthetic.community import community_ids
from splitvote.synthetic.conn_log import write_conn_log
from splitvote.synthetic.connections import INNOCENT, draw_connections
from splitvote.synthetic.eve_log import write_eve_log
from splitvote.synthetic.network import Network, Pool

OUTBREAK_KINDS = tuple(OUTBREAKS)

#: How much work is done from Monday to Sunday.
_WEEK = (1.03, 1.02, 1.0, 1.02, 0.9, 0.1, 0.07)
_ABSENT = 0.12
_WHILE_ABSENT = 0.1


@dataclass(frozen=True)
class Outbreak:
    """An attack from one inside host: its part of the day's rows, and whether the IDS knows it."""

    kind: OutbreakKind
    share: float = 0.001
    alarmed: bool = True

    def __post_init__(self) -> None:
        if self.kind not in OUTBREAKS:
            raise ValueError(f"an outbreak's kind is one of {', '.join(OUTBREAKS)}")
        if not 0 < self.share < 1:
            raise ValueError("an outbreak's share lies between 0 and 1")


@dataclass(frozen=True)
class OfficeDay:
    """A day's two logs, and the truth that they do not tell."""

    conn_log: Path
    eve_log: Path
    rows: int
    #: The uids of every attack, the outbreak's included, with or without an alert.
    attack_uids: frozenset[str]
    outbreak_uids: frozenset[str]
    outbreak_host: str | None


def write_office_day(
    folder: Path,
    day: date,
    seed: int,
    rows: int,
    outbreak: Outbreak | None = None,
    *,
    community_id: bool = False,
    traffic_of: date | None = None,
) -> OfficeDay:
    """Write conn.DAY.log and eve.DAY.json for one UTC day of the office that the seed stands for.

    A weekday has about `rows` connections, and a day of the weekend about a third as many. An
    outbreak adds to the day and changes no other connection; it has the same host on every day.
    With `traffic_of`, the logs hold that other day's connections under this day's date.
    """
    network, like = Network(seed, rows), traffic_of or day
    usual, outbreaks, sensor = np.random.default_rng([seed, like.toordinal()]).spawn(3)
    pools = _todays_pools(network, usual)
    sizes = [_size(activity, like, rows, usual) for activity in EVERYDAY]
    parts = [
        draw_connections(activity, size, pools, usual)
        for activity, size in zip(EVERYDAY, sizes, strict=True)
    ]
    if outbreak:
        size = max(1, round(sum(sizes) * outbreak.share / (1 - outbreak.share)))
        parts.append(draw_connections(OUTBREAKS[outbreak.kind], size, pools, outbreaks))
        parts[-1]["alarmed"] &= outbreak.alarmed
    connections = pd.concat(parts, ignore_index=True)
    if community_id:
        connections["community_id"] = community_ids(connections, network.addresses)

    folder.mkdir(parents=True, exist_ok=True)
    conn_log, eve_log = folder / f"conn.{day}.log", folder / f"eve.{day}.json"
    midnight = datetime.combine(day, time(), UTC)
    write_conn_log(conn_log, connections, network, midnight)
    write_eve_log(eve_log, connections, network, midnight, sensor)
    return OfficeDay(
        conn_log,
        eve_log,
        rows=len(connections),
        attack_uids=frozenset(connections.loc[connections["attack"] != INNOCENT, "uid"]),
        outbreak_uids=frozenset(connections["uid"].iloc[sum(sizes) :]),
        outbreak_host=network.victim if outbreak else None,
    )


def _todays_pools(network: Network, rng: np.random.Generator) -> dict[str, Pool]:
    """Some people are away and others busy, and scanners come and go."""
    pools = dict(network.pools)
    desks = len(pools["desks"].hosts)
    busy = rng.lognormal(0, 0.3, desks) * np.where(rng.random(desks) < _ABSENT, _WHILE_ABSENT, 1)
    scanning = rng.lognormal(0, 1.2, len(pools["scanners"].hosts))
    today = dict.fromkeys(("desks", "desks_by_files", "desks_by_calls"), busy)
    for name, factors in (today | {"scanners": scanning}).items():
        pools[name] = Pool(pools[name].hosts, pools[name].weights * factors)
    return pools


def _size(activity: Activity, day: date, rows: int, rng: np.random.Generator) -> int:
    if day.weekday() not in activity.weekdays or rng.random() >= activity.chance:
        return 0
    rhythm = _WEEK[day.weekday()] if activity.is_work else 1
    drift = rng.lognormal(0, 0.25 if activity.signature else 0.06)
    return int(rng.poisson(rows * activity.share * rhythm * drift))
