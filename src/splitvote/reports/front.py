"""The front page: are we all right?"""

from collections.abc import Mapping
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from splitvote.clock import days_between, today
from splitvote.promotion import Version
from splitvote.reports.alert_plots import banner, strip
from splitvote.reports.page import Block, Link, Page, Paragraph, Section, Table
from splitvote.reports.routes import Routes
from splitvote.reports.verdict import headline, verdict
from splitvote.reports.words import counted, long_date, percent
from splitvote.results import Outcome
from splitvote.settings import Settings

_STRIP_DAYS = 30


def front_page(
    outcomes: Mapping[date, Outcome],
    champion: Version | None,
    now: datetime,
    settings: Settings,
    routes: Routes,
) -> Page:
    """The page as of `now`. It reads only the outcomes that it shows."""
    this_day = today(now, settings)
    updated = f"Last updated {now.astimezone(ZoneInfo(settings.timezone)):%Y-%m-%d %H:%M %Z}."
    detector = Section("The detector in use", [_champion(champion, this_day, routes)])
    known = sorted(outcomes)
    if not known:
        advice = f"Put records in the inbox, or pass them to `splitvote run`. {updated}"
        empty = banner("alert", "No results yet", "No day has been scored.", None)
        return Page("No results yet", [Section("", [empty, Paragraph(advice)]), detector])

    # A file with a wrong date far ahead must not take over the page.
    latest = max((day for day in known if day <= this_day), default=known[-1])
    outcome = outcomes[latest]
    # The next day's result is due on the day after that one has closed.
    good_until = latest + timedelta(days=2 + settings.schedule.grace_hours // 24)
    title, blocks = f"{latest} · {headline(outcome)}", verdict(outcome, settings.scale)
    last = latest
    if this_day > good_until:
        age = (this_day - latest).days
        detail = f"The newest result is {age:,} days old. It says nothing about the network now."
        title = f"Out of date · the newest result is for {latest}"
        blocks.insert(0, banner("stale", "Out of date", detail, None))
        # An archive's last days say more than a month of gaps would.
        last = this_day - timedelta(days=1) if age < _STRIP_DAYS else latest
    else:
        # MLflow shows stored text, which cannot tell that splitvote has stopped. Its reader can.
        warning = f"If today is after {long_date(good_until)}, this page is out of date:"
        blocks.insert(1, Paragraph("no newer day has been scored.", warning))
    links = [Link(f"Open the report of {latest}", routes.run(outcome.run_id or ""))]
    blocks.append(Paragraph(updated, links=links if outcome.run_id else ()))

    days = days_between(last - timedelta(days=_STRIP_DAYS - 1), last)
    recent = {day: outcomes[day] for day in days if day in known}
    plot = strip(days, recent, settings.scale)
    return Page(
        title,
        [
            Section("", blocks),
            Section(f"The {_STRIP_DAYS} days to {last}", [plot]),
            detector,
            Section("Each day's report", [_days_table(recent, routes)]),
        ],
    )


def _champion(champion: Version | None, this_day: date, routes: Routes) -> Block:
    if champion is None:
        return Paragraph("There is none. Days go unscored until one is trained on labelled days.")
    age = counted((this_day - champion.trained_to).days, "day")
    text = (
        f"Version {champion.version} is the champion{', and is pinned' * champion.pinned}. Its "
        f"newest training data is from {champion.trained_to}, {age} before this update."
    )
    return Paragraph(text, links=[Link("Open its model card", routes.version(champion.version))])


def _days_table(recent: Mapping[date, Outcome], routes: Routes) -> Table:
    rows = []
    for day, outcome in reversed(list(recent.items())):
        name, detection = f"{day:%a} {day}", outcome.detection
        rows.append(
            [
                Link(name, routes.run(outcome.run_id)) if outcome.run_id else name,
                headline(outcome),
                ", ".join(outcome.alert.reasons).replace("_", " ") if outcome.alert else "",
                percent(detection.conflict_percent if detection else None),
                percent(detection.blind_spot_percent if detection else None),
            ]
        )
    return Table(["Day", "Alert", "Raised by", "Conflicts", "Blind spots"], rows, left=3)
