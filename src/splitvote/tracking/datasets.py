"""The rows behind a run, as MLflow datasets: which days, which rows, and their fingerprints."""

import json
from collections.abc import Sequence
from dataclasses import asdict

from mlflow.entities import Dataset, DatasetInput, InputTag

from splitvote.digest import digest
from splitvote.reports.words import span
from splitvote.split import Span
from splitvote.tracking.store import Store


def log_datasets(store: Store, run_id: str, **uses: Sequence[Span]) -> None:
    """Log one dataset for each use of rows, such as `training`."""
    inputs = []
    for use, spans in uses.items():
        source = json.dumps({"days": [asdict(each) for each in spans]}, default=str)
        name = f"{use} {span([each.day for each in spans])}"
        dataset = Dataset(name, digest(source), "lake", source, profile=source)
        inputs.append(DatasetInput(dataset, [InputTag("mlflow.data.context", use)]))
    store.client.log_inputs(run_id, inputs)
