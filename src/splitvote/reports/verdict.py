"""The top of a day's report and of the front page: the alert, why, and what to do."""

from splitvote.reports.alert_plots import banner
from splitvote.reports.canvas import TIER_COLOURS
from splitvote.reports.page import Block, Paragraph
from splitvote.reports.words import long_date
from splitvote.results import Outcome
from splitvote.settings.scale import Action, Scale

_TO_DO: dict[Action, str] = {
    "record": "Nothing about the network. The day is on record.",
    "notify": "Ask an analyst to look today.",
    "ticket": "Open a ticket, and have an analyst investigate.",
    "page": "Call whoever is on duty now.",
}


def verdict(outcome: Outcome, scale: Scale) -> list[Block]:
    assert outcome.day is not None
    alert, when = outcome.alert, long_date(outcome.day)
    blocks: list[Block]
    if alert is None:
        detail = f"{when} could not be judged. This is not an all-clear."
        blocks = [
            banner("alert", outcome.headline, detail, None),
            Paragraph(outcome.message or "", "Why, and what to do:"),
        ]
    else:
        detail = f"{when} · level {alert.level + 1} of {len(scale.root)} ({alert.colour})"
        to_do = _TO_DO[alert.action]
        if alert.action != "record":
            to_do += f" The hosts to start with: `splitvote hosts --day {outcome.day}`"
        blocks = [
            banner("alert", headline(outcome), detail, TIER_COLOURS[alert.colour]),
            Paragraph(alert.why, "Why:"),
            Paragraph(to_do, "What to do:"),
        ]
    others = (each.message for each in outcome.problems if each.message != outcome.message)
    return [*blocks, *(Paragraph(message, "For whoever runs splitvote:") for message in others)]


def headline(outcome: Outcome) -> str:
    return outcome.headline + (" (incomplete day)" if outcome.incomplete else "")
