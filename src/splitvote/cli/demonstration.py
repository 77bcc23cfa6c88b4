"""`demo`: a synthetic week in a home of its own."""

import os
import shlex
import tempfile
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import typer

from splitvote import NO_TELEMETRY
from splitvote.cli.days import exit_code, show
from splitvote.cli.session import working
from splitvote.cli.terminal import err, out, say
from splitvote.errors import InputError
from splitvote.home import Home
from splitvote.settings import PREFIX
from splitvote.synthetic import Outbreak, write_office_day

_ROWS = 20_000
#: Seven working days, so that the demo tells the same story whenever it is run.
_TRAFFIC = [date(2026, 3, number) for number in (2, 3, 4, 5, 6, 9, 10)]


def demo(path: Path | None, seed: int | None, as_json: bool, fail_on: str | None) -> None:
    # Synthetic days must never reach the user's real servers, lake or pagers.
    for name in list(os.environ):
        if (
            name.upper().startswith((PREFIX, "MLFLOW_", "PREFECT_", "OTEL_"))
            and name not in NO_TELEMETRY
        ):
            del os.environ[name]
    home = Home.open(path or tempfile.mkdtemp(prefix="splitvote-demo-"), seed)
    first_day = home.recall("demo")
    if first_day is None and home.root.exists() and any(home.root.iterdir()):
        raise InputError(f"{home.root} is not empty. The demo needs a home of its own.")
    tier = home.settings.scale.find(fail_on) if fail_on else None

    with working(home, wait=False, notify=False) as flows:
        first_day = first_day or str(datetime.now(UTC).date() - timedelta(days=7))
        home.remember("demo", first_day)
        folder = home.root / "synthetic"
        _write_week(folder, date.fromisoformat(first_day), home.settings.seed)
        handled = flows.daily([folder], home=str(home.root), seed=seed, notify=False)
    show(handled, home.settings.scale, as_json)
    where = f"--home {shlex.quote(str(home.root))}"
    advice = (
        "\nThis is a synthetic office, with Suricata's alerts for labels. On the last day one of "
        f"its machines is taken over.\n  splitvote ui {where}      the reports\n"
        f"  splitvote hosts {where}   the machines to look at"
    )
    say(
        advice,
        "",
        err if as_json else out,
    )
    raise typer.Exit(exit_code(handled, home.settings.scale, tier))


def _write_week(folder: Path, first_day: date, seed: int) -> None:
    for offset, like in enumerate(_TRAFFIC):
        outbreak = (
            Outbreak("worm_scan", share=0.01, alarmed=False) if like == _TRAFFIC[-1] else None
        )
        day = first_day + timedelta(days=offset)
        write_office_day(folder, day, seed, _ROWS, outbreak, traffic_of=like)
