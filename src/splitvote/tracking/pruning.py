"""Removing runs and models from MLflow, their files included."""

from collections.abc import Iterator
from datetime import date

from mlflow.entities import LoggedModel, Run
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

from splitvote.tracking.store import Store


def runs_of_days_before(store: Store, day: date) -> list[Run]:
    """The days' runs and their cells' runs."""
    runs = store.search()
    return [run for run in runs if run.data.tags.get("day", "9999") < str(day)]


def models_of(store: Store, runs: list[Run]) -> Iterator[LoggedModel]:
    """The models that these runs logged."""
    run_ids, token = {run.info.run_id for run in runs}, None
    while True:
        page = store.client.search_logged_models([store.experiment_id], page_token=token)
        yield from (model for model in page if model.source_run_id in run_ids)
        if not (token := page.token):
            return


def remove_model(store: Store, model: LoggedModel) -> None:
    _remove_files(store, model.artifact_location)
    store.client.delete_logged_model(model.model_id)


def remove_run(store: Store, run: Run) -> None:
    """Free a run's files. MLflow keeps its few rows, marked as deleted, until `mlflow gc`."""
    _remove_files(store, run.info.artifact_uri)
    store.client.delete_run(run.info.run_id)


def _remove_files(store: Store, location: str) -> None:
    get_artifact_repository(location, tracking_uri=store.uri).delete_artifacts()
