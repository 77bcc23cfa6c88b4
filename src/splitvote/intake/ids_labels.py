"""Labels from Suricata. Its alerts are kept, so it does not matter which log comes first."""

import logging
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pyarrow as pa

from splitvote.digest import digest
from splitvote.intake.ids_matching import ENDPOINTS, began, match_alerts
from splitvote.intake.parts import local_days
from splitvote.lake import Lake
from splitvote.lake.tables import IDS_ALERTS, conform
from splitvote.readers import Eve
from splitvote.results import LabelOutcome
from splitvote.schema import KNOWN_ATTACK, NORMAL
from splitvote.settings import Settings, SuricataSettings

log = logging.getLogger(__name__)

#: With this many alerts and no match, the two logs are not about the same traffic.
_LEAST_TO_DOUBT = 20


def add_eve(lake: Lake, eve: Eve, file: str, settings: Settings) -> LabelOutcome:
    """Keep a log's alerts and the minutes that it covers, and label the stored rows by them."""
    alert_days = local_days(began(eve.alerts), settings.timezone)
    minute_days = local_days(eve.event_minutes.to_series(), settings.timezone)
    days = [day.item() for day in np.union1d(alert_days, minute_days)]
    for day in days:
        minutes = _as_minutes(eve.event_minutes.to_series()[minute_days == day])
        _keep(lake, day, eve.alerts[alert_days == day], minutes)

    outcome = LabelOutcome(file=file)
    counted = _counted(eve.alerts, settings.suricata)
    matched = np.zeros(len(counted), bool)
    for day in sorted({near for each in days for near in _around(each) if near in lake.records}):
        before = lake.labels(day)["label"]
        label_day(lake, day, settings.suricata)
        after = lake.labels(day)["label"]
        changed = int((before.fillna(0) != after.fillna(0)).sum())
        outcome.changed += changed
        if changed or day in days:
            outcome.days.append(day)
            matched |= match_alerts(counted, _connections(lake, day)) >= 0
    outcome.matched, outcome.unmatched = int(matched.sum()), int((~matched).sum())
    notes = {
        "alerts do not count under the suricata settings": len(eve.alerts) - len(counted),
        "lines could not be read": eve.unreadable,
    }
    outcome.message = (
        "; ".join(f"{count:,} {what}" for what, count in notes.items() if count) or None
    )
    return outcome


def _keep(lake: Lake, day: date, alerts: pd.DataFrame, minutes: np.ndarray) -> None:
    note = lake.ids_alerts.note(day)
    tables = [conform(alerts, IDS_ALERTS), *([lake.ids_alerts.read(day)] if note else [])]
    merged = pa.concat_tables(tables).to_pandas().drop_duplicates()
    covered = np.union1d(minutes, note["minutes"] if note else minutes).tolist()
    # Alerts are only ever added, so their number tells whether they have changed.
    fingerprint = digest(len(merged), covered)
    if not note or note["digest"] != fingerprint:
        lake.ids_alerts.write(day, conform(merged, IDS_ALERTS), digest=fingerprint, minutes=covered)


def label_day(lake: Lake, day: date, settings: SuricataSettings) -> None:
    """Bring a stored day's IDS labels up to date with its rows, the alerts and the settings."""
    notes = {near: note for near in _around(day) if (note := lake.ids_alerts.note(near))}
    records = lake.records.note(day)
    if not notes or not records:
        return
    digests = [note["digest"] for note in notes.values()]
    basis = digest(records["digest"], digests, settings.model_dump())
    if (lake.ids_labels.note(day) or {}).get("basis") == basis:
        return

    connections = _connections(lake, day)
    alerts = pa.concat_tables(map(lake.ids_alerts.read, notes)).to_pandas()
    alerts = _counted(alerts, settings)
    rows = match_alerts(alerts, connections)
    minutes = np.unique(np.concatenate([np.array(note["minutes"], int) for note in notes.values()]))
    times = connections["start_time"]
    covered = _covered(times, minutes) & connections["source_ip"].notna().to_numpy()
    if (rows < 0).all() and began(alerts).between(
        times.min(), times.max()
    ).sum() >= _LEAST_TO_DOUBT:
        log.warning(
            "%s: none of Suricata's alerts matches a connection, so the day gets no labels from "
            "it. Check that both logs watch the same traffic, and that their clocks agree.",
            day,
        )
        covered[:] = False
    labels = np.where(covered, NORMAL, 0).astype(np.int8)
    labels[rows[rows >= 0]] = KNOWN_ATTACK
    lake.ids_labels.write(
        day,
        pa.table({"row_id": connections["row_id"], "label": pa.array(labels, mask=labels == 0)}),
        basis=basis,
        records=records["digest"],
        digest=digest(labels.tobytes()),
        labelled=int(np.count_nonzero(labels)),
    )


def _connections(lake: Lake, day: date) -> pd.DataFrame:
    columns = ["row_id", "start_time", "duration", "community_id", *ENDPOINTS]
    return lake.records.read(day, columns).to_pandas()


def _counted(alerts: pd.DataFrame, settings: SuricataSettings) -> pd.DataFrame:
    signatures = alerts["signature_id"]
    chosen = alerts["severity"].isin(settings.severities) | signatures.isin(settings.signatures)
    return alerts[chosen & ~signatures.isin(settings.ignore_signatures)]


def _covered(times: pd.Series, event_minutes: np.ndarray) -> np.ndarray:
    """Which times lie between two events with no whole clock hour of silence between them."""
    if not len(event_minutes):
        return np.zeros(len(times), bool)
    minutes = _as_minutes(times)
    before = np.searchsorted(event_minutes, minutes, "right") - 1
    after = np.searchsorted(event_minutes, minutes, "left")
    inside = (before >= 0) & (after < len(event_minutes))
    hours = event_minutes // 60
    return inside & (hours.take(after, mode="clip") - hours.take(before, mode="clip") <= 1)


def _as_minutes(times: pd.Series) -> np.ndarray:
    return times.dt.tz_localize(None).to_numpy().astype("datetime64[m]").astype(np.int64)


def _around(day: date) -> list[date]:
    return [day + timedelta(days=offset) for offset in (-1, 0, 1)]
