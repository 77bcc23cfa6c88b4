"""The model card of a detector version."""

from splitvote.detector import PAIR, PAIR_SCALER
from splitvote.promotion import Version
from splitvote.reports import words
from splitvote.reports.page import Code, Page, Paragraph, Section
from splitvote.results import Figures, Training

_LIMITS = (
    "It has learnt one network on these days. Its figures do not carry over to another network, "
    "and they decay as this one changes.",
    "It sees counts and rates of connections, never their content. An attack that looks like "
    "ordinary traffic passes, and a low tier does not prove that a day was clean.",
    "It is as good as its labels. Where they are Suricata's alarms, the figures show agreement "
    "with Suricata and not accuracy.",
)


def state_of(version: Version, champion: Version | None) -> str:
    if version == champion:
        return "champion, pinned" if version.pinned else "champion"
    if version.withdrawn:
        return "withdrawn"
    return "promoted, not the champion" if version.promoted else "refused"


def card_page(version: Version, training: Training, state: str, model_name: str) -> Page:
    what = (
        "Three models that judge each connection as an attack or as normal: a neural network and "
        "nearest neighbours, whose disagreements raise the alert, and a third that checks them."
    )
    data = (
        f"It was made for {version.day}. The first two models learnt from "
        f"{training.train_rows:,} labelled rows of {words.span(training.train_days)} "
        f"({words.counted(len(training.train_days), 'day')}), and the third from those and any "
        "earlier days in its longer history. The source run lists them all as datasets."
    )
    cells = {cell.classifier: cell for cell in training.grid if cell.scaler == PAIR_SCALER}
    figures: dict[str, Figures] = {name: cells[name] for name in PAIR}
    figures |= {"arbiter": training.arbiter, "baseline": training.baseline}
    tested = f"On {training.test_rows:,} later rows that it had not seen. {words.MCC}"
    gate = Paragraph(
        f"{'; '.join(training.gate_reasons)}.", "Passed:" if training.promoted else "Refused:"
    )
    loading = (
        "import mlflow\n\n"
        f'detector = mlflow.pyfunc.load_model("models:/{model_name}/{version.version}")\n'
        "verdicts = detector.predict(records)"
    )
    needs = "It needs splitvote installed, and MLFLOW_TRACKING_URI set to this store."
    return Page(
        f"Detector version {version.version} · {state}",
        [
            Section("", [Paragraph(what)]),
            Section("Its data", [Paragraph(data)]),
            Section("Its figures", [Paragraph(tested), words.figures_table(figures, None)]),
            Section("The gate's verdict", [gate]),
            Section("Its limits", [Paragraph(limit) for limit in _LIMITS]),
            Section("How to load it", [Paragraph(needs), Code(loading)]),
        ],
    )
