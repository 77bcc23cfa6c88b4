"""The tasks of detection."""

from datetime import date

from prefect.artifacts import create_markdown_artifact

from splitvote.home import Home
from splitvote.lake.tables import EVIDENCE, HOSTS, conform
from splitvote.night.detection import examine
from splitvote.notify.announcer import Announcer
from splitvote.outcomes import Outcomes
from splitvote.privacy import scrub
from splitvote.results import Outcome
from splitvote.split import Span
from splitvote.tasks.base import task
from splitvote.tracking.datasets import log_datasets
from splitvote.tracking.front_page import chart_day
from splitvote.tracking.night import open_night
from splitvote.tracking.pages import drawing, report_day
from splitvote.tracking.registry import Registry
from splitvote.tracking.runs import day_tags, log_outcome
from splitvote.tracking.store import Store


@task(task_run_name="score {day}")
def score_day(home: Home, day: date) -> Outcome:
    """Score a day, store its evidence, and log the result on the day's run."""
    store = Store(home)
    registry = Registry(store)
    night = open_night(home, registry)
    findings = examine(night, day, Outcomes(home).training(day))
    outcome, lake = findings.outcome, night.lake
    if findings.evidence is not None:
        lake.evidence.write(day, conform(findings.evidence, EVIDENCE))
    if findings.host_counts is not None:
        lake.hosts.write(day, conform(findings.host_counts, HOSTS))

    before = night.outcomes.get(day)
    resume = outcome.run_id or (before.run_id if before else None)
    with store.run(str(day), day_tags(day), resume) as outcome.run_id:
        note = lake.records.note(day)
        sources = note["sources"] if note else {}
        log_outcome(store, outcome.run_id, outcome, sources)
        if note:
            log_datasets(store, outcome.run_id, day=[Span(day, 0, note["rows"], outcome.digest)])
        with drawing(f"The report of {day}"):
            chart_day(store, outcome)
            report_day(store, registry, findings, sources)
    return outcome


@task()
def publish(home: Home, outcome: Outcome, announcer: Announcer) -> None:
    """Publish the alert. Its file comes last, since that marks the day as done."""
    create_markdown_artifact(
        scrub(_markdown(outcome)),
        key=f"splitvote-alert-{outcome.day}",
        description=f"The alert of {outcome.day}",
    )
    announcer.outcome(outcome)
    Outcomes(home).publish(outcome)


def _markdown(outcome: Outcome) -> str:
    lines = [f"# {outcome.day}: {outcome.headline}"]
    if outcome.alert and outcome.detection:
        lines += [outcome.alert.why, f"Conflict tier: `{outcome.detection.tier}`"]
    return "\n\n".join([*lines, *(problem.message for problem in outcome.problems)])
