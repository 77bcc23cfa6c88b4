"""Printing days' outcomes, and the exit code that they add up to."""

import json
from collections.abc import Sequence
from typing import Any

from rich import box
from rich.table import Table
from rich.text import Text

from splitvote.cli.terminal import err, out, printable, say
from splitvote.results import (
    Cell,
    Detection,
    Figures,
    Handled,
    LabelOutcome,
    Outcome,
    Rows,
    Training,
)
from splitvote.settings.scale import Scale, Tier

_STYLES = {"black": "bold", "orange": "bold dark_orange", "purple": "bold magenta"}


def lines_of(handled: Handled) -> list[Outcome]:
    """One line for each day. A refused file takes its day's status, or has a line of its own."""
    days = {outcome.day: outcome.model_copy() for outcome in handled.days}
    dayless = []
    for file in handled.rejected:
        day = max(file.days, default=None)
        line = days.setdefault(day, Outcome(day=day)) if day else Outcome(day=None)
        dayless += [] if day else [line]
        line.status, line.message = "rejected", " ".join(filter(None, [line.message, file.message]))
    return [*dayless, *sorted(days.values(), key=lambda line: str(line.day))]


def exit_code(handled: Handled, scale: Scale, fail_on: Tier | None = None) -> int:
    """The lowest code above 0 that applies."""
    if handled.failures:
        return 1
    if handled.rejected:
        return 2
    if any(outcome.status != "ok" for outcome in handled.days):
        return 3
    levels = [outcome.alert.level for outcome in handled.days if outcome.alert]
    return 4 if fail_on and max(levels, default=-1) >= scale.level(fail_on) else 0


def print_json(value: Any) -> None:
    print(json.dumps(value, default=str, allow_nan=False), flush=True)


def show(handled: Handled, scale: Scale, as_json: bool) -> None:
    """Print the results on stdout, and what went wrong on stderr."""
    for labels in handled.labels:
        if labels.status == "ok":
            say(describe_labels(labels), "dim", err)
    if as_json:
        for line in lines_of(handled):
            print_json(line.model_dump(mode="json"))
    elif len(handled.days) == 1:
        _show_day(handled.days[0], scale)
    elif handled.days:
        show_days(handled.days)
    for file in handled.rejected:
        say(f"Refused: {file.message}", "red", err)
    for failure in handled.failures:
        say(f"Failed: {failure}", "red", err)


def table(*headers: str, left: int = 1, title: str | None = None) -> Table:
    """A compact table whose first `left` columns are text and whose others are figures."""
    made = Table(
        box=box.SIMPLE_HEAD, title=title, title_justify="left", show_edge=False, pad_edge=False
    )
    for position, header in enumerate(headers):
        made.add_column(header, justify="left" if position < left else "right", overflow="fold")
    return made


def show_table(made: Table) -> None:
    out.print(made, soft_wrap=False)


def coloured(name: str, colour: str) -> Text:
    """A tier's name in its colour. Green is a warning here, so the name is never left out."""
    return Text(printable(name), _STYLES.get(colour, f"bold {colour}"))


def headline(outcome: Outcome) -> Text:
    if outcome.alert:
        text = coloured(outcome.alert.name, outcome.alert.colour)
    else:
        text = Text(outcome.headline, "bold reverse")
    return text + Text(" (incomplete)" if outcome.incomplete else "")


def figure(value: float | None, spec: str, scale: float = 1) -> str:
    return "–" if value is None else format(value * scale, spec)


def show_days(days: Sequence[Outcome]) -> None:
    """A line for each day, and then their problems."""
    if all(day.status == "ok" and day.alert is None for day in days):
        for day in days:
            say(
                f"{day.day}  {describe_rows(day.rows)}" if day.rows else f"{day.day}  {day.message}"
            )
        return
    made = table(
        "day", "alert", "raised by", "rows", "version", "conflicts %", "blind spots %", left=3
    )
    for day in days:
        detection = day.detection
        made.add_row(
            str(day.day),
            headline(day),
            ", ".join(day.alert.reasons).replace("_", " ") if day.alert else "",
            f"{day.rows.kept:,}" if day.rows else "–",
            str(detection.version) if detection else "–",
            figure(detection.conflict_percent if detection else None, ".2f"),
            figure(detection.blind_spot_percent if detection else None, ".2f"),
        )
    show_table(made)
    for day in days:
        for problem in day.problems:
            say(f"{day.day}: {problem.message}", "yellow")


