"""The sections on when and where a day's flagged connections were."""

import pandas as pd

from splitvote.alerts.behaviour import HABITS
from splitvote.alerts.hosts import is_flagged, short_list
from splitvote.alerts.signals import signal_rows
from splitvote.privacy import pseudonym, scrub
from splitvote.reports.page import Block, Paragraph, Section, Table
from splitvote.reports.plots import hours_plot
from splitvote.reports.words import number

_LISTED = 6
_LONGEST_NAME = 40
_COUNTS = {
    "flagged": "Flagged",
    "conflicts": "Conflicts",
    "blind_spots": "Blind spots",
    "rows": "All connections",
}


def hosts_section(hosts: pd.DataFrame, key: bytes) -> Section:
    rows = [
        [
            pseudonym(host.host, key),
            ("ours" if host.own else "outside") + _surging(host.surge, host.surge_in),
            ", ".join(map(str, host.ports)) if isinstance(host.ports, list) else "–",
            *map(number, (host.flagged, host.usual_flagged, host.rows)),
        ]
        for host in short_list(hosts, _LISTED).itertuples()
    ]
    blocks: list[Block] = [Paragraph("No flagged connection has a source address.")]
    if rows:
        note = (
            "A connection is flagged if any model calls it an attack. Hosts go by stand-in names "
            "that stay the same from day to day, and `splitvote hosts` shows their addresses."
        )
        headers = ["Host", "Whose", "To ports", "Flagged", "Usually", "All connections"]
        blocks = [Paragraph(note), Table(headers, rows, left=3)]
    return Section("Hosts to look at first", blocks)


def _surging(surge: bool, counted: str | None) -> str:
    """A surge in a habit is named, since the flagged connections beside it may be few."""
    if counted in HABITS:
        return f", surging in {HABITS[counted]}"
    return ", surging" if surge else ""


def traffic_sections(records: pd.DataFrame, verdicts: pd.DataFrame, timezone: str) -> list[Section]:
    """By hour, by service and by port, as far as the records have those columns."""
    kinds = pd.DataFrame({"flagged": is_flagged(verdicts), **signal_rows(verdicts)})
    flagged = kinds[kinds["flagged"]].astype(int)

    def count_by(values: pd.Series) -> pd.DataFrame:
        counts = flagged.groupby(values[kinds["flagged"]]).sum()
        totals = values.value_counts()
        return counts.reindex(totals.index, fill_value=0).assign(rows=totals)

    sections = []
    hours = count_by(records["start_time"].dt.tz_convert(timezone).dt.hour)
    if len(hours):
        plot = hours_plot(hours.reindex(range(24), fill_value=0), timezone)
        sections.append(Section("Hour by hour", [plot]))
    columns = {"Service": "service", "Destination port": "destination_port"}
    tables = [_main(title, count_by(records[column])) for title, column in columns.items()]
    if tables := [table for table in tables if table.rows]:
        sections.append(Section("Services and ports with the most flagged connections", tables))
    return sections


def _main(title: str, counts: pd.DataFrame) -> Table:
    first = counts.nlargest(_LISTED, ["flagged", "rows"])[list(_COUNTS)]
    rows = [[_name(value), *map(number, figures)] for value, *figures in first.itertuples()]
    return Table([title, *_COUNTS.values()], rows)


def _name(value: str | float) -> str:
    if not isinstance(value, str):
        return f"{value:.0f}"
    name = scrub(value)  # Before it is cut, since half an address would not be recognised.
    return name if len(name) <= _LONGEST_NAME else f"{name[:_LONGEST_NAME]}…"
