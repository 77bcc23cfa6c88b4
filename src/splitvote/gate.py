"""The gate: whether a candidate detector may become the champion."""

import numpy as np
import pandas as pd

from splitvote.detector import PAIR
from splitvote.evaluation import bootstrap_mcc, confusion
from splitvote.results import Gate

#: How much MCC a candidate may lose against the champion. Test sets are small and noisy, and
#: stale models decay, so the newer model gets the benefit of the doubt.
MARGIN = 0.05

_DOUBT = 0.05  # Each test is one-sided, at 95% confidence.

#: An arbiter with at least this MCC on the test rows shows that their labels are no noise.
_SOUND_LABELS_MCC = 0.25


def judge(
    is_attack: np.ndarray, candidate: pd.DataFrame, champion: pd.DataFrame | None, seed: int
) -> Gate:
    """Judge a candidate by its verdicts on the test rows.

    `champion` has the champion's verdicts on those of the rows that it was not trained on.
    """
    passed, failed = [], []
    lowest = np.quantile(bootstrap_mcc(is_attack, candidate[list(PAIR)], seed), _DOUBT, axis=0)
    for name, bound in zip(PAIR, lowest, strict=True):
        mcc = _mcc(is_attack, candidate, [name])
        figure = f"MCC {mcc:.2f}, at least {bound:.2f} with 95% confidence"
        if bound > 0:
            passed.append(f"{name} beats chance on the test rows ({figure})")
        else:
            failed.append(f"{name} does not beat chance on the test rows ({figure})")

    routine = False
    if champion is not None and len(champion):
        truth, rows = is_attack[champion.index], candidate.loc[champion.index]
        both = np.column_stack([rows[list(PAIR)], champion[list(PAIR)]])
        new, old = np.split(bootstrap_mcc(truth, both, seed), 2, axis=1)
        figure = f"mean MCC {_mcc(truth, rows):.2f} against {_mcc(truth, champion):.2f}"
        if np.quantile((old - new).mean(axis=1), _DOUBT) > MARGIN:
            failed.append(f"the pair is worse than the champion's by over {MARGIN} ({figure})")
        else:
            passed.append(f"the pair is not clearly worse than the champion's ({figure})")
            routine = bool(failed) and _labels_look_sound(is_attack, candidate, seed)
    if routine:
        failed.append("the champion's pair is not clearly better, and the labels look sound")
    return Gate(promoted=not failed, reasons=failed or passed, routine=routine)


def _labels_look_sound(is_attack: np.ndarray, candidate: pd.DataFrame, seed: int) -> bool:
    samples = bootstrap_mcc(is_attack, candidate["arbiter"], seed)
    return bool(np.quantile(samples, _DOUBT) > _SOUND_LABELS_MCC)


def _mcc(is_attack: np.ndarray, verdicts: pd.DataFrame, names: list[str] | None = None) -> float:
    scores = [confusion(is_attack, verdicts[name]).figures().mcc or 0 for name in names or PAIR]
    return float(np.mean(scores))
