"""The page of a backtest."""

from collections import Counter

from splitvote.clock import days_between
from splitvote.reports import words
from splitvote.reports.alert_plots import strip
from splitvote.reports.page import Page, Paragraph, Section, Table
from splitvote.reports.plots import trend_plot
from splitvote.results import MODELS, Backtest
from splitvote.settings.scale import Scale


def backtest_page(result: Backtest, scale: Scale) -> Page:
    outcomes = {outcome.day: outcome for outcome in result.days if outcome.day}
    days = days_between(min(outcomes), max(outcomes))
    scored = {day: each.detection for day, each in outcomes.items() if each.detection}
    alerts = Counter(each.alert.tier for each in result.days if each.alert)
    tiers = [[tier.name, tier.action, words.number(alerts[tier.id])] for tier in scale.root]
    signals = {
        "Conflicts": {day: each.conflict_percent for day, each in scored.items()},
        "Blind spots": {day: each.blind_spot_percent for day, each in scored.items()},
    }
    what = (
        f"What a fresh home would have said on {words.counted(len(outcomes), 'stored day')}, "
        "each scored by models that had seen only earlier records."
    )
    sections = [
        Section("", [Paragraph(what)]),
        Section(
            "Alerts",
            [strip(days, outcomes, scale, days[0]), Table(["Tier", "Action", "Days"], tiers, 2)],
        ),
        Section("Signals", [trend_plot("signals", "Percent of scored rows", days, signals)]),
    ]
    if not result.pooled:
        note = Paragraph("No scored row has a label, so there are no error figures.")
        return Page(f"Backtest of {words.span(days)}", [*sections, Section("Models", [note])])

    by_ids = any(each.measure == "agreement" for each in scored.values())
    measure = "agreement" if by_ids else "accuracy"
    mcc = {
        name: {day: each.figures[name].mcc for day, each in scored.items() if each.figures}
        for name in MODELS
    }
    follows = [
        [name.replace("_", " ").capitalize(), words.number(r, ".2f")]
        for name, r in result.correlations.items()
    ]
    errors = (
        "The correlation, over the days, of each signal with the share of rows on which either "
        "of the pair differs from the labels. Near 1, the signal is a good stand-in for labels."
    )
    sections += [
        Section(
            "Models",
            [
                Paragraph(words.against(measure), "All rows pooled."),
                words.figures_table(result.pooled, measure),
                trend_plot("mcc", "MCC", days, mcc),
            ],
        ),
        Section(
            "Do the signals follow errors?", [Paragraph(errors), Table(["Signal", "r"], follows)]
        ),
    ]
    return Page(f"Backtest of {words.span(days)}", sections)
