"""`hosts` and `evidence`: what an analyst reads after an alert."""

import csv
import json
import sys
from datetime import date
from typing import Any, Literal

import pandas as pd
import typer
from rich.text import Text

from splitvote.alerts.behaviour import HABITS
from splitvote.alerts.hosts import short_list
from splitvote.cli.days import figure, print_json, show_table, table
from splitvote.cli.terminal import err, printable, say
from splitvote.errors import InputError
from splitvote.home import Home
from splitvote.lake import Lake
from splitvote.lake.shelf import Shelf
from splitvote.outcomes import Outcomes
from splitvote.privacy import pseudonym
from splitvote.results import MODELS

Form = Literal["table", "json", "csv"]

_TABLE_ROWS = 20
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def form(as_json: bool, as_csv: bool) -> Form:
    if as_json and as_csv:
        raise InputError("Choose --json or --csv, not both.")
    return "json" if as_json else "csv" if as_csv else "table"


def show_hosts(home: Home, day: date | None, limit: int, shape: Form) -> None:
    day, stored = _scored(home, Lake(home.lake_url).hosts, day)
    hosts = short_list(stored, limit)
    hosts.insert(1, "pseudonym", [pseudonym(host, home.key) for host in hosts["host"]])
    if hosts.empty:
        say(f"{day}: no host is listed, as no flagged record has a source address.", console=err)
    if shape != "table":
        _export(hosts.assign(day=str(day)), shape)
    elif len(hosts):
        say(
            f"{day}: hosts to look at. A connection is flagged if any model calls it an attack",
            "bold",
        )
        made = table("host", "", "flagged (usual)", "when", "ports", "peers", "uids", left=7)
        for row in _records(_local(hosts, home)):
            notes = ["own" if row["own"] else "outside", "recurring" if row["recurring"] else "new"]
            counts = f"{row['flagged']:,} ({figure(row['usual_flagged'], ',.0f')})"
            others = [
                f"{words}: {row[name]:,} ({figure(row[f'usual_{name}'], ',.0f')})"
                for name, words in HABITS.items()
                if row["surge_in"] == name
            ]
            cells = [
                [row["host"], row["pseudonym"]],
                [*notes, *["SURGE"] * row["surge"]],
                [counts, f"of {row['rows']:,}", *others],
                [row["first_time"], row["last_time"]],
                *(row[name] for name in ("ports", "peers", "uids")),
            ]
            made.add_row(
                *map(_lines, cells), style="bold" if row["surge"] else None, end_section=True
            )
        show_table(made)


def show_evidence(home: Home, day: date | None, limit: int | None, shape: Form) -> None:
    day, evidence = _scored(home, Lake(home.lake_url).evidence, day)
    if shape != "table":
        # Only an analyst's own labels go out in `label`. The table can then come back as labels
        # without making the IDS's word, or the file's, into the analyst's.
        own = evidence["label"].where(evidence["label_source"] == "analyst")
        _export(evidence.assign(stored_label=evidence["label"], label=own)[:limit], shape)
        return
    shown = evidence[: limit or _TABLE_ROWS]
    say(f"{day}: the first {len(shown):,} of {len(evidence):,} conflicts and blind spots", "bold")
    made = table("rank", "kind", "time", "from", "to", "service", "row id", *MODELS, left=7)
    for row in _records(_local(shown, home)):
        target = [row["destination_ip"], row["destination_port"]]
        cells = [row["rank"], row["kind"].replace("_", " "), row["start_time"], row["source_ip"]]
        cells += [
            " ".join(str(part) for part in target if part is not None),
            row["service"],
            row["row_id"],
        ]
        cells += [
            f"{'attack' if row[name] else 'normal'} {row[f'{name}_score']:.2f}" for name in MODELS
        ]
        made.add_row(*(_lines([cell]) for cell in cells))
    show_table(made)


def _scored(home: Home, shelf: Shelf, day: date | None) -> tuple[date, pd.DataFrame]:
    """A scored day's table. Without one the command ends, since an empty list would look calm."""
    outcomes = Outcomes(home)
    day = day or max(outcomes, default=None)
    outcome = outcomes.get(day) if day else None
    if day is None or outcome is None or outcome.detection is None or day not in shelf:
        why = outcome and outcome.message
        say(
            why
            or f"There are no findings for {day or 'any day'}. `splitvote status` lists the days.",
            "red",
            err,
        )
        raise typer.Exit(3)
    return day, shelf.read(day).to_pandas(integer_object_nulls=True)


def _local(rows: pd.DataFrame, home: Home) -> pd.DataFrame:
    times = rows.select_dtypes("datetimetz")
    zone = home.settings.timezone
    return rows.assign(
        **{name: times[name].dt.tz_convert(zone).dt.strftime("%X") for name in times}
    )


def _records(rows: pd.DataFrame) -> list[dict[str, Any]]:
    return json.loads(rows.to_json(orient="records", date_format="iso", date_unit="us"))


def _lines(values: list[Any] | None) -> Text:
    return Text("\n".join(printable(value) for value in values or [] if value is not None))


def _export(rows: pd.DataFrame, shape: Form) -> None:
    records = _records(rows)
    if shape == "json":
        for record in records:
            print_json(record)
        return
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(rows.columns)
    writer.writerows(map(_cell, record.values()) for record in records)


def _cell(value: Any) -> Any:
    """A value as a spreadsheet will show it, and never run it."""
    if isinstance(value, list):
        value = " ".join(map(str, value))
    if isinstance(value, str):
        return "'" * value.lstrip(" ").startswith(_FORMULA_STARTS) + printable(value)
    return value
