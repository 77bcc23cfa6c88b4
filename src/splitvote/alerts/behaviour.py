"""Two habits of a machine that has been taken over, which need no model to see.

The models know only the attacks that their labels showed them, and an IDS that never alarmed on
a worm or a beacon has taught them that it is normal.
"""

import numpy as np
import pandas as pd

#: Zeek's states for a connection that got no answer, and for one that was refused.
_TURNED_AWAY = ("S0", "REJ")
_ROUND_THE_CLOCK_HOURS = 18


def behaviour_rows(records: pd.DataFrame, outbound: np.ndarray) -> dict[str, pd.Series]:
    """Which rows are probes, and which of the `outbound` ones are check-ins."""
    # Inside, a monitor is often the only host that talks to an idle server.
    return {"probes": _probes(records), "check_ins": _check_ins(records) & outbound}


def _probes(records: pd.DataFrame) -> pd.Series:
    """A host's first failure at each address and port. Retries of one dead server count once."""
    failed = records.loc[
        records["flag"].isin(_TURNED_AWAY), ["source_ip", "destination_ip", "destination_port"]
    ]
    return (~failed.duplicated()).reindex(records.index, fill_value=False)


def _check_ins(records: pd.DataFrame) -> pd.Series:
    """Connections in most hours of the day to an address that no other host talks to."""
    peers = pd.factorize(records["destination_ip"], use_na_sentinel=False)[0]
    rows = pd.DataFrame(
        {"host": pd.factorize(records["source_ip"])[0], "hour": records["start_time"].dt.hour.array}
    )
    variety = rows.groupby(peers).nunique()
    lone = (variety["host"] == 1) & (variety["hour"] >= _ROUND_THE_CLOCK_HOURS)
    return pd.Series(np.isin(peers, lone.index[lone]), records.index)
