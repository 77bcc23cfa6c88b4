"""Joining new rows to what a day already holds, and publishing the result."""

import logging
from dataclasses import dataclass, field
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from splitvote.digest import digest
from splitvote.errors import InputError
from splitvote.features import derive_features
from splitvote.intake.identity import CONTENT, row_hashes, rows_digest, table_row_ids
from splitvote.intake.parts import Part
from splitvote.intake.screening import spell_out
from splitvote.lake import Lake
from splitvote.lake.tables import QUARANTINE, RECORDS, conform
from splitvote.schema import CONNECTION_COLUMNS, FEATURES

log = logging.getLogger(__name__)

_LEAST_REPLACEMENT = 0.05
_LOGGED = tuple(name for name in CONTENT if name not in FEATURES)


@dataclass
class _Day:
    """A day's rows while they are being changed."""

    kind: str
    records: pa.Table = field(default_factory=RECORDS.empty_table)
    quarantine: pa.Table = field(default_factory=QUARANTINE.empty_table)
    #: For each file by name: its validation and, for a table, the fingerprint and number of rows.
    sources: dict[str, dict[str, Any]] = field(default_factory=dict)

    def main_sources(self) -> list[str]:
        return [name for name, source in self.sources.items() if not source.get("is_spill")]

    def drop(self, name: str) -> None:
        others = pc.field("source_file") != name
        self.records, self.quarantine = self.records.filter(others), self.quarantine.filter(others)
        self.sources.pop(name, None)


def merge_day(
    lake: Lake, day: date, parts: list[Part], *, replace: bool, append: bool, named: bool
) -> dict[str, str]:
    """Add the parts to a day, which the user may have `named`. Returns the refusals, by file."""
    note = lake.records.note(day)
    current = _stored(lake, day, note) if note else _Day(parts[0].kind)
    if replace and (whole := [part for part in parts if not part.is_spill]):
        current = _make_way(current, whole, named)

    refused = {part.shown: _other_kind(part) for part in parts if part.kind != current.kind}
    parts = [part for part in parts if part.kind == current.kind]
    if current.kind == "zeek":
        _add_logs(current, parts)
    else:
        added: dict[str, Part] = {}
        for part in parts:
            try:
                _add_table(current, part, added, replace=replace, append=append)
            except InputError as error:
                refused[part.shown] = str(error)
    if parts:
        _publish(lake, day, current, note)
    return refused


def _stored(lake: Lake, day: date, note: dict[str, Any]) -> _Day:
    # The quarantine is published first, so after a crash it may be ahead of the records.
    quarantine = lake.quarantine.read(day)
    known = pc.field("source_file").isin(list(note["sources"]))
    return _Day(note["kind"], lake.records.read(day), quarantine.filter(known), note["sources"])


def _make_way(current: _Day, parts: list[Part], named: bool) -> _Day:
    """What is left of a day when these parts take its place."""
    kind, day = parts[0].kind, parts[0].day
    if kind == current.kind == "table":
        if any(part.name not in current.sources for part in parts):  # Else they are corrections.
            for name in current.main_sources():
                current.drop(name)
        return current
    # A small log that is mostly yesterday's long connections must not cost yesterday its rows.
    if kind == current.kind and not named:
        rows = sum(len(part.records()) for part in parts)
        if rows < _LEAST_REPLACEMENT * len(current.records):
            log.warning("%s: only %d rows came, so they were merged. --day replaces it.", day, rows)
            return current
    return _Day(kind)


def _other_kind(part: Part) -> str:
    held = "a table" if part.kind == "zeek" else "Zeek logs"
    return (
        f"{part.shown}: {part.day} already has rows from {held}, and the two kinds cannot be "
        "mixed in a day. Pass --replace to put this file in their place."
    )


