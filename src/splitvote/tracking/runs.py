"""What a day's run and its cells' runs hold."""

from datetime import date
from pathlib import Path
from typing import Any

from splitvote.results import Cell, Figures, Outcome, Study, Training
from splitvote.schema import FEATURES
from splitvote.tracking.models import log_cell_model
from splitvote.tracking.store import Store

DESCRIPTION = "mlflow.note.content"

_DAY_FIGURES = {
    "scored",
    "allowed",
    "conflicts",
    "conflict_percent",
    "blind_spots",
    "blind_spot_percent",
    "agreed_attacks",
    "arbiter_average_precision",
}


def day_tags(day: date) -> dict[str, Any]:
    return {"kind": "day", "day": day}


def log_cell(
    store: Store,
    parent: str,
    cell: Cell,
    model: Any,
    tags: dict[str, Any],
    span: tuple[float, float] | None = None,
) -> None:
    """A child run for one cell. `span` is when the cell started and ended."""
    started, ended = span or (None, None)
    names = {"scaler": cell.scaler, "classifier": cell.classifier}
    tags = {**tags, **names, "kind": "cell", "mlflow.parentRunId": parent}
    run_id = store.start(cell.name, tags, started)
    if cell.confusion is None:
        store.log(run_id, params=names, tags={"error": cell.error})
        store.end(run_id, "FAILED", ended)
        return
    matrix = cell.confusion.model_dump()
    timed = {*Figures.model_fields, "seconds", "fit_seconds", "predict_seconds"}
    params = {**names, **(model["classifier"].get_params() if model is not None else {})}
    store.log(run_id, params, metrics={**cell.model_dump(include=timed), **matrix})
    store.log_json(run_id, "confusion_matrix.json", matrix)
    if model is not None:
        log_cell_model(store, run_id, model)
    store.end(run_id, ended=ended)


def log_training(store: Store, run_id: str, training: Training, params: dict[str, Any]) -> None:
    sizes = training.model_dump(include={"train_rows", "test_rows", "grid_seconds"})
    baseline = {"baseline_accuracy": training.baseline.accuracy}
    store.log(run_id, params, metrics={**sizes, **baseline})


def log_outcome(store: Store, run_id: str, outcome: Outcome, validation: dict[str, Any]) -> None:
    """Put the day's alert on its run, with the report of each file's validation."""
    detection, alert = outcome.detection, outcome.alert
    tags = {
        "mlflow.runName": f"{outcome.day} · {outcome.headline}",
        "status": outcome.status,
        "alert": alert.tier if alert else "none",
        "tier": (detection and detection.tier) or "none",
        "version": detection.version if detection else "none",
        "incomplete": str(outcome.incomplete).lower(),
        # The report takes its place. If that fails, an earlier result's must not stay.
        DESCRIPTION: "This day has no report. Its result is in alert.json, under Artifacts.",
    }
    store.log(run_id, metrics=day_metrics(outcome), tags=tags)
    store.log_json(run_id, "alert.json", outcome.model_dump(mode="json"))
    if validation:
        store.log_json(run_id, "validation.json", validation)


def day_metrics(outcome: Outcome) -> dict[str, float | None]:
    """The day's figures under the names that its run gives them."""
    metrics: dict[str, float | None] = {}
    if outcome.rows:
        metrics |= {f"rows_{name}": count for name, count in outcome.rows}
    if outcome.alert:
        metrics["alert_level"] = outcome.alert.level
    if detection := outcome.detection:
        metrics |= detection.model_dump(include=_DAY_FIGURES)
        for model, figures in (detection.figures or {}).items():
            names = {"accuracy": detection.measure}
            metrics |= {f"{model}_{names.get(name, name)}": value for name, value in figures}
    return metrics


def log_study(store: Store, study: Study) -> str:
    """A run for a study, with a child for each cell."""
    with store.run(f"Study of {Path(study.file).name}", {"kind": "study"}) as run_id:
        for cell in study.grid:
            log_cell(store, run_id, cell, None, {"features": len(FEATURES)})
        for cell in study.wide_grid:
            log_cell(store, run_id, cell, None, {"features": len(study.wide_features)})
        counts = {"train_rows", "test_rows", "scored", "conflicts", "conflict_percent"}
        metrics = study.model_dump(include={*counts, "grid_seconds", "ceiling"})
        store.log(run_id, metrics=metrics, tags={"tier": study.tier or "none"})
        store.log_json(run_id, "study.json", study.model_dump(mode="json"))
    return run_id
