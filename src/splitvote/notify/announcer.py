"""Deciding who is told of an outcome or a problem, and when nobody is."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from splitvote.alerts.hosts import NAMED_HOSTS, short_list
from splitvote.errors import Failure
from splitvote.home import Home
from splitvote.lake import Lake
from splitvote.links import front_page
from splitvote.notify.notices import alert_notice, notice_id, problem_notice
from splitvote.notify.outbox import Outbox
from splitvote.privacy import pseudonym
from splitvote.results import Outcome, Problem


@dataclass(frozen=True)
class Announcer:
    """The rules of one run. `notify` is the flag: None leaves it to each day's age."""

    home: Home
    today: date
    notify: bool | None = None
    #: Whether missed nights are being caught up. Their digest lists the calm days too.
    catching_up: bool = False

    def speaks_of(self, day: date | None) -> bool:
        if self.notify is not None:
            return self.notify
        return day is None or (self.today - day).days <= self.home.settings.notify.max_age_days

    def outcome(self, outcome: Outcome) -> None:
        """Queue the day's problems, and its alert unless one as high was raised before."""
        for problem in outcome.problems:
            self.problem(outcome.day, problem)
        if outcome.alert is None or not self.speaks_of(outcome.day):
            return
        outbox = Outbox(self.home)
        higher = self.home.settings.scale.root[outcome.alert.level + 1 :]
        if not any(
            outbox.knows(notice_id(self.home.id, outcome.day, f"alert-{tier.id}"))
            for tier in higher
        ):
            also_as = [self.home.settings.notify.operational_action] if self.catching_up else []
            outbox.add(alert_notice(self.home.id, outcome, self._hosts(outcome)), also_as)

    def problem(self, day: date | None, problem: Problem) -> None:
        if self.speaks_of(day):
            action = self.home.settings.notify.operational_action
            Outbox(self.home).add(problem_notice(self.home.id, day, problem, action))

    def failure(self, error: Failure) -> None:
        """Tell at once of a run that is stopping."""
        with suppress(OSError):  # With a full disk, the missing heartbeat is the alert.
            self.problem(self.today, Problem(kind="run_failed", message=str(error)))
            self.deliver()

    def deliver(self) -> None:
        """Empty the outbox. It needs neither Prefect nor MLflow, which may be what failed."""
        if self.notify is not False:
            Outbox(self.home).deliver(front_page(self.home))

    def _hosts(self, outcome: Outcome) -> list[str]:
        """The first hosts to look at. Each address comes with its name in the reports."""
        shelf = Lake(self.home.lake_url).hosts
        if outcome.day is None or outcome.day not in shelf:
            return []
        hosts = short_list(shelf.read(outcome.day).to_pandas(), NAMED_HOSTS)["host"]
        return [f"{host} ({pseudonym(host, self.home.key)})" for host in hosts]
