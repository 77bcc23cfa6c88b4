"""The front page: are we all right?"""

from collections.abc import Iterable, Mapping
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from splitvote.clock import days_between, today
from splitvote.promotion import Version
from splitvote.reports.alert_plots import banner, strip
from splitvote.reports.page import Block, Link, Page, Paragraph, Section, Table
from splitvote.reports.routes import LATEST_REPORT, Routes
from splitvote.reports.verdict import day_banner, headline, problems, verdict
from splitvote.reports.words import counted, long_date, percent
from splitvote.results import Outcome
from splitvote.settings import Settings

_STRIP_DAYS = 30
_EARLIER = "Each day has its report under Runs, and a link to it on this page's Overview tab."


def front_page(
    outcomes: Mapping[date, Outcome],
    champion: Version | None,
    now: datetime,
    settings: Settings,
    routes: Routes,
) -> Page:
    """The page as of `now`. It reads only the outcomes that it shows."""
    this_day, zone = today(now, settings), ZoneInfo(settings.timezone)
    updated = f"Last updated {now.astimezone(zone):%Y-%m-%d %H:%M %Z}."
    detector = Section("The detector in use", [_champion(champion, this_day, routes)])
    latest = latest_day(outcomes, this_day)
    if latest is None:
        advice = f"Put records in the inbox, or pass them to `splitvote run`. {updated}"
        empty = banner("alert", "No results yet", "No day has been scored.", None)
        return Page("No results yet", [Section("", [empty, Paragraph(advice)]), detector])

    outcome = outcomes[latest]
    # The next day's result is due on the day after that one has closed.
    good_until = latest + timedelta(days=2 + settings.schedule.grace_hours // 24)
    last, expires = latest, None
    if this_day > good_until:
        title, top = f"Out of date · the newest result is for {latest}", _stale(outcome, settings)
        # An archive's last days say more than a month of gaps would.
        if (this_day - latest).days < _STRIP_DAYS:
            last = this_day - timedelta(days=1)
    else:
        title, top = f"{latest} · {headline(outcome)}", verdict(outcome, settings.scale, brief=True)
        expires = datetime.combine(good_until + timedelta(days=1), time(), zone)
        updated += f" After {long_date(good_until)}, this page is out of date."

    days = days_between(last - timedelta(days=_STRIP_DAYS - 1), last)
    recent = {day: outcomes[day] for day in days if day in outcomes}
    plot = strip(days, recent, settings.scale, since=min(outcomes))
    directions = f"For the day's report, open {LATEST_REPORT} in the list of files."
    links = [Link("Open the day's report", routes.file(str(outcome.run_id)), directions)]
    return Page(
        title,
        [
            Section("", [*top, Paragraph(updated, links=links)]),
            Section(f"The {_STRIP_DAYS} days to {last}", [plot]),
            *problems(outcome),
            detector,
            Section("Day by day", [Paragraph(_EARLIER), _days_table(recent, routes)]),
        ],
        expires,
    )


def latest_day(days: Iterable[date], this_day: date) -> date | None:
    """The day that heads the page. A file with a wrong date far ahead must not take it over."""
    return max(days, key=lambda day: (day <= this_day, day), default=None)


def _stale(outcome: Outcome, settings: Settings) -> list[Block]:
    """The old alert without its advice, which no longer holds."""
    to_do = "If newer days should be here, find out why they are not: `splitvote status`"
    return [
        banner("stale", "Out of date", "What follows says nothing about the network now.", None),
        Paragraph(to_do, "What to do:"),
        day_banner(outcome, settings.scale),
        Paragraph(outcome.alert.why if outcome.alert else outcome.message or "", "Why:"),
    ]


def _champion(champion: Version | None, this_day: date, routes: Routes) -> Block:
    if champion is None:
        return Paragraph("There is none. Days go unscored until one is trained on labelled days.")
    age = counted((this_day - champion.trained_to).days, "day")
    text = (
        f"Version {champion.version} is the champion{', and is pinned' * champion.pinned}. Its "
        f"newest training data is from {champion.trained_to}, {age} before this update."
    )
    directions = "Its model card is under Model registry."
    card = Link("Open its model card", routes.version(champion.version), directions)
    return Paragraph(text, links=[card])


def _days_table(recent: Mapping[date, Outcome], routes: Routes) -> Table:
    rows: list[list[str | Link]] = []
    for day, outcome in reversed(list(recent.items())):
        name, detection = f"{day:%a} {day}", outcome.detection
        rows.append(
            [
                Link(name, routes.file(str(outcome.run_id))),
                headline(outcome),
                ", ".join(outcome.alert.reasons).replace("_", " ") if outcome.alert else "",
                percent(detection.conflict_percent if detection else None),
                percent(detection.blind_spot_percent if detection else None),
            ]
        )
    return Table(["Day", "Alert", "Raised by", "Conflicts", "Blind spots"], rows, left=3)
