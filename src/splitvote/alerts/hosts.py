"""The day's verdicts by the host that opened each connection."""

from collections.abc import Sequence
from ipaddress import ip_network

import numpy as np
import pandas as pd

from splitvote.alerts.addresses import Addresses, Network
from splitvote.alerts.behaviour import behaviour_rows
from splitvote.alerts.signals import signal_rows
from splitvote.results import MODELS

_PRIVATE = [
    ip_network(text) for text in ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7")
]

#: Ports, peers and uids are kept for this many hosts of the network's own, and as many others.
DESCRIBED = 500
_EXAMPLES = 3
#: How many hosts an alert names.
NAMED_HOSTS = 3


def is_flagged(verdicts: pd.DataFrame) -> pd.Series:
    """Rows that any model calls an attack: the conflicts, blind spots and agreed attacks."""
    return verdicts[list(MODELS)].any(axis=1)


def own_ends(records: pd.DataFrame, own_networks: Sequence[Network]) -> list[np.ndarray]:
    """Which records' sources are the network's own, and which of their destinations."""
    # The user's word comes first, then Zeek's. Zeek calls nothing local until it is told what is.
    sides = ("source", "destination")
    own = [records[f"{side}_is_local"].eq(True).to_numpy() for side in sides]
    if own_networks or not np.any(own):
        own = [Addresses(records[f"{side}_ip"]).within(own_networks or _PRIVATE) for side in sides]
    return own


def mark_rows(
    records: pd.DataFrame, verdicts: pd.DataFrame, own_networks: Sequence[Network]
) -> pd.DataFrame:
    """For each record, which of the things that are counted by host it is."""
    from_own, to_own = own_ends(records, own_networks)
    habits = behaviour_rows(records, from_own, to_own)
    marks = {"flagged": is_flagged(verdicts), **signal_rows(verdicts), **habits, "own": from_own}
    return pd.DataFrame(marks).astype(bool)


def count_by_host(records: pd.DataFrame, marks: pd.DataFrame) -> pd.DataFrame:
    """Counts for the network's own hosts and for flagged others, indexed by address."""
    counts = marks.assign(rows=True).groupby(records["source_ip"].rename("host")).sum()
    counts["own"] = counts["own"] > 0
    return counts[counts["own"] | (counts["flagged"] > 0)]


def rank_and_describe(
    counts: pd.DataFrame, records: pd.DataFrame, marks: pd.DataFrame, scores: pd.Series
) -> pd.DataFrame:
    """Put the hosts in the order to look at them, and add what an analyst searches by.

    `counts` also has each host's usual, and the `strength` and the counted thing of its `surge`.
    """
    counts = counts.assign(
        listed=_is_listed(counts), excess=counts["flagged"] - counts["usual_flagged"].fillna(0)
    )
    order = ["listed", "own", "strength", "excess", "agreed_attacks"]
    counts = counts.sort_values(order, ascending=False, kind="stable")
    chosen = counts[counts["listed"]].groupby("own").head(DESCRIBED)

    # A host is described by the rows that made it surge, or else by those that were flagged.
    wanted = pd.Series(False, records.index)
    for name, hosts in chosen.groupby(chosen["surge_in"].fillna("flagged")):
        wanted |= marks[name] & records["source_ip"].isin(hosts.index)
    rows = records[wanted].assign(score=scores[wanted])
    by_host = rows.groupby("source_ip")
    details = {
        "first_time": by_host["start_time"].min(),
        "last_time": by_host["start_time"].max(),
        "ports": _commonest(rows, "destination_port"),
        "peers": _commonest(rows, "destination_ip"),
        "uids": _first_few(rows.sort_values("score", ascending=False, kind="stable"), "row_id"),
    }
    described = counts.join(pd.DataFrame(details)).drop(columns=["listed", "excess", "strength"])
    return described.rename_axis("host").reset_index()


def _is_listed(hosts: pd.DataFrame) -> pd.Series:
    return (hosts["flagged"] > 0) | hosts["surge"]


def _commonest(rows: pd.DataFrame, column: str) -> pd.Series:
    counts = rows.groupby(["source_ip", column]).size().sort_values(ascending=False, kind="stable")
    return _first_few(counts.reset_index(), column)


def _first_few(rows: pd.DataFrame, column: str) -> pd.Series:
    few = rows.groupby("source_ip").head(_EXAMPLES)
    return few[column].astype(object).groupby(few["source_ip"]).agg(list)


def short_list(hosts: pd.DataFrame, limit: int) -> pd.DataFrame:
    """The first hosts that were flagged or surged. Outsiders get a quarter of the places."""
    listed = hosts[_is_listed(hosts)]
    own, outside = listed[listed["own"]], listed[~listed["own"]]
    places = max(limit - min(len(outside), limit // 4), int(np.sum(own["surge"])))
    return pd.concat([own.head(places), outside]).head(limit)
