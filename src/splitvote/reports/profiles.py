"""The training days' profiles. Each is kept, or every night would read a week of records."""

from collections.abc import Sequence
from datetime import date

from splitvote.home import Home
from splitvote.lake import Lake
from splitvote.promotion import Version
from splitvote.reports.drift import Profile
from splitvote.schema import FEATURES


def training_profiles(
    home: Home, version: Version, train_days: Sequence[date], scored: date
) -> list[Profile]:
    """Profiles of the days that a version learnt from, as far as the lake still has them."""
    lake = Lake(home.lake_url)
    if version.trained_to == scored:
        return [_read(lake, scored, version.trained_rows)]
    profiles = []
    for day in train_days:
        if note := lake.records.note(day):
            kept = home.recall(f"profiles/{day}")
            if not kept or kept["digest"] != note["digest"]:
                kept = {"digest": note["digest"], "profile": _read(lake, day).model_dump()}
                home.remember(f"profiles/{day}", kept)
            profiles.append(Profile(**kept["profile"]))
    return profiles


def _read(lake: Lake, day: date, rows: int | None = None) -> Profile:
    return Profile.of(lake.records.read(day, list(FEATURES)).slice(0, rows).to_pandas())
