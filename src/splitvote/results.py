"""What the commands produce. One object feeds the terminal, the JSON, MLflow and the reports."""

import math
from datetime import date
from typing import Literal

from pydantic import BaseModel, Field

from splitvote.settings.scale import Action, Colour

Status = Literal["ok", "rejected", "no_data", "too_few_rows", "no_model"]
Signal = Literal["conflicts", "blind_spots", "surge"]
ProblemKind = Literal[
    "no_data",
    "too_few_rows",
    "no_model",
    "rejected_file",
    "training_failed",
    "run_failed",
    "candidate_refused",
    "stale_champion",
    "suspect_labels",
    "incomplete",
]

MODELS = ("fnn", "wknn", "arbiter")


class Rows(BaseModel):
    """What became of the rows that were read."""

    read: int = 0
    kept: int = 0
    quarantined: int = 0
    attack: int = 0
    normal: int = 0
    unlabelled: int = 0


class Figures(BaseModel):
    """How well a model did. A figure that is undefined on the rows at hand is None."""

    accuracy: float | None = None
    precision: float | None = None
    recall: float | None = None
    f1: float | None = None
    false_positives: int | None = None
    false_positive_rate: float | None = None
    mcc: float | None = None


class Confusion(BaseModel):
    """A confusion matrix. Attack is the positive class."""

    tp: int = 0
    fp: int = 0
    tn: int = 0
    fn: int = 0

    def __add__(self, other: "Confusion") -> "Confusion":
        return Confusion(**{name: count + getattr(other, name) for name, count in self})

    @property
    def rows(self) -> int:
        return self.tp + self.fp + self.tn + self.fn

    def figures(self) -> Figures:
        tp, fp, tn, fn = self.tp, self.fp, self.tn, self.fn
        spread = math.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))
        # A model that always says the same is no better than chance, so its MCC is 0. But with
        # one class in the truth there is nothing to tell apart, and no MCC.
        mcc = (tp * tn - fp * fn) / (spread or 1) if tp + fn and tn + fp else None
        return Figures(
            accuracy=_share(tp + tn, self.rows),
            precision=_share(tp, tp + fp),
            recall=_share(tp, tp + fn),
            f1=_share(2 * tp, 2 * tp + fp + fn),
            false_positives=fp,
            false_positive_rate=_share(fp, fp + tn),
            mcc=mcc,
        )

    def baseline(self) -> "Confusion":
        """What always naming the commoner class gives on the same rows."""
        attacks, normal = self.tp + self.fn, self.tn + self.fp
        if attacks >= normal:
            return Confusion(tp=attacks, fp=normal)
        return Confusion(tn=normal, fn=attacks)


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


class Cell(Figures):
    """One scaler × classifier on the test rows, or the error that stopped it."""

    scaler: str
    classifier: str
    seconds: float | None = None
    fit_seconds: float | None = None
    predict_seconds: float | None = None
    confusion: Confusion | None = None
    error: str | None = None

    @property
    def name(self) -> str:
        return f"{self.scaler} × {self.classifier}"


class Gate(BaseModel):
    """The gate's verdict on a candidate, and why."""

    promoted: bool
    reasons: list[str]
    #: Whether it was refused only because the test rows proved nothing, which harms nobody.
    routine: bool = False


class Training(BaseModel):
    """A day's grid, and the detector version that came of it."""

    run_id: str | None = None
    train_rows: int
    test_rows: int
    train_days: list[date]
    grid_seconds: float
    version: int | None = None
    promoted: bool
    gate_reasons: list[str]
    routine_refusal: bool = False
    baseline: Figures
    arbiter: Figures
    grid: list[Cell]


class WhoWasRight(BaseModel):
    """Among the labelled rows of one kind of evidence, how often each model was right."""

    labelled: int
    fnn: int
    wknn: int
    arbiter: int


class Detection(BaseModel):
    """What the detector made of a day."""

    version: int
    trained_to: date
    scored: int
    allowed: int
    conflicts: int
    conflict_percent: float | None
    tier: str | None
    blind_spots: int
    blind_spot_percent: float | None
    blind_spot_tier: str | None
    agreed_attacks: int
    confusion: dict[str, Confusion] | None = None
    #: "agreement" where an IDS gave labels: its alarms are another opinion, not the truth.
    measure: Literal["accuracy", "agreement"] | None = None
    figures: dict[str, Figures] | None = None
    arbiter_average_precision: float | None = None
    pair_errors: int | None = None
    right: dict[str, WhoWasRight] | None = None


