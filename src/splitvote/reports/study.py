"""The page of a study."""

from collections.abc import Iterable
from pathlib import Path

from splitvote import published
from splitvote.reports import words
from splitvote.reports.page import Page, Paragraph, Section
from splitvote.reports.plots import comparison_plot, grid_plot
from splitvote.results import Cell, Study
from splitvote.settings.scale import Scale


def study_page(study: Study, scale: Scale) -> Page:
    tier = scale.find(study.tier).name if study.tier else "too few rows for a tier"
    summary = (
        f"The papers' experiments on one file: {study.train_rows:,} rows trained and "
        f"{study.test_rows:,} tested. In its last quarter the pair disagreed on "
        f"{study.conflicts:,} of {study.scored:,} rows "
        f"({words.percent(study.conflict_percent)}): {tier}."
    )
    here = _accuracies(study.grid)
    theirs = {cell.name: published.GRID[cell.classifier][cell.scaler][0] for cell in study.grid}
    trivial = dict.fromkeys(here, 100 * (study.baseline.accuracy or 0))
    sets = {"This file": here, "Published": theirs, "Always the commoner class": trivial}
    sections = [
        Section("", [Paragraph(summary)]),
        Section("The grid", [Paragraph(words.MCC), grid_plot(study.grid, study.baseline)]),
        Section(
            "Beside the published figures",
            [
                comparison_plot("published", "Accuracy in percent", sets),
                Paragraph(published.why_they_differ(study.ceiling)),
            ],
        ),
    ]
    if study.wide_grid:
        wide = _accuracies(study.wide_grid)
        narrow = _accuracies(cell for cell in study.grid if cell.name in wide)
        sets = {"9 features": narrow, f"{len(study.wide_features)} features": wide}
        plot = comparison_plot("features", "Accuracy in percent", sets)
        sections.append(Section("With more features", [plot]))
    return Page(f"Study of {Path(study.file).name}", sections)


def _accuracies(cells: Iterable[Cell]) -> dict[str, float]:
    return {cell.name: 100 * cell.accuracy for cell in cells if cell.accuracy is not None}
