"""A synthetic week at a honeypot, in Kyoto's format."""

from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pandas as pd

from splitvote.features import derive_features
from splitvote.schema import FEATURES, KNOWN_ATTACK, KYOTO_COLUMNS, NORMAL, UNKNOWN_ATTACK
from splitvote.synthetic.bursts import SECONDS_A_DAY, bursts

_EVENTFUL_DAY = 5
#: The share of rows whose label is wrong, as some are wherever an IDS does the labelling.
_MISLABELLED = 0.004


@dataclass(frozen=True)
class _Traffic:
    """One kind of visitor. A visit is a burst of connections from one source."""

    share: float
    label: int
    service: str
    ports: tuple[int, ...]
    sources: range
    hosts: range
    burst: float
    gap_seconds: float
    unanswered: float
    typical_bytes: int = 0
    protocol: str = "tcp"
    #: Whether a visit moves on to another host with each connection.
    sweeps: bool = False
    keeps_source_port: bool = False


_USUAL = (
    _Traffic(0.17, NORMAL, "smtp", (25,), range(1, 30), range(1, 2), 1.3, 20, 0.01, 3000),
    _Traffic(0.10, NORMAL, "dns", (53,), range(30, 34), range(2, 3), 2, 3, 0.01, 60, "udp"),
    _Traffic(
        0.33, KNOWN_ATTACK, "other", (445, 139, 1433), range(60, 250), range(10, 60), 12, 0.2, 0.9,
        sweeps=True,
    ),
    _Traffic(0.20, KNOWN_ATTACK, "ssh", (22,), range(60, 250), range(10, 60), 25, 0.3, 0.03, 900),
    _Traffic(
        0.19, KNOWN_ATTACK, "other", (1434, 5060), range(60, 250), range(10, 60), 3, 1, 0.95, 380,
        "udp", keeps_source_port=True,
    ),
    _Traffic(0.01, UNKNOWN_ATTACK, "http", (80,), range(60, 250), range(10, 60), 2, 5, 0.1, 500),
)  # fmt: skip

#: A botnet turns on the two real servers, in ways that lie between the usual classes.
_EVENT = (
    _Traffic(0.25, UNKNOWN_ATTACK, "smtp", (25,), range(60, 70), range(1, 2), 8, 0.7, 0.45, 700),
    _Traffic(
        0.25, UNKNOWN_ATTACK, "dns", (53,), range(70, 76), range(2, 3), 5, 1.5, 0.3, 40, "udp",
        keeps_source_port=True,
    ),
)  # fmt: skip


def write_honeypot_week(folder: Path, first_day: date, seed: int, rows: int = 3000) -> list[Path]:
    """Write seven synthetic days of `rows` records each. The sixth has traffic unlike the rest."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for number in range(7):
        day = first_day + timedelta(days=number)
        mix = (*_USUAL, *_EVENT) if number == _EVENTFUL_DAY else _USUAL
        records = _day(mix, rows, np.random.default_rng([seed, number]))
        paths.append(folder / f"{day:%Y%m%d}.txt")
        records.to_csv(paths[-1], sep="\t", header=False, index=False, lineterminator="\n")
    return paths


def _day(mix: tuple[_Traffic, ...], rows: int, rng: np.random.Generator) -> pd.DataFrame:
    shares = np.array([traffic.share for traffic in mix])
    sizes = rng.multinomial(rows, shares / shares.sum())
    visits = [_visits(traffic, size, rng) for traffic, size in zip(mix, sizes, strict=True) if size]
    records = pd.concat(visits).sort_values("start_time", kind="stable", ignore_index=True)
    features = derive_features(records)
    for name in FEATURES:
        records[name] = features[name].map(("{:.2f}" if "rate" in name else "{:.0f}").format)
    wrong = rng.random(rows) < _MISLABELLED
    records.loc[wrong, "label"] = np.where(records["label"] == NORMAL, KNOWN_ATTACK, NORMAL)[wrong]
    alarmed = (records["label"] == KNOWN_ATTACK) & (rng.random(rows) < 0.1)
    return records.assign(
        ids_detection=np.where(alarmed, "1000001(1)", "0"),
        malware_detection="0",
        ashula_detection=np.where(records["label"] == UNKNOWN_ATTACK, "1(1)", "0"),
        start_time=records["start_time"].dt.strftime("%H:%M:%S"),
    )[list(KYOTO_COLUMNS)]


def _visits(traffic: _Traffic, rows: int, rng: np.random.Generator) -> pd.DataFrame:
    visit, elapsed = bursts(rows, traffic.burst, traffic.gap_seconds, rng)

    def draw(choices: range | tuple[int, ...], each_row: bool = False) -> np.ndarray:
        return np.asarray(choices)[rng.integers(len(choices), size=rows + 1)][
            np.arange(rows) if each_row else visit
        ]

    seconds = (rng.uniform(0, SECONDS_A_DAY, rows + 1)[visit] + elapsed) % SECONDS_A_DAY
    answered = rng.random(rows) >= traffic.unanswered
    sent = traffic.typical_bytes * rng.lognormal(0, 0.5, (2, rows)) * answered
    return pd.DataFrame(
        {
            "duration": np.char.mod("%.6f", rng.lognormal(0, 1, rows) * answered),
            "service": traffic.service,
            "source_bytes": sent[0].astype(int),
            "destination_bytes": (sent[1] / 2).astype(int),
            "flag": np.where(answered, "SF" if traffic.typical_bytes else "REJ", "S0"),
            "label": traffic.label,
            "source_ip": np.char.mod("203.0.113.%d", draw(traffic.sources)),
            "source_port": draw(range(1024, 65536), not traffic.keeps_source_port),
            "destination_ip": np.char.mod("192.0.2.%d", draw(traffic.hosts, traffic.sweeps)),
            "destination_port": draw(traffic.ports),
            "start_time": pd.to_datetime(seconds, unit="s", utc=True),
            "protocol": traffic.protocol,
        }
    )
