"""The rows that an analyst reads: conflicts and blind spots, worst first."""

import numpy as np
import pandas as pd


def rank_evidence(records: pd.DataFrame, verdicts: pd.DataFrame) -> pd.DataFrame:
    """Each conflict and blind spot with its record, ranked from 1.

    What the arbiter calls an attack comes first. Within that, what both of the pair missed comes
    before what one of them caught, and then the arbiter's score decides.
    """
    split = (verdicts["conflict"] | verdicts["blind_spot"]).astype(bool)
    evidence = pd.concat([verdicts[split], records[split]], axis=1)
    evidence = evidence.assign(missed=evidence["arbiter"] & evidence["blind_spot"])
    evidence = evidence.sort_values(
        ["arbiter", "missed", "arbiter_score"], ascending=False, kind="stable"
    )
    return evidence.drop(columns="missed").assign(
        rank=np.arange(1, len(evidence) + 1),
        kind=np.where(evidence["conflict"], "conflict", "blind_spot"),
    )
