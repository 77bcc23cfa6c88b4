"""Finding the connection that each of an IDS's alerts is about."""

import numpy as np
import pandas as pd

ENDPOINTS = ("source_ip", "source_port", "destination_ip", "destination_port", "protocol")

#: How far the two sensors' clocks may differ. A Community ID is surer, so it may wait longer.
_SLACK = pd.Timedelta(seconds=5)
_SLACK_WITH_ID = pd.Timedelta(minutes=5)


def match_alerts(alerts: pd.DataFrame, connections: pd.DataFrame) -> np.ndarray:
    """For each alert, the position of its connection, or -1.

    The Community ID is tried first, and then the addresses, ports and protocol in either
    direction. Both recur, so the time picks among the connections that share them.
    """
    alerts = alerts.reset_index(drop=True)
    connections = connections.reset_index(drop=True).dropna(subset="start_time")
    # Few connections raise alerts, so keys are made only for those between the alerts' hosts.
    hosts = pd.concat([alerts["source_ip"], alerts["destination_ip"]]).dropna().unique()
    among_hosts = connections["source_ip"].isin(hosts) & connections["destination_ip"].isin(hosts)
    nearby = connections[among_hosts]
    by_id = _by_time(
        alerts, alerts["community_id"], connections, connections["community_id"], _SLACK_WITH_ID
    )
    by_ends = _by_time(alerts, _either_way(alerts), nearby, _either_way(nearby), _SLACK)
    return by_id.fillna(by_ends).fillna(-1).to_numpy(int)


def _either_way(rows: pd.DataFrame) -> pd.Series:
    one, other = (
        rows[f"{side}_ip"] + " " + rows[f"{side}_port"].fillna(0).astype(int).astype("str")
        for side in ("source", "destination")
    )
    ends = (one + " " + other).where(one <= other, other + " " + one)
    return ends + " " + rows["protocol"]


def _by_time(
    alerts: pd.DataFrame,
    alert_keys: pd.Series,
    connections: pd.DataFrame,
    connection_keys: pd.Series,
    slack: pd.Timedelta,
) -> pd.Series:
    """The connection with the alert's key that began with its flow, or else was open by then."""
    keys = pd.Index(alert_keys.dropna().unique())
    connections = connections.assign(key=keys.get_indexer(connection_keys), row=connections.index)
    connections = connections.loc[connections["key"] >= 0, ["key", "row", "start_time", "duration"]]
    wanted = pd.DataFrame({"key": keys.get_indexer(alert_keys), "at": began(alerts)})
    wanted, connections = wanted.sort_values("at"), connections.sort_values("start_time")

    def lookup(direction: str) -> tuple[pd.DataFrame, pd.Series]:
        found = pd.merge_asof(
            wanted, connections, left_on="at", right_on="start_time", by="key", direction=direction
        ).set_index(wanted.index)
        return found, (found["at"] - found["start_time"]).dt.total_seconds()

    nearest, offset = lookup("nearest")
    earlier, age = lookup("backward")
    seconds = slack.total_seconds()
    began_together = nearest["row"].where(offset.abs() <= seconds)
    was_open = earlier["row"].where(age <= earlier["duration"].fillna(0) + seconds)
    # Without its flow's start, an alert's own time may lie anywhere in the connection.
    knows_start = alerts["flow_start"].notna()
    return began_together.where(knows_start).fillna(was_open).fillna(began_together).sort_index()


def began(alerts: pd.DataFrame) -> pd.Series:
    """When each alert's flow began, as far as the log tells."""
    return alerts["flow_start"].fillna(alerts["time"])
