"""Counting what the detector said of a day's rows and, where they have labels, who was right."""

import pandas as pd
from sklearn.metrics import average_precision_score

from splitvote.alerts.signals import LEAST_SCORED_ROWS, signal_rows
from splitvote.evaluation import confusion
from splitvote.promotion import Version
from splitvote.results import MODELS, Confusion, Detection, WhoWasRight
from splitvote.schema import NORMAL
from splitvote.settings.scale import Scale

#: A model this far below chance is being told the opposite of the truth.
INVERTED_MCC = -0.5


def count_verdicts(
    records: pd.DataFrame, verdicts: pd.DataFrame, version: Version, allowed: int, scale: Scale
) -> Detection:
    """The day's counts and tiers, from the scored records and their verdicts."""
    scored = len(verdicts)
    signals = count_signals(verdicts)
    conflicts, blind_spots = signals["conflicts"], signals["blind_spots"]
    has_tier = scored >= LEAST_SCORED_ROWS
    detection = Detection(
        version=version.version,
        trained_to=version.trained_to,
        scored=scored,
        allowed=allowed,
        conflicts=conflicts,
        conflict_percent=100 * conflicts / scored if scored else None,
        tier=scale.tier_for(conflicts, scored).id if has_tier else None,
        blind_spots=blind_spots,
        blind_spot_percent=100 * blind_spots / scored if scored else None,
        blind_spot_tier=scale.tier_for(blind_spots, scored).id if has_tier else None,
        agreed_attacks=signals["agreed_attacks"],
    )
    matrices = measure(records["label"], verdicts)
    if matrices is None:
        return detection

    labelled = records["label"].notna()
    verdicts, is_attack = verdicts[labelled], records["label"][labelled] != NORMAL
    right = verdicts[list(MODELS)].eq(is_attack, axis=0)
    with_baseline = {**matrices, "baseline": matrices["fnn"].baseline()}
    detection.confusion = matrices
    detection.measure = "agreement" if (records["label_source"] == "suricata").any() else "accuracy"
    detection.figures = {name: matrix.figures() for name, matrix in with_baseline.items()}
    detection.pair_errors = int((~(right["fnn"] & right["wknn"])).sum())
    detection.right = {
        f"{kind}s": WhoWasRight(labelled=verdicts[kind].sum(), **right[verdicts[kind] == 1].sum())
        for kind in ("conflict", "blind_spot")
    }
    if is_attack.any():
        precision = average_precision_score(is_attack, verdicts["arbiter_score"])
        detection.arbiter_average_precision = float(precision)
    return detection


def count_signals(verdicts: pd.DataFrame) -> dict[str, int]:
    return {name: int(rows.sum()) for name, rows in signal_rows(verdicts).items()}


def measure(labels: pd.Series, verdicts: pd.DataFrame) -> dict[str, Confusion] | None:
    """Each model's confusion matrix on the labelled rows, or None if there are none."""
    labelled = labels.notna()
    if not labelled.any():
        return None
    is_attack = labels[labelled] != NORMAL
    return {name: confusion(is_attack, verdicts[name][labelled]) for name in MODELS}


def labels_look_inverted(matrices: dict[str, Confusion] | None) -> bool:
    """Whether any model says the opposite of the labels. The best one shows it most clearly."""
    return any((matrix.figures().mcc or 0) < INVERTED_MCC for matrix in (matrices or {}).values())
