"""Synthetic networks, for the demo, the tests and the benchmarks."""

from splitvote.synthetic.honeypot import write_honeypot_week

__all__ = ["write_honeypot_week"]
