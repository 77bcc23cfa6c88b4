"""Labelling: labels that come after their records are added to the stored rows."""

from pathlib import Path

from splitvote.flows.base import flow, shift
from splitvote.intake.listing import list_sources, records_and_labels
from splitvote.results import Handled, LabelOutcome
from splitvote.tasks.ingestion import store_labels


@flow
def label(paths: list[Path], home: str | None = None, notify: bool | None = None) -> Handled:
    """Add the labels in tables of row ids, or in Suricata's logs."""
    with shift(home, notify=notify) as work:
        sources, missing = list_sources(paths, work.home.settings)
        labels = records_and_labels(sources, work.home.settings)[1]
        # A sensor's folder holds other logs too. A file that was named gets a reason instead.
        chosen = [source for source in sources if source.named_outright or source in labels]
        refused = [LabelOutcome(**path.model_dump(exclude={"rows"})) for path in missing]
        if sources and not chosen:
            shown = ", ".join(map(str, paths))
            message = f"{shown}: there is no table of labels and no eve.json in it."
            refused.append(LabelOutcome(file=shown, status="rejected", message=message))
        return Handled(labels=[*refused, *(store_labels(work.home, source) for source in chosen)])
