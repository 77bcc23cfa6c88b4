"""Reading and validating one file: which rows are kept, and whether the file is let in at all."""

from dataclasses import dataclass
from datetime import date

import pandas as pd

from splitvote.clock import last_credible_day
from splitvote.errors import InputError
from splitvote.expectations.validation import Validation, validate
from splitvote.lake import count_rows
from splitvote.readers import Source, read
from splitvote.readers.text import LABEL_ADVICE
from splitvote.results import Rows
from splitvote.schema import LABELS
from splitvote.settings import Settings

_LABEL_VALUES = {str(label): float(label) for label in LABELS}


@dataclass(frozen=True)
class Screened:
    """A file that may be stored."""

    source: Source
    kind: str
    kept: pd.DataFrame
    #: `line`, `reason` and `text`, and `start_time` where the row had one.
    quarantined: pd.DataFrame
    validation: Validation

    @property
    def rows(self) -> Rows:
        return count_rows(self.kept["label"], len(self.quarantined))


def screen(source: Source, settings: Settings, today: date) -> Screened | None:
    """Read and validate a file. None if it is no concern of ours; InputError if it is refused."""
    batch = read(source, settings.input, settings.timezone)
    if batch is None:
        return None
    records, unreadable = batch.records, batch.unreadable
    total = len(records) + len(unreadable)
    if not total and batch.kind == "zeek":
        return None  # An hour without connections is no fault of the file.
    most_failed = int(total * settings.ingest.max_bad_percent / 100)
    if len(unreadable) > most_failed:
        raise _too_many(source, settings, len(unreadable), total, _first(unreadable))

    validation = validate(
        records, "connections" if batch.kind == "zeek" else "records", most_failed
    )
    if any(check.column == "label" for check in validation.failed):
        raise _foreign_labels(source, records)
    if validation.failed_rows is None:
        worst = validation.failed[0]
        if worst.column is None:
            raise InputError(f"{source.shown}: {worst.reason}.")
        raise _too_many(source, settings, worst.failed_rows, total, worst.reason)

    reasons = validation.failed_rows.combine_first(_from_the_future(records, today))
    quarantined = _with_failed(unreadable, records, reasons)
    if len(quarantined) > most_failed:
        raise _too_many(source, settings, len(quarantined), total, _first(quarantined))
    if len(reasons):
        records = records.drop(index=reasons.index).reset_index(drop=True)
    labels = records["label"].map(_LABEL_VALUES) if "label" in records else float("nan")
    kept = records.assign(label=labels).astype({"label": float})
    return Screened(source, batch.kind, kept, quarantined, validation)


def timestamps(rows: pd.DataFrame) -> pd.Series | None:
    """The rows' start times, unless they have none or only times of day."""
    times = rows.get("start_time")
    return times if times is not None and isinstance(times.dtype, pd.DatetimeTZDtype) else None


def _from_the_future(records: pd.DataFrame, today: date) -> pd.Series:
    """A reason for each row whose timestamp cannot be right."""
    times = timestamps(records)
    if times is None:
        return pd.Series(dtype="str")
    end = pd.Timestamp(last_credible_day(today), tz="UTC") + pd.Timedelta(days=1)
    return times[times >= end].dt.strftime("its date, %Y-%m-%d, is in the future").astype("str")


def _with_failed(
    unreadable: pd.DataFrame, records: pd.DataFrame, reasons: pd.Series
) -> pd.DataFrame:
    if reasons.empty:
        return unreadable
    rows = records.loc[reasons.index]
    failed = rows.filter(["line", "start_time"]).assign(reason=reasons, text=spell_out(rows))
    return pd.concat([unreadable, failed]).sort_values("line", ignore_index=True)


def spell_out(rows: pd.DataFrame) -> list[str]:
    """Rows as `column=value` text, for the quarantine."""
    values = rows.drop(columns=["line", "source_file"], errors="ignore").to_dict("records")
    return [" ".join(f"{name}={value}" for name, value in row.items()) for row in values]


def _first(failed: pd.DataFrame) -> str:
    return f"the first is line {failed['line'].iloc[0]}: {failed['reason'].iloc[0]}"


def _too_many(source: Source, settings: Settings, bad: int, total: int, cause: str) -> InputError:
    return InputError(
        f"{source.shown}: {bad:,} of {total:,} rows are bad ({cause}). That is above "
        f"{settings.ingest.max_bad_percent:g}%, so none was stored. Mend the file, or raise the "
        "ingest.max_bad_percent setting to quarantine the bad rows and keep the rest."
    )


def _foreign_labels(source: Source, records: pd.DataFrame) -> InputError:
    foreign = records[records["label"].notna() & ~records["label"].isin(list(_LABEL_VALUES))]
    values = ", ".join(repr(value[:30]) for value in foreign["label"].unique()[:5])
    return InputError(
        f"{source.shown}: the label column holds {values} (first on line "
        f"{foreign['line'].iloc[0]}), but labels are 1 for normal and -1 or -2 for an attack. "
        f"{LABEL_ADVICE}"
    )
