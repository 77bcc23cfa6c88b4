"""The day's alert: the highest of its signals, and why in plain words."""

import pandas as pd

from splitvote.results import MODELS, Alert, Detection, Signal, Surge
from splitvote.settings.scale import Scale

#: A day with fewer scored rows has no tier: one row would move it by a whole percent.
LEAST_SCORED_ROWS = 100


def signal_rows(verdicts: pd.DataFrame) -> dict[str, pd.Series]:
    """The three kinds of row that some model calls an attack. No row is of two kinds."""
    return {
        "conflicts": verdicts["conflict"],
        "blind_spots": verdicts["blind_spot"],
        "agreed_attacks": verdicts[list(MODELS)].all(axis=1),
    }


def raise_alert(detection: Detection, surge: Surge | None, scale: Scale) -> Alert:
    """The alert of a day that has tiers."""
    conflicts = (
        f"The two models disagreed on {detection.conflicts:,} of {detection.scored:,} "
        f"connections ({detection.conflict_percent:.2f}%)."
    )
    blind_spots = (
        f"The third model overruled both on {detection.blind_spots:,} of {detection.scored:,} "
        f"connections ({detection.blind_spot_percent:.2f}%)."
    )
    signals: dict[Signal, tuple[str | None, str]] = {
        "conflicts": (detection.tier, conflicts),
        "blind_spots": (detection.blind_spot_tier, blind_spots),
        "surge": (surge.tier, surge.message) if surge else (None, ""),
    }
    levels = {name: scale.level(scale.find(tier)) for name, (tier, _) in signals.items() if tier}
    reasons = [name for name in levels if levels[name]]
    level = max(levels.values())
    worst_first = sorted(reasons, key=lambda name: -levels[name])
    why = " ".join(signals[name][1] for name in worst_first)
    tier = scale.root[level]
    return Alert(
        tier=tier.id,
        name=tier.name,
        colour=tier.colour,
        action=tier.action,
        level=level,
        reasons=reasons,
        why=why or f"{conflicts} No signal is above {tier.name}.",
    )
