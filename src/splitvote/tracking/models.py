"""Saving models for MLflow, with skops and never with pickle."""

import os
import platform
import tempfile
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import mlflow.pyfunc
import mlflow.sklearn
import skops.io
from mlflow.entities import LoggedModel, LoggedModelOutput

from splitvote.detector import Detector
from splitvote.estimators import TRUSTED_TYPES
from splitvote.home import FORMAT
from splitvote.tracking import loader
from splitvote.tracking.store import Store

# Otherwise MLflow copies the project files of whatever folder the command ran in.
os.environ.setdefault("MLFLOW_UV_AUTO_DETECT", "false")

# splitvote itself is left out on purpose: it is on no index, so that name could be anybody's.
_LIBRARIES = ("mlflow", "numpy", "pandas", "scikit-learn", "scipy", "skops")
_ENVIRONMENT = {
    "name": "splitvote",
    "dependencies": [
        f"python={platform.python_version()}",
        "pip",
        {"pip": [f"{name}=={version(name)}" for name in _LIBRARIES]},
    ],
}


def log_cell_model(store: Store, run_id: str, model: Any) -> None:
    """Log a cell's pipeline, to be loaded as `runs:/RUN/model`."""

    def save(folder: Path) -> None:
        mlflow.sklearn.save_model(
            model,
            str(folder),
            conda_env=_ENVIRONMENT,
            serialization_format="skops",
            skops_trusted_types=list(TRUSTED_TYPES),
        )

    _log(store, run_id, "model", save)


def log_detector(store: Store, run_id: str, detector: Detector) -> LoggedModel:
    """Log the three models as one."""

    def save(folder: Path) -> None:
        file = folder.with_name(loader.FILE)
        skops.io.dump({"format": FORMAT, "models": vars(detector)}, file)
        # It has no signature, since MLflow would then refuse counts that come as whole numbers.
        mlflow.pyfunc.save_model(
            str(folder),
            loader_module=loader.__name__,
            data_path=str(file),
            conda_env=_ENVIRONMENT,
        )

    return _log(store, run_id, "detector", save)


def _log(store: Store, run_id: str, name: str, save: Callable[[Path], None]) -> LoggedModel:
    client = store.client
    with tempfile.TemporaryDirectory(dir=store.home.scratch) as scratch:
        folder = Path(scratch, name)
        save(folder)
        model = client.create_logged_model(store.experiment_id, name, source_run_id=run_id)
        client.log_outputs(run_id, [LoggedModelOutput(model.model_id, step=0)])
        client.log_model_artifacts(model.model_id, str(folder))
    client.finalize_logged_model(model.model_id, "READY")
    return model
