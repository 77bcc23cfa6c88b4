"""Replaying stored days through the nights' own code, with nothing stored."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import numpy as np
import pandas as pd

from splitvote.cores import one_thread, workers
from splitvote.detector import Detector
from splitvote.lake import Lake
from splitvote.night.candidate import make_candidate, nothing_to_train, trained
from splitvote.night.context import Night
from splitvote.night.detection import Findings, examine
from splitvote.night.fitting import PAIR_CELLS, Job, fit_arbiter, fit_cell
from splitvote.night.planning import plan_training
from splitvote.promotion import Version, champion
from splitvote.results import MODELS, Backtest, Confusion, Outcome, Training
from splitvote.settings import Settings

#: How far before the first day the replay starts, so that the day meets a champion and a past.
WARM_UP = timedelta(days=31)


class _Registry:
    """Versions in memory."""

    def __init__(self) -> None:
        self._versions: list[Version] = []
        self._detectors: dict[int, Detector] = {}
        self.trainings: dict[int, Training] = {}

    def versions(self) -> list[Version]:
        return self._versions

    def load(self, version: Version) -> Detector:
        return self._detectors[version.version]

    def add(self, detector: Detector, draft: Version, training: Training) -> Version:
        version = draft.model_copy(update={"version": len(self._versions) + 1})
        self._versions.append(version)
        self.trainings[version.version] = training
        # Days go by in order, so no version but the champion is ever asked to score again.
        if champion(self._versions) == version:
            self._detectors = {version.version: detector}
        return version


class Replay:
    """A fresh home in memory, over a lake that it only reads."""

    def __init__(self, lake: Lake, settings: Settings, key: bytes, label_delay: int = 0) -> None:
        self._registry = _Registry()
        self._outcomes: dict[date, Outcome] = {}
        self._hosts: dict[date, pd.DataFrame | None] = {}
        self._night = Night(
            settings, lake, self._registry, self._outcomes, self._hosts.get, key, label_delay
        )

    def handle(self, day: date) -> Findings:
        """Train for a day and score it. Days must come in order; the newest may come again."""
        findings = examine(self._night, day, self._train(day))
        self._outcomes[day], self._hosts[day] = findings.outcome, findings.host_counts
        return findings

    def _train(self, day: date) -> Outcome:
        night, registry = self._night, self._registry
        plan = plan_training(night, day)
        if plan is None:
            return nothing_to_train(day, registry.versions())
        version = plan.done_as(registry.versions())
        if version is None:
            settings = night.settings
            job = Job(night.lake.url, plan.split, settings.seed, settings.training)
            with one_thread(), ThreadPoolExecutor(workers(settings)) as pool:
                arbiter = pool.submit(fit_arbiter, job)
                cells = list(pool.map(lambda names: fit_cell(job, *names), PAIR_CELLS))
                candidate = make_candidate(night, plan, cells, arbiter.result())
            version = registry.add(candidate.detector, candidate.version, candidate.training)
        return trained(day, version, registry.trainings[version.version])


def replay(
    lake: Lake,
    settings: Settings,
    key: bytes,
    first: date | None = None,
    last: date | None = None,
    label_delay: int = 0,
) -> Iterator[Findings]:
    """What a fresh home would have found on each stored day from `first` to `last`."""
    home = Replay(lake, settings, key, label_delay)
    for day in lake.records.days():
        if (first and day + WARM_UP < first) or (last and day > last):
            continue
        findings = home.handle(day)
        if not first or day >= first:
            yield findings


def summarise(days: Sequence[Outcome]) -> Backtest:
    """Pool the days' rows, count their alerts, and see how each signal follows the true error."""
    scored = [day.detection for day in days if day.detection and day.alert]
    labelled = [(each, each.confusion) for each in scored if each.confusion]
    pooled = {name: sum((found[name] for _, found in labelled), Confusion()) for name in MODELS}
    pooled["baseline"] = pooled["fnn"].baseline()

    errors = [(each.pair_errors or 0) / found["fnn"].rows for each, found in labelled]
    conflicts = np.array([each.conflict_percent for each, _ in labelled], float)
    blind_spots = np.array([each.blind_spot_percent for each, _ in labelled], float)
    signals = {"conflicts": conflicts, "blind_spots": blind_spots, "both": conflicts + blind_spots}
    return Backtest(
        days=list(days),
        pooled={name: matrix.figures() for name, matrix in pooled.items()} if labelled else {},
        correlations={name: _correlation(signal, errors) for name, signal in signals.items()},
    )


def _correlation(signal: np.ndarray, errors: list[float]) -> float | None:
    if len(errors) < 3 or not np.ptp(signal) or not np.ptp(errors):
        return None
    return float(np.corrcoef(signal, errors)[0, 1])
