"""The MLflow store of a home. Every call names its run, since threads share no ambient one."""

import json
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from mlflow import MlflowClient
from mlflow.entities import Metric, Param, Run, RunTag
from mlflow.exceptions import MlflowException

from splitvote.home import Home
from splitvote.privacy import scrub
from splitvote.tracking.database import prepare_database

EXPERIMENT = "splitvote"
HOME_TAG = "splitvote.home"

# MLflow's own default keeps trying for four minutes, which looks like a hang.
os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "4")
# Stdout is for results, and MLflow would print a link there for each run.
os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")


class Store:
    """A home's runs in one experiment. All text is scrubbed of addresses and secrets."""

    def __init__(self, home: Home, experiment: str = EXPERIMENT) -> None:
        self.home = home
        self.uri = prepare_database(home)
        self.client = MlflowClient(self.uri, self.uri)
        self.experiment_id = self._experiment(experiment)

    def _experiment(self, name: str) -> str:
        found = self.client.get_experiment_by_name(name)
        if found is None:
            is_server = self.uri.startswith("http")
            location = None if is_server else (self.home.artifacts / name).as_uri()
            return self.client.create_experiment(name, location)
        if found.lifecycle_stage == "deleted":
            self.client.restore_experiment(found.experiment_id)
        return found.experiment_id

    @contextmanager
    def run(self, name: str, tags: Mapping[str, Any], resume: str | None = None) -> Iterator[str]:
        """A new run, or the run `resume` if it is still there. It is closed however it ends."""
        run_id = resume if resume and self._is_there(resume) else self.start(name, tags)
        try:
            yield run_id
        except BaseException as error:
            # If MLflow is what failed, the next run closes this one.
            with suppress(Exception):
                self.end(run_id, "FAILED" if isinstance(error, Exception) else "KILLED")
                self.close_abandoned()  # Its children.
            raise
        self.end(run_id)

    def start(self, name: str, tags: Mapping[str, Any], started: float | None = None) -> str:
        texts = {key: scrub(str(value)) for key, value in tags.items()}
        run = self.client.create_run(
            self.experiment_id,
            start_time=_milliseconds(started),
            tags={**texts, HOME_TAG: self.home.id},
            run_name=scrub(name),
        )
        return run.info.run_id

    def end(self, run_id: str, status: str = "FINISHED", ended: float | None = None) -> None:
        self.client.set_terminated(run_id, status, _milliseconds(ended))

    def _is_there(self, run_id: str) -> bool:
        try:
            return self.client.get_run(run_id).info.lifecycle_stage == "active"
        except MlflowException as error:
            if error.error_code == "RESOURCE_DOES_NOT_EXIST":
                return False
            raise

    def log(
        self,
        run_id: str,
        params: Mapping[str, Any] | None = None,
        metrics: Mapping[str, float | None] | None = None,
        tags: Mapping[str, Any] | None = None,
    ) -> None:
        """Log values in one call. Undefined metrics are left out."""
        now = _milliseconds(None)
        self.client.log_batch(
            run_id,
            [
                Metric(key, value, now, 0)
                for key, value in (metrics or {}).items()
                if value is not None
            ],
            [Param(key, scrub(str(value))) for key, value in (params or {}).items()],
            [RunTag(key, scrub(str(value))) for key, value in (tags or {}).items()],
        )

    def log_json(self, run_id: str, name: str, value: Any) -> None:
        self.client.log_text(run_id, scrub(json.dumps(value, indent=1, default=str)), name)

    def search(self, condition: str = "") -> list[Run]:
        """This home's runs that meet a condition, newest first."""
        query = " and ".join(filter(None, [f"tags.`{HOME_TAG}` = '{self.home.id}'", condition]))
        runs: list[Run] = []
        token = None
        while not runs or token:
            page = self.client.search_runs([self.experiment_id], query, page_token=token)
            if not page:
                break
            runs += page
            token = page.token
        return runs

    def close_abandoned(self) -> None:
        """Close the runs that a killed process left open. The caller holds the home's lock."""
        for run in self.search("attributes.status = 'RUNNING'"):
            self.end(run.info.run_id, "KILLED")


def _milliseconds(seconds: float | None) -> int:
    return int(1000 * (time.time() if seconds is None else seconds))
