"""A day's report."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from splitvote.night.detection import Findings
from splitvote.reports import words
from splitvote.reports.alert_plots import scale_plot
from splitvote.reports.drift import Profile, moves
from splitvote.reports.page import Block, Page, Paragraph, Section, Table
from splitvote.reports.plots import grid_plot
from splitvote.reports.traffic import hosts_section, traffic_sections
from splitvote.reports.verdict import headline, problems, verdict
from splitvote.reports.words import counted, number
from splitvote.results import Detection, Outcome, Rows, Training
from splitvote.settings import Settings
from splitvote.settings.scale import Scale

_MEANINGS = {
    "count": "Connections to the same host in 2 seconds",
    "same_srv_rate": "Share to the same service, same host, 2 seconds",
    "serror_rate": "Share never answered, same host, 2 seconds",
    "srv_serror_rate": "Share never answered, same service, 2 seconds",
    "dst_host_count": "Recent connections between the same hosts",
    "dst_host_srv_count": "Recent connections to the same host and service",
    "dst_host_same_src_port_rate": "Share from the same port, same hosts",
    "dst_host_serror_rate": "Share never answered, same hosts",
    "dst_host_srv_serror_rate": "Share never answered, same host and service",
}


def day_page(
    findings: Findings,
    training: Training | None,
    trained_on: Sequence[Profile],
    sources: Mapping[str, Any],
    settings: Settings,
    key: bytes,
) -> Page:
    """The report. `sources` has the validation of each of the day's files, by name."""
    outcome, records = findings.outcome, findings.records
    sections = [Section("", verdict(outcome, settings.scale)), *_signals(outcome, settings.scale)]
    sections += problems(outcome)
    if records is not None and findings.verdicts is not None and len(records):
        if findings.host_counts is not None:
            sections.append(hosts_section(findings.host_counts, key))
        sections += traffic_sections(records, findings.verdicts, settings.timezone)
        if trained_on:
            sections.append(_drift(Profile.of(records), trained_on))
    if outcome.detection:
        sections.append(_against_labels(outcome.detection))
    if training:
        sections.append(_grid(training))
    if outcome.rows and sources:
        sections.append(_validation(outcome.rows, sources))
    return Page(f"{outcome.day} · {headline(outcome)}", sections)


def _signals(outcome: Outcome, scale: Scale) -> list[Section]:
    detection = outcome.detection
    if not (outcome.alert and detection):
        return []
    terms = (
        "Two unlike models judge every connection. A conflict is one on which they disagree. A "
        "blind spot is one on which they agree and a third model overrules them. A surge is a "
        "count far above this network's usual. The alert is the highest of the three."
    )
    counts = (
        f"Detector version {detection.version}, trained on records up to {detection.trained_to}, "
        f"scored {detection.scored:,} connections and found "
        f"{counted(detection.conflicts, 'conflict')} and "
        f"{counted(detection.blind_spots, 'blind spot')}."
    )
    if detection.allowed:
        counts += f" The allow-list left out another {detection.allowed:,}."
    if detection.trained_to == outcome.day:
        counts += " With no earlier day to learn from, only this day's last quarter was scored."
    plot = scale_plot(outcome.alert, detection, outcome.surge, scale)
    return [Section("The alert on its scale", [plot, Paragraph(terms), Paragraph(counts)])]


def _drift(now: Profile, before: Sequence[Profile]) -> Section:
    note = (
        "The models see these nine measurements of each connection. A shift of 0% means that one "
        "is spread as on the training days, and 100% that the two do not overlap. A weekend "
        "shifts them too."
    )
    rows = [
        [
            _MEANINGS[move.feature],
            move.feature,
            *(number(mean, ",.2f") for mean in (move.before, move.now)),
            number(move.distance, ".0%"),
        ]
        for move in moves(now, before)
    ]
    table = Table(["Measurement", "Feature", "Mean then", "Mean now", "Shift"], rows, left=2)
    return Section("What moved since the training days", [Paragraph(note), table])


def _against_labels(detection: Detection) -> Section:
    title = "How the models did on this day"
    if not (detection.confusion and detection.figures):
        note = (
            "No scored connection has a label, so there is nothing to check the models against. "
            "The alert needs no labels. To add some, see `splitvote label`."
        )
        return Section(title, [Paragraph(note)])
    rows = []
    for name, matrix in detection.confusion.items():
        rows.append([words.MODEL_NAMES[name], "attack", number(matrix.tp), number(matrix.fn)])
        rows.append(["", "normal", number(matrix.fp), number(matrix.tn)])
    return Section(
        title,
        [
            Paragraph(words.against(detection.measure)),
            words.figures_table(detection.figures, detection.measure),
            Table(["Confusion matrix", "Labelled", "Called attack", "Called normal"], rows, left=2),
        ],
    )


def _grid(training: Training) -> Section:
    note = (
        "Each classifier (down) was tried with each way of scaling its input (across), on "
        f"{training.train_rows:,} rows of {words.span(training.train_days)}, and tested on "
        f"{training.test_rows:,} later ones. The detector uses fnn and wknn with tanh. The "
        "baseline always names the commoner class, which matches "
        f"{words.share(training.baseline.accuracy)} of the labels and tells nothing. {words.MCC}"
    )
    failed = [Paragraph(cell.error, f"{cell.name} failed:") for cell in training.grid if cell.error]
    plot = grid_plot(training.grid, training.baseline)
    return Section("The grid of models", [Paragraph(note), plot, *failed])


def _validation(rows: Rows, sources: Mapping[str, Any]) -> Section:
    checks = [check for source in sources.values() for check in source["checks"]]
    failed: Counter[str] = Counter()
    for check in checks:
        if not check["success"]:
            failed[check["reason"]] += check["failed_rows"]
    note = (
        f"{counted(rows.read, 'row')} came from {counted(len(sources), 'file')}, and "
        f"{sum(check['success'] for check in checks):,} of {len(checks):,} checks passed. "
        f"Kept: {rows.kept:,} ({rows.attack:,} attack, {rows.normal:,} normal, "
        f"{rows.unlabelled:,} unlabelled). Set aside as unreadable or invalid: "
        f"{rows.quarantined:,}."
    )
    if rows.quarantined:
        note += " The lake's quarantine has the line and the reason of each."
    blocks: list[Block] = [Paragraph(note)]
    if failed:
        reasons = [[reason, number(count)] for reason, count in failed.most_common()]
        blocks.append(Table(["Failed check", "Rows in those files"], reasons))
    return Section("What validation found", blocks)
