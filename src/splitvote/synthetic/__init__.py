"""Synthetic networks, for the demo, the tests and the benchmarks."""

from splitvote.synthetic.honeypot import write_honeypot_week
from splitvote.synthetic.office import OUTBREAK_KINDS, OfficeDay, Outbreak, write_office_day

__all__ = ["OUTBREAK_KINDS", "OfficeDay", "Outbreak", "write_honeypot_week", "write_office_day"]
