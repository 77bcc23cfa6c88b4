"""Putting a page on a run: as its description, and as a file among its artifacts."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from pathlib import Path

from splitvote.explain import explain
from splitvote.home import Home
from splitvote.night.detection import Findings
from splitvote.reports.day import day_page
from splitvote.reports.page import Link, Page, Picture
from splitvote.reports.profiles import training_profiles
from splitvote.reports.render import as_html, as_markdown
from splitvote.reports.routes import REPORT, Routes
from splitvote.tracking.registry import MODEL_NAME, Registry
from splitvote.tracking.runs import DESCRIPTION
from splitvote.tracking.store import Store

log = logging.getLogger(__name__)


#: A run's description is a tag, and MLflow cuts tags off here.
_LONGEST_TAG = 8000


@contextmanager
def drawing(what: str) -> Iterator[None]:
    """Draw a page, or warn. A page is never worth an alert that does not go out."""
    try:
        yield
    except Exception as error:
        log.warning("%s could not be drawn. %s", what, explain(error))


def routes_of(store: Store) -> Routes:
    return Routes(store.experiment_id, MODEL_NAME)


def _describe_run(store: Store, run_id: str, page: Page, links: Sequence[Link]) -> None:
    """Make the page the run's description. MLflow shows pictures there only from artifacts."""

    def path(picture: Picture) -> str:
        return f"pictures/{picture.name}.svg"

    # The renderers have scrubbed each piece of text. Scrubbing markup as a whole could break it.
    for picture in page.pictures:
        store.client.log_text(run_id, picture.svg, path(picture))
    text = as_markdown(
        page, _LONGEST_TAG, links, lambda each: f"get-artifact?path={path(each)}&run_uuid={run_id}"
    )
    store.client.set_tag(run_id, DESCRIPTION, text)


def log_page(
    store: Store, run_id: str, page: Page, name: str = REPORT, links: Sequence[Link] = ()
) -> str:
    """Put the page on the run in both forms. Returns the HTML."""
    html = as_html(page)
    store.client.log_text(run_id, html, name)
    file = Link("Open the whole page", routes_of(store).file(run_id, name))
    _describe_run(store, run_id, page, [file, *links])
    return html


def report_file(home: Home, day: date) -> Path:
    return home.reports / f"{day}.html"


def report_day(store: Store, registry: Registry, findings: Findings, sources: dict) -> None:
    """Put the day's report on its run, and in the home's reports."""
    home, outcome, version = store.home, findings.outcome, findings.version
    assert outcome.day is not None and outcome.run_id is not None
    file = report_file(home, outcome.day)
    file.unlink(missing_ok=True)  # If drawing fails, no report is better than the last result's.
    links = [Link("Front page", route) for route in [home.recall("front_page")] if route]
    training, profiles = outcome.training, []
    if version:
        scorer = registry.training(version)
        training = training or scorer
        profiles = training_profiles(home, version, scorer.train_days, outcome.day)
        links.append(Link("Model card", routes_of(store).version(version.version)))
    page = day_page(findings, training, profiles, sources, home.settings, home.key)
    home.write(file, log_page(store, outcome.run_id, page, links=links))
