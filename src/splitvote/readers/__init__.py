"""Turning the files that people have into records, labels and alerts."""

from splitvote.readers.batch import Batch
from splitvote.readers.dates import day_from_name
from splitvote.readers.records import read
from splitvote.readers.sources import Source, find_sources

__all__ = ["Batch", "Source", "day_from_name", "find_sources", "read"]
