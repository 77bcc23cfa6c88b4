"""Making a candidate detector of the fitted models, and putting it to the gate."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from splitvote.cores import workers
from splitvote.detector import Detector
from splitvote.errors import Failure
from splitvote.estimators import CLASSIFIERS, SCALERS, Arbiter
from splitvote.evaluation import confusion
from splitvote.gate import judge
from splitvote.night.context import Night
from splitvote.night.fitting import PAIR_CELLS, Fitted, gather, grid_seconds
from splitvote.night.planning import Plan
from splitvote.promotion import Version, version_for
from splitvote.results import Outcome, Problem, Training
from splitvote.split import LEAST_OF_A_CLASS, Span


@dataclass(frozen=True)
class Candidate:
    """A detector that is ready to be registered. The registry gives its version a number."""

    detector: Detector
    version: Version
    training: Training


def make_candidate(night: Night, plan: Plan, cells: list[Fitted], arbiter: Arbiter) -> Candidate:
    """The very models that were tested, with the gate's verdict on them."""
    by_name = {(each.cell.scaler, each.cell.classifier): each for each in cells}
    fnn, wknn = (by_name[name] for name in PAIR_CELLS)
    for member in (fnn.cell, wknn.cell):
        if member.error:
            raise Failure(f"{member.name} is one of the pair, and it failed: {member.error}")
    detector = Detector(fnn.model, wknn.model, arbiter)

    split, threads = plan.split, workers(night.settings)
    records, is_attack = gather(night.lake, split.test)
    verdicts = detector.predict(records, threads)
    standing = version_for(plan.day, night.registry.versions())
    rival = None
    if standing and not plan.own_history:
        unseen = _rows_unseen_by(standing, night, split.test)
        rival = night.registry.load(standing).predict(records[unseen], threads)
    gate = judge(is_attack, verdicts, rival, night.settings.seed)

    version = Version(
        version=0,
        day=plan.day,
        trained_to=split.train[-1].day,
        trained_rows=split.train[-1].stop,
        fingerprint=plan.fingerprint,
        promoted=gate.promoted,
        reasons=tuple(gate.reasons),
        own_history=plan.own_history,
    )
    matrix = confusion(is_attack, verdicts["arbiter"])
    order = [(scaler, classifier) for scaler in SCALERS for classifier in CLASSIFIERS]
    training = Training(
        train_rows=split.train_rows,
        test_rows=split.test_rows,
        train_days=[span.day for span in split.train],
        grid_seconds=grid_seconds(cells),
        promoted=gate.promoted,
        gate_reasons=gate.reasons,
        routine_refusal=gate.routine,
        baseline=matrix.baseline().figures(),
        arbiter=matrix.figures(),
        grid=[by_name[name].cell for name in order if name in by_name],
    )
    return Candidate(detector, version, training)


def _rows_unseen_by(version: Version, night: Night, test: tuple[Span, ...]) -> np.ndarray:
    """Which test rows the version was not trained on. On the others it would look too good."""
    unseen = []
    for span in test:
        labelled = night.lake.labels(span.day)["label"].iloc[span.start : span.stop].dropna()
        unseen.append(_is_after(version, span.day, labelled.index.to_numpy()))
    return np.concatenate(unseen)


def _is_after(version: Version, day: date, positions: np.ndarray) -> np.ndarray:
    if day == version.trained_to:
        return positions >= version.trained_rows
    return np.full(len(positions), day > version.trained_to)


def trained(day: date, version: Version, training: Training) -> Outcome:
    """A day's training, which led to this version now or on an earlier day."""
    known = {"version": version.version, "run_id": version.run_id, "promoted": version.promoted}
    outcome = Outcome(day=day, training=training.model_copy(update=known))
    if version.day != day:
        return outcome
    outcome.run_id = version.run_id
    # With few attacks to test on, routine refusals are common. If they last, the champion is stale.
    if version.promoted or training.routine_refusal:
        return outcome
    message = (
        f"Version {version.version} was not promoted: {'; '.join(version.reasons)}. "
        "Check the newest labels, and list a bad day in the training.exclude_days setting."
    )
    outcome.problems.append(Problem(kind="candidate_refused", message=message))
    return outcome


def nothing_to_train(day: date, versions: list[Version]) -> Outcome:
    """A day's training when no labelled rows can be split."""
    message = (
        f"There is nothing to train on for {day}: training and test rows each need "
        f"{LEAST_OF_A_CLASS} attacks and {LEAST_OF_A_CLASS} normal rows."
    )
    if standing := version_for(day, versions):
        return Outcome(day=day, message=f"{message} Version {standing.version} stays in use.")
    advice = "Load labelled records, or add labels with `splitvote label`."
    return Outcome(day=day, status="no_model", message=f"{message} {advice}")