def _show_day(day: Outcome, scale: Scale) -> None:
    say(f"{day.day}  {describe_rows(day.rows)}" if day.rows else day.day, "bold")
    if day.training:
        _show_training(day.training)
    if day.detection:
        _show_detection(day.detection, scale)
    if day.surge and day.alert and "surge" not in day.alert.reasons:
        say(f"  surge        {day.surge.message}")
    if day.alert or day.status != "ok":
        colour = f" ({day.alert.colour})" if day.alert else ""
        out.print(Text.assemble("\nAlert: ", headline(day), colour))
    if day.alert:
        say(day.alert.why)
    for message in [problem.message for problem in day.problems] or [day.message or ""]:
        if message:
            say(message, "yellow")


def describe_rows(rows: Rows) -> str:
    kinds = f"{rows.attack:,} attack, {rows.normal:,} normal, {rows.unlabelled:,} unlabelled"
    return f"{rows.kept:,} rows kept ({kinds}), {rows.quarantined:,} quarantined"


def describe_labels(file: LabelOutcome) -> str:
    counts = f"{file.matched:,} matched, {file.changed:,} changed, {file.unmatched:,} unmatched"
    return f"{file.file}: {counts}" + (f" ({file.message})" if file.message else "")


def grid_table(cells: Sequence[Cell], baseline: Figures, seconds: bool = False) -> Table:
    """Classifiers down and scalers across, beside the trivial baseline."""
    scalers = list(dict.fromkeys(cell.scaler for cell in cells))
    made = table("accuracy % / " + ("seconds" if seconds else "MCC"), *scalers)

    def entry(figures: Figures) -> str:
        if isinstance(figures, Cell) and figures.error:
            return "failed"
        second = getattr(figures, "seconds", None) if seconds else figures.mcc
        return f"{figure(figures.accuracy, '.2f', 100)} / {figure(second, '.2f')}"

    for classifier in dict.fromkeys(cell.classifier for cell in cells):
        made.add_row(classifier, *(entry(cell) for cell in cells if cell.classifier == classifier))
    made.add_row("commoner class", *[entry(baseline)] * len(scalers), style="dim")
    return made


def _show_training(training: Training) -> None:
    say(
        f"\nTrained on {training.train_rows:,} rows and tested on {training.test_rows:,}, "
        f"{len(training.grid)} cells in {training.grid_seconds:.1f} s"
    )
    show_table(grid_table(training.grid, training.baseline))
    verdict = "promoted" if training.promoted else "not promoted"
    say(f"Detector version {training.version}: {verdict}")


def _show_detection(detection: Detection, scale: Scale) -> None:
    allowed = f", leaving out {detection.allowed:,} allowed" if detection.allowed else ""
    say(f"\nVersion {detection.version} scored {detection.scored:,} rows{allowed}")
    tiers = {tier.id: coloured(tier.name, tier.colour) for tier in scale.root}
    for name, count, percent, tier in [
        ("conflicts", detection.conflicts, detection.conflict_percent, detection.tier),
        (
            "blind spots",
            detection.blind_spots,
            detection.blind_spot_percent,
            detection.blind_spot_tier,
        ),
    ]:
        line = f"  {name:<12} {count:,} ({figure(percent, '.2f')}%)  "
        out.print(Text(line) + tiers.get(tier or "", Text(tier or "no tier")))
    if detection.figures and detection.right:
        mccs = ", ".join(
            f"{name} {figure(each.mcc, '.2f')}" for name, each in detection.figures.items()
        )
        against = (
            "agreement with Suricata" if detection.measure == "agreement" else "against labels"
        )
        say(f"  MCC          {mccs} ({against})")
        right = detection.right["conflicts"]
        say(
            f"  who was right on {right.labelled:,} labelled conflicts: "
            f"fnn {right.fnn:,}, wknn {right.wknn:,}, arbiter {right.arbiter:,}"
        )
