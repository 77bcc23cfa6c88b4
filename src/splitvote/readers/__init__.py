"""Turning the files that people have into records, labels and alerts."""

from splitvote.readers.batch import Batch
from splitvote.readers.dates import day_from_name
from splitvote.readers.eve import Eve, read_eve
from splitvote.readers.late_labels import read_labels
from splitvote.readers.records import read
from splitvote.readers.routing import content_kind
from splitvote.readers.sources import Source, find_sources

__all__ = [
    "Batch",
    "Eve",
    "Source",
    "content_kind",
    "day_from_name",
    "find_sources",
    "read",
    "read_eve",
    "read_labels",
]
