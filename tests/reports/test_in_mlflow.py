"""The pages as the tasks and the commands leave them, in a copy of the synthetic week."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from splitvote.lake import Lake
from splitvote.outcomes import Outcomes
from splitvote.privacy import pseudonym
from splitvote.promotion import champion
from splitvote.tracking.front_page import refresh_pages
from splitvote.tracking.registry import MODEL_NAME, Registry
from splitvote.tracking.runs import DESCRIPTION
from splitvote.tracking.store import Store
from support.command import splitvote
from support.pages import Parsed, copy_of, score


@pytest.fixture(scope="module")
def home(week, tmp_path_factory):
    return copy_of(week, tmp_path_factory.mktemp("pages"))


@pytest.fixture
def last(week):
    return Outcomes(week)[max(Outcomes(week))]


def report(home, day):
    return Parsed((home.reports / f"{day}.html").read_text("utf-8"))


def refresh(home):
    with home.lock():
        refresh_pages(Store(home), datetime.now(UTC))


def test_a_report_has_every_part_and_needs_nothing_else(week, last):
    page = report(week, last.day)
    worst = Lake(week.lake_url).hosts.read(last.day)["host"][0].as_py()
    for expected in (
        last.alert.why,
        pseudonym(worst, week.key),
        f"{last.detection.conflict_percent:.2f}%",
        f"{last.detection.confusion['arbiter'].tn:,}",
        "agreement with Suricata",
        "Hour by hour",
        "Destination port",
        "dst_host_srv_count",
        "Seconds to fit and predict",
        "checks passed",
    ):
        assert expected in page.text
    assert worst not in page.text and "accuracy" not in page.text.lower()
    assert not page.names & {"script", "link", "img", "image", "iframe"}
    targets = [value for _, tag in page.tags for name, value in tag.items() if "href" in name]
    assert all(target.startswith("#") for target in targets)


def test_a_model_leads_back_to_its_days(home):
    store = Store(home)
    registry = Registry(store)
    version = registry.versions()[-1]
    inputs = store.client.get_run(version.run_id).inputs.dataset_inputs
    days = {each.tags[0].value: json.loads(each.dataset.source)["days"] for each in inputs}
    assert days.keys() == {"training", "test", "arbiter", "day"}
    trained = [str(day) for day in registry.training(version).train_days]
    assert [each["day"] for each in days["training"]] == trained


def test_the_front_page_charts_each_day(home, week):
    store = Store(home)
    [front] = store.search("tags.kind = 'front_page'")
    history = store.client.get_metric_history(front.info.run_id, "conflict_percent")
    expected = [each.detection.conflict_percent for each in Outcomes(week).values()]
    assert {each.step: each.value for each in history} == dict(enumerate(expected))


def test_the_front_page_keeps_its_route_even_if_deleted(home, week):
    store = Store(home)
    runs = len(store.search())
    store.client.delete_run(store.search("tags.kind = 'front_page'")[0].info.run_id)
    refresh(home)
    assert home.recall("front_page") == week.recall("front_page")
    assert len(store.search()) == runs


def test_a_day_without_data_has_a_report(home, last):
    day = last.day + timedelta(1)
    score(home, day)
    assert "There are no records" in report(home, day).text


def test_a_failure_to_draw_costs_the_report_and_not_the_alert(home, last, monkeypatch, caplog):
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *_, **__: 1 / 0)
    outcome = score(home, last.day)
    refresh(home)
    assert outcome.alert and outcome.detection == last.detection
    assert f"The report of {last.day} could not be drawn" in caplog.text
    assert "The front page could not be drawn" in caplog.text
    assert not (home.reports / f"{last.day}.html").exists()
    assert "no report" in Store(home).client.get_run(outcome.run_id).data.tags[DESCRIPTION]


def test_a_rollback_shows_on_the_cards_and_the_front_page(home):
    store = Store(home)
    old = champion(Registry(store).versions())
    splitvote("models", "rollback", "--home", home.root)
    new = champion(Registry(store).versions())
    for version, state in ((old, "withdrawn"), (new, "champion")):
        card = store.client.get_model_version(MODEL_NAME, str(version.version)).description
        assert f"version {version.version} · {state}" in card
    [front] = store.search("tags.kind = 'front_page'")
    assert f"Version {new.version} is the champion" in front.data.tags[DESCRIPTION]


def test_a_backtest_writes_its_page_and_nothing_in_the_home(week, tmp_path):
    def files():
        return {path: path.stat().st_mtime_ns for path in week.root.rglob("*.*")}

    before, file, first = files(), tmp_path / "backtest.html", min(Outcomes(week))
    splitvote("backtest", "--home", week.root, "--to", first, "--report", file)
    assert files() == before
    assert f"Backtest of {first}" in Parsed(file.read_text("utf-8")).text


def test_a_backtest_refuses_a_bad_path_before_it_starts(week, tmp_path):
    result = splitvote(
        "backtest", "--home", week.root, "--report", tmp_path / "no/a.html", expect=2
    )
    assert "--report" in result.err and not result.out


def test_prune_removes_old_reports_and_keeps_the_front_page(week, tmp_path):
    home = copy_of(week, tmp_path)
    splitvote("prune", "--home", home.root, SPLITVOTE_RETENTION__RUNS_DAYS="5")
    kept = sorted(file.stem for file in home.reports.iterdir())
    assert kept == [str(day) for day in Outcomes(home)][-5:]
    assert Store(home).search("tags.kind = 'front_page'")
