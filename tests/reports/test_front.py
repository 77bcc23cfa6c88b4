from datetime import UTC, date, datetime, timedelta

import pytest

from splitvote.promotion import Version
from splitvote.reports.front import front_page
from splitvote.reports.render import as_html, as_markdown
from splitvote.reports.routes import Routes
from splitvote.results import Alert, Outcome, Problem
from splitvote.settings import Settings
from splitvote.settings.scale import PAPERS_SCALE
from support.pages import Parsed

DAY = date(2026, 3, 10)
CHAMPION = Version(
    version=4, day=DAY, trained_to=date(2026, 3, 2), trained_rows=9, fingerprint="", promoted=True
)


def scored(day=DAY, level=0, **fields):
    tier = PAPERS_SCALE.root[level]
    named = tier.model_dump(include={"name", "colour", "action"})
    alert = Alert(
        tier=tier.id, level=level, reasons=["conflicts"], why="The reason. More.", **named
    )
    return Outcome(day=day, alert=alert, run_id="f" * 32, **fields)


def page_of(*outcomes, now=datetime(2026, 3, 11, 2, tzinfo=UTC), **settings):
    by_day = {outcome.day: outcome for outcome in outcomes}
    return front_page(by_day, CHAMPION, now, Settings(**settings), Routes("1", "detector"))


def text_of(page):
    return Parsed(as_html(page)).text


@pytest.mark.parametrize(
    ("level", "headline", "to_do"),
    [
        (0, "Negligible: no action needed", "Nothing. The day"),
        (2, "Warning: needs a look", "splitvote hosts --day 2026-03-10"),
        (4, "High priority: act now", "Call whoever is on duty"),
    ],
)
def test_it_says_what_why_and_what_to_do(level, headline, to_do):
    text = text_of(page_of(scored(level=level)))
    for expected in (headline, to_do, "The reason.", "Version 4", "9 days", "2026-03-11 02:00 UTC"):
        assert expected in text
    assert "More." not in text


def test_a_day_without_data_is_no_all_clear():
    missing = Outcome(day=DAY, status="no_data", message="Check the sensor.")
    text = text_of(page_of(scored(DAY - timedelta(1)), missing))
    assert "not an all-clear" in text and "Check the sensor." in text
    assert "no action needed" not in text


def test_half_a_calm_day_is_no_all_clear():
    half = scored(incomplete=True, problems=[Problem(kind="incomplete", message="Half came.")])
    text = text_of(page_of(half))
    assert "Negligible (incomplete day)" in text and "Half came." in text
    assert "no action needed" not in text


def test_gaps_count_from_the_first_day():
    missing = Outcome(day=DAY - timedelta(1), status="no_data")
    page = page_of(scored(DAY - timedelta(4)), missing, scored())
    assert page.pictures[-1].words.endswith("Days without a result: 3.")


def test_it_expires_when_the_next_result_is_overdue():
    expires = page_of(scored(), timezone="Asia/Tokyo").expires
    assert expires == datetime(2026, 3, 12, 15, tzinfo=UTC)
    before = page_of(scored(), now=expires - timedelta(seconds=1), timezone="Asia/Tokyo")
    after = page_of(scored(), now=expires, timezone="Asia/Tokyo")
    assert before.title == "2026-03-10 · Negligible"
    assert after.title.startswith("Out of date") and after.pictures[0].name == "stale"
    assert "no action needed" not in text_of(after)


def test_a_day_in_the_future_does_not_hide_the_present():
    assert page_of(scored(level=4), scored(date(2062, 1, 1))).title == "2026-03-10 · High priority"


def test_a_new_home_says_so():
    assert "No results yet" in text_of(page_of())


def test_a_year_gives_thirty_links_that_fit_in_a_description():
    page = page_of(*(scored(DAY - timedelta(back), back % 5) for back in range(365)))
    markdown = as_markdown(page, 8000, locate=lambda picture: "x" * 90)
    assert markdown.count("\n|[") == 30
