"""How well and how steadily the detector does on real labelled days.

MONTH is a folder of consecutive days, of which the first seven are only history. With --day, a
full day as a CSV table is also thinned to 1% attacks.
"""

import argparse
import sys
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

from benchmarks.loading import load, scratch_home
from benchmarks.measuring import report
from splitvote.backtest import replay, summarise
from splitvote.home import Home
from splitvote.lake import Lake
from splitvote.results import Gate, Outcome
from splitvote.schema import NORMAL

PERIODS = {"days 8–19": slice(7, 19), "days 20–30": slice(19, None), "days 8–30": slice(7, None)}


def _replayed(home: Home, **changes: object) -> list[Outcome]:
    settings = home.settings.model_copy(update=changes)
    return [each.outcome for each in replay(Lake(home.lake_url), settings, home.key)]


def _figures(runs: list[list[Outcome]]) -> dict[str, str]:
    """The figures of one period, as a mean and a range over the seeds."""
    summaries = [summarise(run) for run in runs]

    def spread(values: list[float], digits: int) -> str:
        return f"{np.mean(values):.{digits}f} ({min(values):.{digits}f}–{max(values):.{digits}f})"

    percents = [[day.detection.conflict_percent for day in run if day.detection] for run in runs]
    moves = np.ptp(percents, axis=0)
    figures = {
        "days within 1 point": f"{(moves <= 1).sum()} of {len(moves)}, worst {moves.max():.1f}"
    }
    for name in summaries[0].pooled:
        pooled = [summary.pooled[name] for summary in summaries]
        figures[f"{name} error %"] = spread([100 - 100 * each.accuracy for each in pooled], 2)
        figures[f"{name} false positives %"] = spread(
            [100 * each.false_positive_rate for each in pooled], 1
        )
        figures[f"{name} MCC"] = spread([each.mcc for each in pooled], 2)
    for name in summaries[0].correlations:
        figures[f"r of {name}"] = spread([each.correlations[name] for each in summaries], 3)
    return figures


def month(folder: Path, seeds: int) -> None:
    with scratch_home() as home:
        load(home, folder)
        runs = [_replayed(home, seed=seed) for seed in range(seeds)]
        with patch("splitvote.night.candidate.judge", return_value=Gate(promoted=True, reasons=[])):
            ungated = _replayed(home, seed=0)
    table = {name: _figures([run[days] for run in runs]) for name, days in PERIODS.items()}
    print(pd.DataFrame(table).to_string())
    report("alerts, seed 0", ", ".join(f"{day.day:%d} {day.headline}" for day in runs[0]))
    for name, days in [("with the gate", runs[0]), ("without it", ungated)]:
        pooled = summarise(days[1:]).pooled
        errors = ", ".join(f"{model} {1 - each.accuracy:.2%}" for model, each in pooled.items())
        report(f"next-day error {name}, seed 0", errors)


def thinned(file: Path, seeds: int) -> None:
    table = pd.read_csv(file)
    normal, attacks = table[table["label"] == NORMAL], table[table["label"] != NORMAL]
    figures = []
    for seed in range(seeds):
        rows = pd.concat([normal, attacks.sample(len(normal) // 99, random_state=seed)])
        with scratch_home() as home:
            path = home.root / "20240101.csv"
            rows.sample(frac=1, random_state=seed).to_csv(path, index=False)
            load(home, path)
            detection = _replayed(home)[0].detection
        if detection is None or detection.figures is None:
            sys.exit(f"Thinning {seed} gave no detector.")
        precision = {"average_precision": detection.arbiter_average_precision}
        figures.append(detection.figures["arbiter"].model_dump() | precision)
    means = pd.DataFrame(figures).mean().round(3)
    report(f"arbiter at 1% attacks, mean of {seeds} thinnings", means.to_dict())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("month", type=Path, nargs="?")
    parser.add_argument("--day", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    if arguments.month:
        month(arguments.month, arguments.seeds)
    if arguments.day:
        thinned(arguments.day, arguments.seeds)


if __name__ == "__main__":
    main()
