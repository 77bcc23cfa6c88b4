"""Labels that an analyst gives later. They are stored apart, so no new ingest loses them."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from splitvote.digest import digest
from splitvote.lake import Lake
from splitvote.lake.tables import LABELS, conform
from splitvote.results import LabelOutcome


def add_labels(lake: Lake, labels: pd.DataFrame, file: str) -> LabelOutcome:
    """Give stored rows the labels in a table of `row_id` and `label`."""
    outcome = LabelOutcome(file=file)
    waiting = conform(labels, LABELS)
    for day in reversed(lake.records.days()):
        if not len(waiting):
            break
        positions = pc.index_in(waiting["row_id"], lake.records.read(day, ["row_id"])["row_id"])
        found, waiting = waiting.filter(positions.is_valid()), waiting.filter(positions.is_null())
        if not len(found):
            continue
        before = lake.labels(day)["label"].to_numpy()[positions.drop_null().to_numpy()]
        outcome.matched += len(found)
        outcome.changed += int((before != found["label"].to_numpy()).sum())
        outcome.days.insert(0, day)

        if day in lake.analyst_labels:
            given = lake.analyst_labels.read(day)
            kept = given.filter(pc.invert(pc.is_in(given["row_id"], found["row_id"])))
            found = pa.concat_tables([kept, found])
        found = found.sort_by("row_id")
        lake.analyst_labels.write(day, found, digest=digest(found.to_pydict()))
    outcome.unmatched = len(waiting)
    return outcome
