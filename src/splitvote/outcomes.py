"""The published alerts: one JSON file a day, which is also the record that the day is done."""

import json
from collections.abc import Iterator, Mapping
from datetime import date
from pathlib import Path

from pydantic import ValidationError

from splitvote.errors import Failure
from splitvote.home import FORMAT, Home, check_format
from splitvote.results import Outcome


class Outcomes(Mapping[date, Outcome]):
    """A home's outcomes by day, oldest first, read when they are asked for."""

    def __init__(self, home: Home) -> None:
        self._home = home

    def _file(self, day: date) -> Path:
        return self._home.alerts / f"{day}.json"

    def __getitem__(self, day: date) -> Outcome:
        file = self._file(day)
        try:
            stored = json.loads(file.read_bytes())
            check_format(stored["format"], file)
            return Outcome.model_validate(stored)
        except FileNotFoundError:
            raise KeyError(day) from None
        except (json.JSONDecodeError, KeyError, ValidationError):
            raise Failure(
                f"{file} is damaged. Restore it, or delete it to have the day scored again."
            ) from None

    def __iter__(self) -> Iterator[date]:
        files = sorted(self._home.alerts.glob("????-??-??.json"))
        return (date.fromisoformat(file.stem) for file in files)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def publish(self, outcome: Outcome) -> None:
        assert outcome.day is not None
        stored = {"format": FORMAT, **outcome.model_dump(mode="json")}
        self._home.write(self._file(outcome.day), json.dumps(stored, indent=1) + "\n")

    def keep_training(self, outcome: Outcome) -> None:
        """Keep what a day's training gave, for its detection, which may be another process."""
        self._home.remember(f"training/{outcome.day}", outcome.model_dump(mode="json"))

    def training(self, day: date) -> Outcome | None:
        stored = self._home.recall(f"training/{day}")
        return stored and Outcome.model_validate(stored)
