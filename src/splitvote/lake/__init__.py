"""The lake: each day's records, with their labels and what was found in them, as Parquet."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from pyarrow.fs import FileType

from splitvote.digest import digest
from splitvote.errors import Failure
from splitvote.lake.location import locate
from splitvote.lake.patience import patient
from splitvote.lake.shelf import Shelf, put
from splitvote.results import Rows
from splitvote.schema import NORMAL

#: Where a label came from, the most trusted last.
LABEL_SOURCES = ("suricata", "file", "analyst")


class Lake:
    """A lake at a local path, or at a URL such as `s3://bucket/lake`."""

    def __init__(self, url: str) -> None:
        self.url = url
        self._filesystem, self._root = locate(url)
        self.records = self._shelf("records")
        self.quarantine = self._shelf("quarantine")
        self.analyst_labels = self._shelf("labels")
        self.ids_alerts = self._shelf("ids_alerts")
        self.ids_labels = self._shelf("ids_labels")
        self.evidence = self._shelf("conflicts")
        self.hosts = self._shelf("hosts")

    def _shelf(self, name: str) -> Shelf:
        return Shelf(self._filesystem, self._root, name)

    @patient
    def claim(self, home_id: str) -> None:
        """Make sure that no other home writes here: a home's lock reaches only its own machine."""
        marker = f"{self._root}/owner"
        if self._filesystem.get_file_info(marker).type == FileType.NotFound:
            put(self._filesystem, self._root, "owner", home_id.encode())
        with self._filesystem.open_input_stream(marker) as stream:
            if stream.read().decode() != home_id:
                raise Failure(
                    f"The lake at {self._root} belongs to another home, and a lake has one "
                    f"coordinator. Use that home, or delete {marker} if that home is gone."
                )

    def remove(self, day: date) -> None:
        """Remove all that the lake holds of a day. The records go last, so it can be done again."""
        for shelf in reversed([each for each in vars(self).values() if isinstance(each, Shelf)]):
            shelf.remove(day)

    def digest(self, day: date) -> str | None:
        """A fingerprint that changes when the day's rows or labels do. None without rows."""
        note = self.records.note(day)
        if note is None:
            return None
        late = [self.analyst_labels.note(day), self._ids_note(day)]
        return digest(note["digest"], [item and item["digest"] for item in late])

    def may_have_labels(self, day: date) -> bool:
        """False for a day that certainly has none. It reads no rows."""
        note = self.records.note(day)
        return bool(
            note and (note["labelled"] or day in self.analyst_labels or self._ids_note(day))
        )

    def _ids_note(self, day: date) -> dict | None:
        # The IDS's labels line up with the rows by position, so they hold for those rows only.
        note = self.ids_labels.note(day)
        records = note and self.records.note(day)
        fits = note and records and note["records"] == records["digest"] and note["labelled"]
        return note if fits else None

    def labels(self, day: date) -> pd.DataFrame:
        """Each row's `label` (NaN if it has none) and `label_source`. The most trusted wins."""
        layers = {"file": self.records.read(day, ["label"])["label"]}
        if self._ids_note(day):
            layers["suricata"] = self.ids_labels.read(day)["label"]
        if day in self.analyst_labels:
            given = self.analyst_labels.read(day)
            row_ids = self.records.read(day, ["row_id"])["row_id"]
            layers["analyst"] = given["label"].take(pc.index_in(row_ids, given["row_id"]))
        label = np.full(len(layers["file"]), np.nan)
        source = np.full(len(label), -1)
        for code, name in enumerate(LABEL_SOURCES):
            if name in layers:
                values = layers[name].to_numpy().astype(float)
                present = ~np.isnan(values)
                label[present], source[present] = values[present], code
        sources = pd.Categorical.from_codes(source, list(LABEL_SOURCES))
        return pd.DataFrame({"label": label, "label_source": sources})

    def read(self, day: date, columns: Sequence[str] | None = None) -> pd.DataFrame:
        """A day's records in time order, with `label` and `label_source` as `labels` gives them."""
        table = self.records.read(day, None if columns is None else list(columns))
        return table.to_pandas().assign(**self.labels(day))

    def rows(self, day: date) -> Rows:
        """How many rows the day has, of each class."""
        note = self.records.note(day)
        if note is None:
            return Rows()
        return count_rows(self.labels(day)["label"], note["quarantined"])


def count_rows(labels: pd.Series, quarantined: int) -> Rows:
    """The row counts of kept records with these labels, and of those that were set aside."""
    normal, unlabelled = int((labels == NORMAL).sum()), int(labels.isna().sum())
    return Rows(
        read=len(labels) + quarantined,
        kept=len(labels),
        quarantined=quarantined,
        attack=len(labels) - normal - unlabelled,
        normal=normal,
        unlabelled=unlabelled,
    )
