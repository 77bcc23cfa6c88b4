"""splitvote beside stock scikit-learn and Intel's build, and through each of its interfaces.

DAY is a full day of labelled records as a CSV table with a header. MONTH is a folder of days.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.svm import SVC

from benchmarks.measuring import measure, report, splitvote
from splitvote.cores import one_thread
from splitvote.estimators import SCALERS, make_model
from splitvote.estimators.distinct import collapse, distinct_rows
from splitvote.schema import FEATURES, NORMAL

PAPERS_ROWS = 57_300

_SCORE = """
import sys, time, mlflow, pandas
mlflow.set_tracking_uri(f"sqlite:///{sys.argv[1]}/mlflow.db")
model = mlflow.pyfunc.load_model("models:/splitvote-detector@champion")
records = pandas.read_csv(sys.argv[2])
start = time.perf_counter()
model.predict(records)
print(len(records) / (time.perf_counter() - start))
"""


class Bench:
    """Each public method is one part of the benchmark."""

    def __init__(self, day: Path, month: Path | None, scratch: Path) -> None:
        self.table, self.month, self.scratch = pd.read_csv(day), month, scratch

    def _save(self, name: str, table: pd.DataFrame, day: int = 1) -> Path:
        file = self.scratch / name / f"202401{day:02}.csv"
        file.parent.mkdir(exist_ok=True)
        table.to_csv(file, index=False)
        return file

    def _home(self) -> str:
        return tempfile.mkdtemp(dir=self.scratch)

    def _variant(self, seed: int) -> pd.DataFrame:
        """The day with its rows nudged, each distinct one its own way: new rows, and not copies."""
        vectors, inverse = distinct_rows(self.table[list(FEATURES)].to_numpy())
        steps = np.array([1 if name.endswith("count") else 0.01 for name in FEATURES])
        nudged = vectors + np.random.default_rng(seed).integers(-1, 2, vectors.shape) * steps
        nudged = nudged.clip(0, np.where(steps == 1, np.inf, 1)).round(2)
        return self.table.assign(**dict(zip(FEATURES, nudged[inverse].T, strict=True)))

    def _side_by_side(self, name: str, table: pd.DataFrame) -> None:
        file = self._save(name, table)
        run = splitvote("run", file, "--home", self._home(), "--json")
        results = {"splitvote": run.lines[0]["training"]}
        report(f"{name}: grid_seconds", f"{results['splitvote']['grid_seconds']:.1f} s")
        report(f"{name}: the whole run", run)
        fastest = float("inf")
        for peer in ["intel"] * bool(find_spec("sklearnex")) + ["stock"]:
            # Only the faster baseline counts, so the second is stopped once it has lost.
            done = measure("-m", "benchmarks.baseline", file, f"--{peer}", limit=fastest + 20)
            if done.output is None:
                report(f"{name}: {peer} baseline", f"stopped after {done}")
                continue
            results[peer] = done.lines[0]
            fastest = min(fastest, results[peer]["grid_seconds"])
            figure = f"{results[peer]['grid_seconds']:.1f} s, {done.gigabytes:.2f} GB"
            report(f"{name}: {peer} baseline", figure)
        ratios = fastest / results["splitvote"]["grid_seconds"], fastest / run.seconds
        report(
            f"{name}: faster than the best baseline",
            "grid {:.1f}×, whole run {:.1f}×".format(*ratios),
        )
        accuracies = {
            who: pd.DataFrame(result["grid"]).set_index(["classifier", "scaler"])["accuracy"] * 100
            for who, result in results.items()
        }
        print(pd.DataFrame(accuracies).sort_index().round(2).to_string(), flush=True)

    def small(self) -> None:
        self._side_by_side(f"first {PAPERS_ROWS:,} rows", self.table[:PAPERS_ROWS])

    def full(self) -> None:
        self._side_by_side("full day", self.table)

    def tenfold(self) -> None:
        # Row by row in turn, so that the training rows are ten times the day's own.
        days = [self.table, *map(self._variant, range(9))]
        for name, table in [
            ("one day", self.table),
            ("ten times", pd.concat(days).sort_index(kind="stable")),
        ]:
            run = splitvote("run", self._save(name, table), "--home", self._home(), "--json")
            distinct = len(distinct_rows(table[list(FEATURES)].to_numpy())[0])
            seconds = run.lines[0]["training"]["grid_seconds"]
            report(f"{name}: {distinct:,} distinct rows", f"grid {seconds:.1f} s, whole run {run}")

    def week(self) -> None:
        files = [self._save("week", self._variant(day), day) for day in range(1, 9)]
        home = self._home()
        splitvote("ingest", *files[:7], "--home", home)
        report(
            "a night with seven full days of history", splitvote("run", files[7], "--home", home)
        )

    def backfill(self) -> None:
        if self.month:
            home = self._home()
            run = splitvote("run", self.month, "--home", home, "--json")
            published = sorted(file.stat().st_mtime for file in Path(home, "alerts").iterdir())
            each = np.diff(published)
            figure = f"{run}; a day takes {each.mean():.1f} s, at most {each.max():.1f} s"
            report(f"backfill of {len(run.lines)} days", figure)
            report("backtest of those days", splitvote("backtest", "--home", home))

    def interfaces(self) -> None:
        file, home = self._save("interfaces", self.table), self._home()
        report("--help", f"{splitvote('--help').seconds:.2f} s")
        report("check of the full day", splitvote("check", file, "--home", home))
        splitvote("run", file, "--home", home)
        report("the same run again", splitvote("run", file, "--home", home))
        rate = float(measure("-c", _SCORE, home, file).output or 0)
        report("scoring through the loaded MLflow model", f"{rate:,.0f} rows a second")
        for name, table in [("5,000 rows", self.table[-5000:]), ("the full day", self.table)]:
            report(
                f"study of {name}", splitvote("study", self._save("study", table), "--home", home)
            )
            features, is_attack = table[list(FEATURES)], table["label"] != NORMAL
            for classifier in ("fnn", "wknn", "svm"):
                start = time.perf_counter()
                make_model("tanh", classifier).fit(features, is_attack).predict(features)
                seconds = time.perf_counter() - start
                report(
                    f"make_model tanh × {classifier}, fit and predict {name}", f"{seconds:.2f} s"
                )

    def svm(self) -> None:
        real = self.table[: int(0.75 * len(self.table))]
        sets = {"the day": (real[list(FEATURES)].to_numpy(), (real["label"] != NORMAL).to_numpy())}
        rng = np.random.default_rng(0)
        for name, factors in [("synthetic, 3 factors", 3), ("synthetic, 9 factors", 9)]:
            hidden = rng.normal(size=(20_000, factors))
            # No row repeats, and the noise makes the classes overlap.
            is_attack = np.sin(2 * hidden[:, 0]) + hidden[:, 1] * hidden[:, 2] > rng.normal(
                size=20_000
            )
            sets[name] = hidden @ rng.normal(size=(factors, len(FEATURES))), is_attack
        for name, (features, is_attack) in sets.items():
            shares = [
                f"{scaler} {_agreement(scaler, features, is_attack):.3%}" for scaler in SCALERS
            ]
            report(f"svm verdicts as libsvm's, {name}", ", ".join(shares))


def _agreement(scaler: str, features: np.ndarray, is_attack: np.ndarray) -> float:
    cut = int(0.7 * len(features))
    with one_thread():
        ours = make_model(scaler, "svm").fit(features[:cut], is_attack[:cut] * 1)
    rows, labels, counts = collapse(features[:cut], is_attack[:cut] * 1)
    scale: Callable[[np.ndarray], np.ndarray] = ours["scaler"].transform
    libsvm = SVC(gamma=1 / len(FEATURES), cache_size=2000).fit(scale(rows), labels, counts)
    test, inverse = distinct_rows(features[cut:])
    return float((ours.predict(test) == libsvm.predict(scale(test)))[inverse].mean())


def main() -> None:
    parts = [name for name in vars(Bench) if not name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("day", type=Path)
    parser.add_argument("month", type=Path, nargs="?")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="splitvote-benchmark-") as scratch:
        bench = Bench(arguments.day, arguments.month, Path(scratch))
        for part in arguments.only:
            getattr(bench, part)()


if __name__ == "__main__":
    main()
