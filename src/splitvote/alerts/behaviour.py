"""Three habits of a machine that has been taken over, which need no model to see.

The models know only the attacks that their labels showed them, and an IDS that never alarmed on
a worm or a beacon has taught them that it is normal.
"""

import numpy as np
import pandas as pd

#: Each habit, as it is stored and as people read it.
HABITS = {"probes": "probes", "logins": "logins", "check_ins": "check-ins"}

#: Zeek's states for a connection that got no answer, and for one that was refused.
_TURNED_AWAY = ("S0", "REJ")
#: Zeek logs an ICMP message's type as its source port. These are the pings of IPv4 and IPv6.
_ECHO_REQUESTS = (8, 128)

#: FTP, SSH, Telnet, SQL Server, MySQL, remote desktop, PostgreSQL, VNC and WinRM.
_LOGIN_PORTS = (21, 22, 23, 2323, 1433, 3306, 3389, 5432, 5900, 5985, 5986)
#: Zeek knows these on any port.
_LOGIN_SERVICES = ("ftp", "ssh", "mysql", "rdp", "postgresql", "rfb")

#: An address is obscure if no more hosts than this use it.
_FEW_HOSTS = 3
_ROUND_THE_CLOCK_HOURS = 18
#: A timer shows in this many connections, over this long, whose long gaps are at most this
#: multiple of their short ones. That lets through a jitter of 50%. By chance, the multiple is 7.
_TIMER_ROWS, _TIMER_SECONDS, _TIMER_SPREAD = 10, 3600, 2
_SHORT_GAP, _LONG_GAP = 0.2, 0.8


def behaviour_rows(records: pd.DataFrame, outbound: np.ndarray) -> dict[str, pd.Series]:
    """Which rows show each habit. `outbound` rows go to an address outside the network."""
    failed = _turned_away(records)
    to_login = records["destination_port"].isin(_LOGIN_PORTS)
    # Much of the UDP that leaves a network, such as the setting up of calls, is never answered.
    is_telling = ~(records["protocol"].isin(["udp"]) & outbound)
    return {
        "probes": _probes(records, failed) & is_telling,
        "logins": (to_login | records["service"].isin(_LOGIN_SERVICES)) & ~failed,
        # Inside, a monitor is often the only host that talks to an idle server.
        "check_ins": _check_ins(records, outbound),
    }


def _turned_away(records: pd.DataFrame) -> pd.Series:
    is_ping = records["protocol"].isin(["icmp"]) & records["source_port"].isin(_ECHO_REQUESTS)
    unanswered = records["destination_bytes"].fillna(0) == 0
    return records["flag"].isin(_TURNED_AWAY) | (is_ping & unanswered)


def _probes(records: pd.DataFrame, failed: pd.Series) -> pd.Series:
    """A host's first try at each address and port that answered nobody all day.

    So a busy site that drops a connection is no probe, and retries of a dead server are one.
    """
    target = ["destination_ip", "destination_port"]
    is_dead = failed.groupby([records[name] for name in target], dropna=False).transform("all")
    tries = records.loc[is_dead.astype(bool), ["source_ip", *target]]
    return (~tries.duplicated()).reindex(records.index, fill_value=False)


def _check_ins(records: pd.DataFrame, outbound: np.ndarray) -> pd.Series:
    """A host's connections to an obscure address, if they go on all day or keep to a timer."""
    ends = ["source_ip", "destination_ip"]
    rows = records.loc[outbound, [*ends, "start_time"]].dropna()
    rows = rows[rows.groupby("destination_ip")["source_ip"].transform("nunique") <= _FEW_HOSTS]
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
    return pair.isin(chosen).reindex(records.index, fill_value=False)
