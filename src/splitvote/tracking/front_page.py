"""The front page and the model cards. The page is one lasting run, so that links to it hold."""

from datetime import UTC, date, datetime, time

from mlflow.entities import Metric, ViewType

from splitvote.clock import today
from splitvote.links import CLASSIC_VIEW
from splitvote.outcomes import Outcomes
from splitvote.promotion import champion
from splitvote.reports.card import card_page, state_of
from splitvote.reports.front import front_page, latest_day
from splitvote.reports.page import Page
from splitvote.reports.render import as_html, as_markdown
from splitvote.reports.routes import FRONT_PAGE, LATEST_REPORT
from splitvote.results import MODELS, Outcome
from splitvote.tracking.pages import drawing, log_page, report_file, routes_of
from splitvote.tracking.registry import MODEL_NAME, Registry
from splitvote.tracking.runs import DESCRIPTION, day_metrics
from splitvote.tracking.store import HOME_TAG, Store

_KIND = "front_page"
_LONGEST_CARD = 5000
_CHARTED = {
    *("alert_level", "conflict_percent", "blind_spot_percent", "agreed_attacks", "scored"),
    *(f"{model}_mcc" for model in MODELS),
}


def refresh_pages(store: Store, now: datetime) -> None:
    """Bring the front page and the cards up to date. The caller holds the home's lock."""
    home, registry, routes = store.home, Registry(store), routes_of(store)
    with drawing("The front page"):
        run_id = _front_run(store)
        best = champion(registry.versions())
        page = front_page(Outcomes(home), best, now, home.settings, routes)
        log_page(store, run_id, page, FRONT_PAGE)
        if latest := latest_day(Outcomes(home), today(now, home.settings)):
            file = report_file(home, latest)
            lost = as_html(Page(f"{latest} has no report", []))
            report = file.read_text("utf-8") if file.exists() else lost
            store.client.log_text(run_id, report, LATEST_REPORT)
    _refresh_cards(store, registry)


def chart_day(store: Store, outcome: Outcome) -> None:
    """Add a day to the front page's metrics, where MLflow's own charts plot them over time."""
    assert outcome.day is not None
    noon = int(1000 * datetime.combine(outcome.day, time(12), UTC).timestamp())
    first = store.home.recall("first_charted_day", str(outcome.day))
    store.home.remember("first_charted_day", first)
    step = (outcome.day - date.fromisoformat(first)).days
    metrics = [
        Metric(name, value, noon, step)
        for name, value in day_metrics(outcome).items()
        if value is not None and name in _CHARTED
    ]
    store.client.log_batch(_front_run(store), metrics)


def _front_run(store: Store) -> str:
    """The front page's run, which is made if there is none and restored if it was deleted."""
    client, routes = store.client, routes_of(store)
    query = f"tags.`{HOME_TAG}` = '{store.home.id}' and tags.kind = '{_KIND}'"
    found = client.search_runs([store.experiment_id], query, ViewType.ALL, max_results=1)
    if found:
        run_id = found[0].info.run_id
        if found[0].info.lifecycle_stage == "deleted":
            client.restore_run(run_id)
    else:
        run_id = store.start("Front page", {"kind": _KIND})
        store.end(run_id)
        signpost = f"[Start at the front page](#{routes.file(run_id, FRONT_PAGE)}{CLASSIC_VIEW})"
        client.set_experiment_tag(store.experiment_id, DESCRIPTION, signpost)
    store.home.remember("front_page", routes.file(run_id, FRONT_PAGE))
    return run_id


def _refresh_cards(store: Store, registry: Registry) -> None:
    """Write the card of each version that is new, or whose state has changed."""
    versions = registry.versions()
    best, written = champion(versions), store.home.recall("cards", {})
    cards = {}
    for version in versions:
        number, state = str(version.version), state_of(version, best)
        with drawing(f"The model card of version {number}"):
            if written.get(number) != state:
                page = card_page(version, registry.training(version), state, MODEL_NAME)
                card = as_markdown(page, _LONGEST_CARD)
                store.client.update_model_version(MODEL_NAME, number, card)
            cards[number] = state
    store.home.remember("cards", cards)
