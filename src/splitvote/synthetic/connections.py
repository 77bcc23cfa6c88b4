"""Drawing the synthetic connections of one activity."""

import string

import numpy as np
import pandas as pd
import pyarrow as pa

from splitvote.synthetic.activities import SIGNATURES, Activity
from splitvote.synthetic.bursts import SECONDS_A_DAY, bursts
from splitvote.synthetic.network import Pool

#: In the `attack` column, for a connection that is none.
INNOCENT = -1
_ECHO_REQUEST = 8
_UID_LETTERS = np.frombuffer((string.ascii_letters + string.digits).encode(), np.uint8)
_UID_LENGTH = 18
#: An IDS misses some visits altogether, and some connections of the others.
_VISITS_SEEN, _CONNECTIONS_SEEN = 0.9, 0.93
#: The part of the work that is done early, late or from home.
_OUT_OF_HOURS = 0.06


def draw_connections(
    activity: Activity, rows: int, pools: dict[str, Pool], rng: np.random.Generator
) -> pd.DataFrame:
    """An activity's connections, with times in microseconds since midnight and hosts by number."""
    visit, elapsed = bursts(rows, activity.burst, activity.gap_seconds, rng)

    def moving(chance: float) -> np.ndarray:
        """A number for each row, which changes with the visit and by chance within it."""
        return np.cumsum((np.diff(visit, prepend=0) > 0) | (rng.random(rows) < chance))

    sources = pools[activity.sources].draw(rows + 1, rng)
    destinations = pools[activity.destinations].draw(rows + 1, rng)[moving(activity.roams[0])]
    ports = rng.choice(np.asarray(activity.ports), rows + 1)[moving(activity.roams[1])]
    source_ports = rng.integers(32_768, 65_536, rows + 1)[moving(not activity.keeps_source_port)]
    seconds = (_starts(activity, rows + 1, rng)[visit] + elapsed) % SECONDS_A_DAY

    names, chances = zip(*activity.states, strict=True)
    state = rng.choice(len(names), rows, p=np.divide(chances, sum(chances)))
    answered = ~np.isin(names, ("S0", "REJ"))[state]
    sizes = np.array(activity.typical)[:, None] * rng.lognormal(0, activity.spread, (3, rows))
    waited = rng.choice([0.0, 0.0, 1.0, 3.0], rows) * rng.lognormal(0, 0.01, rows)
    seen = (rng.random(rows + 1) < _VISITS_SEEN)[visit] & (rng.random(rows) < _CONNECTIONS_SEEN)
    # Zeek names a TCP service only once it has seen some of its bytes.
    named = answered | (activity.protocol != "tcp")
    return pd.DataFrame(
        {
            "start": (seconds * 1e6).astype(np.int64),
            "uid": _uids(rows, rng),
            "source": sources[0] if activity.one_source else sources[visit],
            "source_port": _ECHO_REQUEST if activity.protocol == "icmp" else source_ports,
            "destination": destinations,
            "destination_port": ports,
            "protocol": activity.protocol,
            "service": _texts(("-", activity.service), named.astype(int)),
            "duration": (np.where(answered, sizes[2], waited) * 1e6).astype(np.int64),
            "sent": (sizes[0] * answered).astype(np.int64),
            "received": (sizes[1] * answered).astype(np.int64),
            "state": _texts(names, state),
            "attack": SIGNATURES.index(activity.signature) if activity.signature else INNOCENT,
            "alarmed": seen & bool(activity.signature),
        }
    )


def _starts(activity: Activity, visits: int, rng: np.random.Generator) -> np.ndarray:
    first, last = activity.hours
    if activity.regular:
        hours = first + (last - first) * (np.arange(visits) + rng.normal(0, 0.05, visits)) / visits
    elif activity.is_work:
        # A morning and an afternoon, with lunch between.
        peaks = first + (last - first) * rng.choice([0.25, 0.75], visits)
        spread = np.where(rng.random(visits) < _OUT_OF_HOURS, 5, 1.3)
        hours = rng.normal(peaks, spread)
    else:
        hours = rng.uniform(first, last, visits)
    return hours * 3600


def _texts(choices: tuple[str, ...], places: np.ndarray) -> pd.Series:
    return pa.array(choices).take(places).to_pandas()


def _uids(rows: int, rng: np.random.Generator) -> pd.Series:
    letters = rng.choice(_UID_LETTERS, (rows, _UID_LENGTH))
    letters[:, 0] = ord("C")
    return pa.array(letters.view(f"S{_UID_LENGTH}").ravel()).cast(pa.string()).to_pandas()