class Surge(BaseModel):
    """The day against the network's own past."""

    #: None where there are too few earlier days to compare with.
    tier: str | None
    message: str
    history_days: int
    #: The counts that surged in total, and the pseudonyms of the hosts that did.
    totals: list[str] = Field(default_factory=list)
    hosts: list[str] = Field(default_factory=list)


class Alert(BaseModel):
    """The highest of the day's signals, and those that are above the lowest tier."""

    tier: str
    name: str
    colour: Colour
    action: Action
    level: int
    reasons: list[Signal]
    why: str


class Problem(BaseModel):
    """Something wrong with the pipeline or its input, as opposed to the network."""

    kind: ProblemKind
    message: str


class Outcome(BaseModel):
    """One day's line of output. Once detection has run, it is the day's published alert."""

    day: date | None
    status: Status = "ok"
    message: str | None = None
    rows: Rows | None = None
    training: Training | None = None
    detection: Detection | None = None
    surge: Surge | None = None
    alert: Alert | None = None
    incomplete: bool = False
    problems: list[Problem] = Field(default_factory=list)
    run_id: str | None = None
    #: The fingerprint of the rows and labels that were scored.
    digest: str | None = None

    @property
    def headline(self) -> str:
        """The alert's name, or the reason why there is none."""
        return self.alert.name if self.alert else self.status.replace("_", " ").capitalize()

    def has(self, kind: ProblemKind) -> bool:
        return any(problem.kind == kind for problem in self.problems)


class FileOutcome(BaseModel):
    """What became of one input file."""

    file: str
    status: Literal["ok", "rejected"] = "ok"
    message: str | None = None
    rows: Rows | None = None
    days: list[date] = Field(default_factory=list)


class LabelOutcome(BaseModel):
    """What one file of late labels did."""

    file: str
    status: Literal["ok", "rejected"] = "ok"
    message: str | None = None
    matched: int = 0
    changed: int = 0
    unmatched: int = 0
    days: list[date] = Field(default_factory=list)


class Handled(BaseModel):
    """Everything that one run of a flow dealt with."""

    files: list[FileOutcome] = Field(default_factory=list)
    labels: list[LabelOutcome] = Field(default_factory=list)
    days: list[Outcome] = Field(default_factory=list)
    failures: list[str] = Field(default_factory=list)

    @property
    def rejected(self) -> list[FileOutcome | LabelOutcome]:
        inputs: list[FileOutcome | LabelOutcome] = [*self.files, *self.labels]
        return [item for item in inputs if item.status == "rejected"]

    def reject(self, reasons: dict[str, str]) -> None:
        """Mark files, by name, as refused after all."""
        for file in self.files:
            if file.file in reasons:
                file.status, file.message, file.rows = "rejected", reasons[file.file], None

    @property
    def stored_days(self) -> list[date]:
        """The days that the accepted files have rows or labels for."""
        inputs: list[FileOutcome | LabelOutcome] = [*self.files, *self.labels]
        return sorted({day for item in inputs if item.status == "ok" for day in item.days})


class Backtest(BaseModel):
    """Replayed days, and what they add up to."""

    days: list[Outcome]
    #: Each model and the trivial baseline, on all labelled rows together. Empty without labels.
    pooled: dict[str, Figures]
    #: Pearson's r, over the days, of each signal with the share of rows on which the pair erred.
    correlations: dict[str, float | None]


class Study(BaseModel):
    """The papers' experiments on one file."""

    file: str
    run_id: str | None = None
    rows: Rows
    train_rows: int
    test_rows: int
    grid_seconds: float
    baseline: Figures
    grid: list[Cell]
    #: Those of the 17 features that the file has, and the tanh-scaled classifiers on them.
    wide_features: list[str]
    wide_grid: list[Cell]
    #: The best accuracy that any model of the nine features could have on the test rows.
    ceiling: float
    scored: int
    conflicts: int
    conflict_percent: float
    tier: str | None
