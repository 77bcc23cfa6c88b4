"""What people are told. A notice's id follows from its subject, so it is never raised twice."""

from collections.abc import Sequence
from datetime import date

from pydantic import BaseModel

from splitvote.digest import digest
from splitvote.results import Outcome, Problem
from splitvote.settings.scale import ACTIONS, Action

_TITLES = {
    "no_data": "No data",
    "too_few_rows": "Too few rows",
    "no_model": "No model",
    "rejected_file": "File rejected",
    "training_failed": "Training failed",
    "run_failed": "Run failed",
    "candidate_refused": "Candidate refused",
    "stale_champion": "Stale champion",
    "suspect_labels": "Suspect labels",
    "incomplete": "Incomplete day",
}


class Notice(BaseModel):
    """One thing to tell."""

    id: str
    day: date | None
    #: "alert" for a day's tier, "test", or the kind of an operational problem.
    kind: str
    tier: str | None = None
    action: Action
    title: str
    text: str
    hosts: list[str] = []


class Message(BaseModel):
    """What one route is sent at one time: a notice, or a digest of several."""

    id: str
    day: date | None
    tier: str | None
    action: Action
    title: str
    text: str
    link: str
    alerts: list[Notice]


def notice_id(home_id: str, day: date | None, subject: str) -> str:
    return "-".join(filter(None, [str(day or ""), subject, home_id]))


def alert_notice(home_id: str, outcome: Outcome, hosts: Sequence[str]) -> Notice:
    """The notice of a day's alert."""
    alert = outcome.alert
    assert alert is not None
    text = alert.why
    if hosts:
        text += f" Look first at {', '.join(hosts)}: `splitvote hosts --day {outcome.day}`."
    return Notice(
        id=notice_id(home_id, outcome.day, f"alert-{alert.tier}"),
        day=outcome.day,
        kind="alert",
        tier=alert.tier,
        action=alert.action,
        title=f"{outcome.day}: {alert.name}",
        text=text,
        hosts=list(hosts),
    )


def problem_notice(home_id: str, day: date | None, problem: Problem, action: Action) -> Notice:
    """The notice of an operational problem. A day has one of each kind, and each file its own."""
    subject: str = problem.kind
    if problem.kind == "rejected_file":
        subject += f"-{digest(problem.message)[:8]}"
    title = _TITLES[problem.kind]
    return Notice(
        id=notice_id(home_id, day, subject),
        day=day,
        kind=problem.kind,
        action=action,
        title=f"{day}: {title}" if day else title,
        text=problem.message,
    )


def compose(notices: Sequence[Notice], link: str) -> Message:
    """One message of all that waits for a route, headed by the most urgent."""
    notices = sorted(
        notices, key=lambda each: (each.day or date.max, each.kind != "alert", each.id)
    )
    worst = max(notices, key=lambda each: (ACTIONS.index(each.action), each.kind == "alert"))
    days = sorted({each.day for each in notices if each.day})
    title, text, message_id = worst.title, worst.text, worst.id
    if len(notices) > 1:
        is_digest = len(days) > 1
        title += f" (digest of {days[0]} to {days[-1]})" if is_digest else " (and more)"
        text = "\n\n".join(f"{each.title}. {each.text}" for each in notices)
        message_id = f"digest-{digest([each.id for each in notices])}"
    return Message(
        id=message_id,
        day=worst.day,
        tier=worst.tier,
        action=worst.action,
        title=f"splitvote {title}",
        text=f"{text}\n\nDetails: {link}",
        link=link,
        alerts=notices,
    )
