"""The Prefect flows. Each takes the home's lock, and returns what it handled."""

from splitvote.flows.daily import daily
from splitvote.flows.detect import detect
from splitvote.flows.ingest import ingest
from splitvote.flows.label import label
from splitvote.flows.train import train

__all__ = ["daily", "detect", "ingest", "label", "train"]
