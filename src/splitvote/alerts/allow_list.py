"""Finding the records that the user's allow-list leaves out of a day's counts."""

from collections.abc import Sequence
from datetime import date
from functools import cache

import numpy as np
import pandas as pd

from splitvote.alerts.addresses import Addresses
from splitvote.settings.allow import Allowed


def allowed_rows(records: pd.DataFrame, rules: Sequence[Allowed], day: date) -> np.ndarray:
    """Which records match a rule that still holds on this day."""

    @cache
    def addresses(side: str) -> Addresses:
        return Addresses(records[f"{side}_ip"])

    allowed = np.zeros(len(records), bool)
    for rule in rules:
        if rule.expires and rule.expires < day:
            continue
        matches = np.ones(len(records), bool)
        if rule.address:
            ends = [addresses(side).within([rule.address]) for side in ("source", "destination")]
            matches &= ends[0] | ends[1]
        if rule.source:
            matches &= addresses("source").within([rule.source])
        if rule.destination:
            matches &= addresses("destination").within([rule.destination])
        if rule.port is not None:
            matches &= (records["destination_port"] == rule.port).to_numpy()
        if rule.service is not None:
            matches &= (records["service"] == rule.service.strip().lower()).to_numpy()
        allowed |= matches
    return allowed
