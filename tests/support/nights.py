"""Whole nights in memory, by the backtest's replay."""

from splitvote.backtest import replay
from support.tables import QUICK, configure, day, lake_of, load, write


def run_days(home, folder, tables, settings="", **options):
    """Load a table for each day from Monday on (None is a usual day), and replay them all."""
    home = configure(home, f"{settings}\n{QUICK}")
    load(home, *(write(folder, day(n), table) for n, table in enumerate(tables)), replace=True)
    return list(replay(lake_of(home), home.settings, home.key, **options))


def problems(findings):
    return [problem.kind for problem in findings.outcome.problems]
