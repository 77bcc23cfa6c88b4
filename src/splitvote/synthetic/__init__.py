"""Synthetic networks, for the demo, the tests and the benchmarks."""

from splitvote.synthetic.office import OUTBREAK_KINDS, OfficeDay, Outbreak, write_office_day

__all__ = ["OUTBREAK_KINDS", "OfficeDay", "Outbreak", "write_office_day"]
