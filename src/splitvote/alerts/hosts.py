"""The day's verdicts by the host that opened each connection."""

from collections.abc import Sequence
from ipaddress import ip_network

import numpy as np
import pandas as pd

from splitvote.alerts.addresses import Addresses, Network
from splitvote.alerts.signals import signal_rows
from splitvote.results import MODELS

_PRIVATE = [
    ip_network(text) for text in ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7")
]

#: Ports, peers and uids are kept for this many hosts of the network's own, and as many others.
DESCRIBED = 500
_EXAMPLES = 3


def is_flagged(verdicts: pd.DataFrame) -> pd.Series:
    """Rows that any model calls an attack: the conflicts, blind spots and agreed attacks."""
    return verdicts[list(MODELS)].any(axis=1)


def count_by_host(
    records: pd.DataFrame, verdicts: pd.DataFrame, own_networks: Sequence[Network]
) -> pd.DataFrame:
    """Counts for the network's own hosts and for flagged others, indexed by address."""
    rows = pd.DataFrame(
        {
            "flagged": is_flagged(verdicts),
            **signal_rows(verdicts),
            "rows": 1,
            "local": records["source_is_local"].eq(True),
        }
    )
    counts = rows.groupby(records["source_ip"].rename("host")).sum()
    local = counts.pop("local") > 0
    # The user's word comes first, then Zeek's. Zeek calls nothing local until it is told what is.
    if own_networks or not (local.any() or records["destination_is_local"].eq(True).any()):
        local = Addresses(counts.index.to_series()).within(own_networks or _PRIVATE)
    counts["own"] = local
    return counts[counts["own"] | (counts["flagged"] > 0)]


def rank_and_describe(
    counts: pd.DataFrame, records: pd.DataFrame, verdicts: pd.DataFrame
) -> pd.DataFrame:
    """Put the hosts in the order to look at them, and add what an analyst searches by."""
    counts = counts.assign(
        is_flagged=counts["flagged"] > 0,
        excess=counts["flagged"] - counts["usual_flagged"].fillna(0),
    )
    order = ["is_flagged", "own", "surge", "excess", "agreed_attacks"]
    counts = counts.sort_values(order, ascending=False, kind="stable")
    chosen = counts[counts["is_flagged"]].groupby("own").head(DESCRIBED).index

    wanted = is_flagged(verdicts) & records["source_ip"].isin(chosen)
    rows = records[wanted].assign(score=verdicts["arbiter_score"][wanted])
    by_host = rows.groupby("source_ip")
    worst = rows.sort_values("score", ascending=False, kind="stable")
    details = {
        "first_time": by_host["start_time"].min(),
        "last_time": by_host["start_time"].max(),
        "ports": _commonest(rows, "destination_port"),
        "peers": _commonest(rows, "destination_ip"),
        "uids": _first_few(worst, "row_id"),
    }
    described = counts.join(pd.DataFrame(details))
    return described.drop(columns=["is_flagged", "excess"]).rename_axis("host").reset_index()


def _commonest(rows: pd.DataFrame, column: str) -> pd.Series:
    counts = rows.groupby(["source_ip", column]).size().sort_values(ascending=False, kind="stable")
    return _first_few(counts.reset_index(), column)


def _first_few(rows: pd.DataFrame, column: str) -> pd.Series:
    few = rows.groupby("source_ip").head(_EXAMPLES)
    return few[column].astype(object).groupby(few["source_ip"]).agg(list)


def short_list(hosts: pd.DataFrame, limit: int) -> pd.DataFrame:
    """The first flagged hosts. A quarter of the places are held for outside ones."""
    flagged = hosts[hosts["flagged"] > 0]
    own, outside = flagged[flagged["own"]], flagged[~flagged["own"]]
    places = max(limit - min(len(outside), limit // 4), int(np.sum(own["surge"])))
    return pd.concat([own.head(places), outside]).head(limit)
