"""The top of a day's report and of the front page: the alert, why, and what to do."""

import re

from splitvote.reports.alert_plots import banner
from splitvote.reports.canvas import TIER_COLOURS
from splitvote.reports.page import Block, Paragraph, Picture, Section
from splitvote.reports.words import long_date
from splitvote.results import Outcome
from splitvote.settings.scale import Action, Scale

_TO_DO: dict[Action, str] = {
    "record": "Nothing. The day is on record.",
    "notify": "Ask an analyst to look today.",
    "ticket": "Open a ticket, and have an analyst investigate.",
    "page": "Call whoever is on duty now.",
}


_IN_SHORT: dict[Action, str] = {
    "record": "no action needed",
    "notify": "needs a look",
    "ticket": "needs investigating",
    "page": "act now",
}


def verdict(outcome: Outcome, scale: Scale, brief: bool = False) -> list[Block]:
    """With `brief`, only the first sentence of why, which is about the worst signal."""
    alert = outcome.alert
    if alert is None:
        return [
            day_banner(outcome, scale),
            Paragraph(outcome.message or "", "Why, and what to do:"),
        ]

    # The colour cannot say how serious it is: on the papers' scale, green is a warning.
    in_short, to_do = _IN_SHORT[alert.action], _TO_DO[alert.action]
    if alert.action != "record":
        to_do += f" The hosts to start with: `splitvote hosts --day {outcome.day}`"
    elif outcome.problems:
        in_short, to_do = "", "Tell whoever runs splitvote to read the note below."
    why = re.split(r"(?<=\.) ", alert.why)[0] if brief else alert.why
    return [
        day_banner(outcome, scale, in_short),
        Paragraph(why, "Why:"),
        Paragraph(to_do, "What to do:"),
    ]


def day_banner(outcome: Outcome, scale: Scale, advice: str = "") -> Picture:
    assert outcome.day is not None
    alert, when = outcome.alert, long_date(outcome.day)
    if alert is None:
        detail = f"{when} could not be judged. This is not an all-clear."
        return banner("alert", outcome.headline, detail, None)
    words = ": ".join(filter(None, [headline(outcome), advice]))
    detail = f"{when} · level {alert.level + 1} of {len(scale.root)} ({alert.colour})"
    return banner("alert", words, detail, TIER_COLOURS[alert.colour])


def problems(outcome: Outcome) -> list[Section]:
    """What is wrong with the pipeline, beyond what the verdict has said."""
    others = [
        Paragraph(each.message) for each in outcome.problems if each.message != outcome.message
    ]
    return [Section("For whoever runs splitvote", others)] if others else []


def headline(outcome: Outcome) -> str:
    return outcome.headline + (" (incomplete day)" if outcome.incomplete else "")
