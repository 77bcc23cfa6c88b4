"""Habits of a machine that has been taken over, which need no model to see.

The models know only the attacks that their labels showed them, and an IDS that never alarmed on
a worm or a beacon has taught them that it is normal.
"""

import numpy as np
import pandas as pd

#: Each habit, as it is stored and as people read it.
HABITS = {
    "probes": "probes",
    "floods": "floods",
    "logins": "logins",
    "check_ins": "check-ins",
    "odd_ports": "odd ports",
}

_TARGET = ("destination_ip", "destination_port")

#: Zeek's states for a connection that got no answer, and for one that was refused.
_TURNED_AWAY = ("S0", "REJ")
#: Zeek logs an ICMP message's type as its source port. These are the pings of IPv4 and IPv6.
_ECHO_REQUESTS = (8, 128)
_FLOOD_ROWS_A_SECOND = 10

#: FTP, SSH, Telnet, SQL Server, MySQL, remote desktop, PostgreSQL, VNC and WinRM.
_LOGIN_PORTS = (21, 22, 23, 2323, 1433, 3306, 3389, 5432, 5900, 5985, 5986)
#: Zeek knows these on any port.
_LOGIN_SERVICES = ("ftp", "ssh", "mysql", "rdp", "postgresql", "rfb")

#: An address is obscure, and a port odd, if no more hosts than this use it.
_FEW_HOSTS = 3
_WEB_PORTS = (80, 443)
_WELL_KNOWN_PORTS = 1024

_ROUND_THE_CLOCK_HOURS = 18
#: A timer shows in this many connections, over this long, whose long gaps are at most this
#: multiple of their short ones. That lets through a jitter of 50%. By chance, the multiple is 7.
_TIMER_ROWS, _TIMER_SECONDS, _TIMER_SPREAD = 10, 3600, 2
_SHORT_GAP, _LONG_GAP = 0.2, 0.8


def behaviour_rows(records: pd.DataFrame, from_own: np.ndarray, to_own: np.ndarray) -> pd.DataFrame:
    """Which rows show each habit, given which of them come from the network and go to it."""
    failed, outward = _turned_away(records), from_own & ~to_own
    to_login = records["destination_port"].isin(_LOGIN_PORTS)
    # Much of the UDP that leaves a network, such as the setting up of calls, is never answered.
    is_telling = ~(records["protocol"].isin(["udp"]) & outward)
    habits = {
        "probes": _probes(records, failed) & is_telling,
        "floods": _floods(records[failed]),
        "logins": (to_login | records["service"].isin(_LOGIN_SERVICES)) & ~failed,
        # Inside, a monitor is often the only host that talks to an idle server.
        "check_ins": _check_ins(records, outward),
        "odd_ports": _odd_ports(records, outward, served=to_own & ~failed),
    }
    return pd.DataFrame(
        {name: rows.reindex(records.index, fill_value=False) for name, rows in habits.items()}
    )


def _turned_away(records: pd.DataFrame) -> pd.Series:
    is_ping = records["protocol"].isin(["icmp"]) & records["source_port"].isin(_ECHO_REQUESTS)
    unanswered = records["destination_bytes"].fillna(0) == 0
    return records["flag"].isin(_TURNED_AWAY) | (is_ping & unanswered)


def _probes(records: pd.DataFrame, failed: pd.Series) -> pd.Series:
    """A host's first try at each address and port that answered nobody all day.

    So a busy site that drops a connection is no probe, and retries of a dead server are one.
    """
    is_dead = failed.groupby([records[name] for name in _TARGET], dropna=False).transform("all")
    tries = records.loc[is_dead.astype(bool), ["source_ip", *_TARGET]]
    return ~tries.duplicated()


def _floods(failures: pd.DataFrame) -> pd.Series:
    """Failures at one address and port that come faster than a program retries."""
    second = failures["start_time"].dt.floor("s")
    same = second.groupby([second, *(failures[name] for name in ("source_ip", *_TARGET))])
    return same.transform("size") >= _FLOOD_ROWS_A_SECOND


def _check_ins(records: pd.DataFrame, outward: np.ndarray) -> pd.Series:
    """A host's connections to an obscure address, if they go on all day or keep to a timer."""
    ends = ["source_ip", "destination_ip"]
    rows = records.loc[outward, [*ends, "start_time"]].dropna()
    rows = rows[_used_by_few(rows, "destination_ip")]
    rows = rows.sort_values("start_time", kind="stable")
    pair, times = rows.groupby(ends).ngroup(), rows["start_time"]

    hours = times.dt.hour.groupby(pair).nunique()
    gaps = times.groupby(pair).diff().dt.total_seconds().groupby(pair)
    is_timed = (
        (gaps.size() >= _TIMER_ROWS)
        & (gaps.sum() >= _TIMER_SECONDS)
        & (gaps.quantile(_LONG_GAP) < _TIMER_SPREAD * gaps.quantile(_SHORT_GAP))
    )
    chosen = hours.index[(hours >= _ROUND_THE_CLOCK_HOURS) | is_timed]
    return pair.isin(chosen)


def _odd_ports(records: pd.DataFrame, outward: np.ndarray, served: pd.Series) -> pd.Series:
    """Connections that leave on a port that few hosts use, such as mail or DNS from a desk."""
    port, protocol = records["destination_port"], records["protocol"]
    # Calls and games pick their UDP ports at random.
    is_fixed = protocol.isin(["tcp"]) | (protocol.isin(["udp"]) & (port < _WELL_KNOWN_PORTS))
    ends = ["source_ip", "destination_port"]
    rows = records.loc[outward & is_fixed & ~port.isin(_WEB_PORTS), ends]
    # Mail servers and resolvers pass on what they are sent.
    servers = records.loc[served & port.isin(rows["destination_port"].unique()), list(_TARGET)]
    rows = rows[~pd.MultiIndex.from_frame(rows).isin(pd.MultiIndex.from_frame(servers))]
    return _used_by_few(rows, "destination_port")


def _used_by_few(rows: pd.DataFrame, column: str) -> pd.Series:
    return rows.groupby(column)["source_ip"].transform("nunique") <= _FEW_HOSTS