def _add_table(
    current: _Day, part: Part, added: dict[str, Part], *, replace: bool, append: bool
) -> None:
    records = part.records()
    fingerprint = rows_digest(row_hashes(records))
    if any(source["digest"] == fingerprint for source in current.sources.values()):
        added.setdefault(part.name, part)
        return
    quarantine = part.quarantine()
    rows = len(records) + len(quarantine)
    before = current.sources.get(part.name)
    if part.name in added:
        raise InputError(
            f"{part.shown}: {added[part.name].shown} has the same name and day but other rows. "
            "Rename one and pass --append to keep both."
        )
    if before and rows < before["rows"] and not replace:
        raise InputError(
            f"{part.shown}: it has {rows:,} rows, but the file of that name stored for {part.day} "
            f"had {before['rows']:,}, so it may be half copied. Pass --replace if it is right."
        )
    if not (before or append or part.is_spill) and current.main_sources():
        raise InputError(
            f"{part.shown}: {part.day} already has other rows, from "
            f"{', '.join(current.main_sources())}. Pass --replace to put this file in their "
            "place, or --append (or set ingest.append) to add it to them."
        )
    current.drop(part.name)
    current.records = pa.concat_tables([current.records, records])
    current.quarantine = pa.concat_tables([current.quarantine, quarantine])
    current.sources[part.name] = {
        "digest": fingerprint,
        "rows": rows,
        "is_spill": part.is_spill,
        **part.validation,
    }
    added[part.name] = part


def _add_logs(current: _Day, parts: list[Part]) -> None:
    """Merge by uid. A connection that comes again is the newer one, but keeps a label it had."""
    tables, failed = [current.records], [current.quarantine]
    for part in parts:
        records, clashes = _set_clashes_aside(part.records())
        tables.append(records)
        failed += [part.quarantine(), clashes]
        current.sources[part.name] = part.validation
    merged = pa.concat_tables(tables)
    codes, uids = pd.factorize(merged["row_id"].to_pandas())
    if len(uids) < len(merged):
        latest = pd.DataFrame({"at": np.arange(len(merged)), "label": merged["label"].to_numpy()})
        latest = latest.groupby(codes).last()
        merged = _with_columns(merged.take(latest["at"].to_numpy()), latest[["label"]])
    current.records = merged
    quarantine = pa.concat_tables(failed).to_pandas().drop_duplicates(["line", "reason", "text"])
    current.quarantine = conform(quarantine, QUARANTINE)


def _set_clashes_aside(records: pa.Table) -> tuple[pa.Table, pa.Table]:
    """Quarantine rows that reuse a uid of their own file for another connection."""
    clashes = np.zeros(len(records), bool)
    repeated = records["row_id"].to_pandas().duplicated().to_numpy()
    if repeated.any():
        copies = pd.Series(row_hashes(records, CONNECTION_COLUMNS)).duplicated().to_numpy()
        clashes = repeated & ~copies
    rows = records.filter(clashes).drop_columns(list(FEATURES)).to_pandas()
    rows = rows.assign(reason="its uid belongs to another connection", text=spell_out(rows))
    return records.filter(~clashes) if len(rows) else records, conform(rows, QUARANTINE)


def _publish(lake: Lake, day: date, current: _Day, note: dict[str, Any] | None) -> None:
    records = current.records
    if current.kind == "zeek":
        fingerprint = rows_digest(row_hashes(records, _LOGGED))
    else:
        fingerprint = digest(sorted(source["digest"] for source in current.sources.values()))
    if note and (note["digest"], note["quarantined"]) == (fingerprint, len(current.quarantine)):
        return

    ties = ["row_id"] if current.kind == "zeek" else ["source_file", "line"]
    records = current.records = records.sort_by(
        [(name, "ascending") for name in ("start_time", *ties)]
    )
    if current.kind == "zeek":
        connections = records.select([*CONNECTION_COLUMNS[1:], "service"]).to_pandas()
        records = _with_columns(records, derive_features(connections))
    else:
        records = records.set_column(0, RECORDS.field("row_id"), table_row_ids(records, day))

    lake.quarantine.write(day, current.quarantine)
    lake.records.write(
        day,
        records,
        kind=current.kind,
        digest=fingerprint,
        rows=len(records),
        labelled=len(records) - records["label"].null_count,
        quarantined=len(current.quarantine),
        sources=current.sources,
    )


def _with_columns(records: pa.Table, columns: pd.DataFrame) -> pa.Table:
    typed = conform(columns, pa.schema([RECORDS.field(name) for name in columns]))
    for name in typed.column_names:
        records = records.set_column(RECORDS.get_field_index(name), name, typed[name])
    return records
