"""Comparing a day with the network's own past, in total and host by host."""

from dataclasses import dataclass
from datetime import date, timedelta

import pandas as pd

from splitvote.alerts import surge
from splitvote.alerts.allow_list import allowed_rows
from splitvote.alerts.hosts import (
    NAMED_HOSTS,
    count_by_host,
    is_flagged,
    mark_rows,
    rank_and_describe,
)
from splitvote.clock import is_weekend, like_days
from splitvote.cores import workers
from splitvote.detector import INPUTS, Detector
from splitvote.night.context import Night
from splitvote.night.scoring import count_signals
from splitvote.privacy import pseudonym
from splitvote.results import Detection, Outcome, Surge

_TOTALS = {
    "conflicts": "conflicts",
    "blind_spots": "blind spots",
    "agreed_attacks": "connections that all models call attacks",
}
_BY_HOST = {
    "flagged": "made {:,} connections that a model calls attacks",
    "probes": "was turned away by {:,} different addresses and ports",
    "floods": "was turned away {:,} times by an address that it tried many times a second",
    "logins": "made {:,} connections to services that take a login, such as SSH",
    "check_ins": "made {:,} connections, round the clock or by a timer, to an obscure address",
    "odd_ports": "made {:,} connections to the outside on ports that few other hosts use",
}
_FIRST_WEEKEND = "No weekend has been seen yet, so this may be a weekly job."


@dataclass(frozen=True)
class _Finding:
    name: str
    strength: float
    words: str
    counted: str | None = None
    #: Whether it rests on the models' view of a kind of day that they have never seen.
    doubtful: bool = False

    def weight(self) -> float:
        """Its strength, less a tier's worth if it is doubtful."""
        return self.strength / surge.TIER_STEP if self.doubtful else self.strength


def compare_with_past(
    night: Night,
    day: date,
    detector: Detector,
    detection: Detection,
    records: pd.DataFrame,
    verdicts: pd.DataFrame,
) -> tuple[Surge, pd.DataFrame]:
    """The day's surge, and its hosts in the order to look at them."""
    past = _Past(night, day, detector)
    marks = mark_rows(records, verdicts, night.settings.own_networks)
    scores = verdicts["arbiter_score"]
    hosts = past.with_usual(count_by_host(records, marks))
    days = len(past.days)
    if days < surge.LEAST_BASELINE_DAYS:
        message = (
            f"There is too little history to look for surges: {days} of the "
            f"{surge.LEAST_BASELINE_DAYS} whole days that it takes."
        )
        result = Surge(tier=None, message=message, history_days=days)
        return result, rank_and_describe(hosts, records, marks, scores)

    by_host, totals = past.host_surges(hosts, detection.scored), past.total_surges(detection)
    for each in by_host:
        hosts.loc[each.name, ["surge", "surge_in", "strength"]] = True, each.counted, each.weight()
    # Nearly every host has had a stray row flagged. That must not make its first surge old news.
    hosts["recurring"] &= ~hosts["surge"] | past.surged_before(hosts.index)
    words = [each.words for each in (*by_host[:NAMED_HOSTS], *totals)]
    if len(by_host) > NAMED_HOSTS:
        words.append(f"In all, {len(by_host)} hosts surged.")
    found = [*by_host, *totals]
    if found and all(each.doubtful for each in found):
        words.append(_FIRST_WEEKEND)
    weight = max(map(_Finding.weight, found), default=0)
    result = Surge(
        tier=surge.surge_tier(weight, night.settings.scale).id,
        message=" ".join(words) or f"Nothing is far above the usual of the last {days} days.",
        history_days=days,
        totals=[each.name for each in totals],
        hosts=[pseudonym(each.name, night.key) for each in by_host],
    )
    return result, rank_and_describe(hosts, records, marks, scores)


class _Past:
    """The recent whole days. What surged on one is left out, so an outbreak does not drag it up."""

    def __init__(self, night: Night, day: date, detector: Detector) -> None:
        self._night, self._day, self._detector = night, day, detector
        recent = (day - timedelta(days=back) for back in range(surge.BASELINE_DAYS, 0, -1))
        outcomes = ((each, night.outcomes.get(each)) for each in recent)
        self.days = {each: outcome for each, outcome in outcomes if outcome and _is_whole(outcome)}
        stored = ((each, night.host_counts(each)) for each in self.days)
        self._hosts = {each: table.set_index("host") for each, table in stored if table is not None}

    def _history(self, column: str, hosts: pd.Index) -> pd.DataFrame:
        """A column of the hosts' table on each day. A host that is not in it had 0."""
        columns = {
            day: table[column].astype(float).reindex(hosts, fill_value=0)
            for day, table in self._hosts.items()
        }
        return pd.DataFrame(columns, index=hosts, dtype=float)

    def _calm_history(self, column: str, hosts: pd.Index) -> pd.DataFrame:
        return self._history(column, hosts).mask(self._history("surge", hosts) > 0)

    def surged_before(self, hosts: pd.Index) -> pd.Series:
        return self._history("surge", hosts).any(axis=1)

    def with_usual(self, hosts: pd.DataFrame) -> pd.DataFrame:
        surged = self._history("surge", hosts.index) > 0
        usual = {
            f"usual_{name}": surge.usual(self._history(name, hosts.index), surged, self._day)
            for name in (*_BY_HOST, "rows")
        }
        seen = (self._history("flagged", hosts.index) > 0) | surged
        return hosts.assign(
            **usual, recurring=seen.any(axis=1), surge=False, surge_in=None, strength=0.0
        )

    def host_surges(self, hosts: pd.DataFrame, scored: int) -> list[_Finding]:
        """The own hosts that surge, worst first. Strangers come and go, and count in the totals."""
        own = hosts[hosts["own"]]
        seen = {host for table in self._hosts.values() for host in table.index[table["own"]]}
        known = pd.Index(sorted(seen))
        is_first_weekend = is_weekend(self._day) and not like_days(self.days, self._day)
        surged_before = self.surged_before(own.index)
        found = []
        for name, words in _BY_HOST.items():
            by_models = name == "flagged"
            history = self._calm_history(name, known)
            least_rows = surge.LEAST_FLAGGED_ROWS if by_models else surge.LEAST_HABIT_ROWS
            bar = surge.host_bar(history, self._day, scored, least_rows)
            counts, expected = own[name], own[f"usual_{name}"].fillna(0)
            suspects = own.index[surge.host_strength(counts, expected, bar) >= 1]
            if by_models and len(suspects):
                expected = expected.clip(lower=self._as_seen_today(suspects).reindex(own.index))
            strengths = surge.host_strength(counts, expected, bar)
            for host, strength in strengths[strengths >= 1].items():
                sentence = (
                    f"The network's own {pseudonym(host, self._night.key)} "
                    f"{words.format(counts[host])}, against its usual {expected[host]:,.0f}."
                )
                doubtful = by_models and is_first_weekend and not surged_before[host]
                found.append(_Finding(host, strength, sentence, name, doubtful))
        worst = {each.name: each for each in sorted(found, key=_Finding.weight)}
        return sorted(worst.values(), key=_Finding.weight, reverse=True)

    def _as_seen_today(self, hosts: pd.Index) -> pd.Series:
        """What today's detector makes of the hosts' earlier days.

        A new version may flag what a host has always done. That is a change in the model and not
        in the network, and it shows on the earlier days too.
        """
        seen = self._calm_history("flagged", hosts)
        days = self._reference_days(list(seen.columns))
        for day in days:
            records, verdicts = self._score_again(day, hosts)
            counts = is_flagged(verdicts).groupby(records["source_ip"]).sum()
            seen[day] = counts.reindex(hosts, fill_value=0).where(seen[day].notna())
        return seen[days].max(axis=1)

    def total_surges(self, detection: Detection) -> list[_Finding]:
        found = []
        for name, words in _TOTALS.items():
            calm = {
                day: (getattr(outcome.detection, name), outcome.detection.scored)
                for day, outcome in self.days.items()
                if outcome.detection and not (outcome.surge and name in outcome.surge.totals)
            }
            if not calm:  # Four weeks of it, each day reported: from here on it is the usual.
                continue
            count = getattr(detection, name)
            strength = _total_strength(count, detection.scored, list(calm.values()))
            for day in self._reference_days(list(calm)):
                if strength >= 1 and len(verdicts := self._score_again(day)[1]):
                    again = [(count_signals(verdicts)[name], len(verdicts))]
                    strength = min(strength, _total_strength(count, detection.scored, again))
            if strength >= 1:
                usual = pd.Series([counts[0] for counts in calm.values()]).median()
                sentence = f"There were {count:,} {words}, against the usual {usual:,.0f}."
                found.append(_Finding(name, strength, sentence))
        return found

    def _reference_days(self, days: list[date]) -> list[date]:
        """The newest stored day of the same kind as this one, and the newest of its weekday."""
        stored = [day for day in days if day in self._night.lake.records]
        like = like_days(stored, self._day)
        same = [day for day in stored if day.weekday() == self._day.weekday()]
        return sorted({*(like or stored)[-1:], *same[-1:]})

    def _score_again(
        self, day: date, hosts: pd.Index | None = None
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        settings = self._night.settings
        columns = [*INPUTS, "source_ip", "destination_ip"]
        records = self._night.lake.records.read(day, columns).to_pandas()
        if hosts is not None:
            records = records[records["source_ip"].isin(hosts)]
        records = records[~allowed_rows(records, settings.allow, self._day)]
        return records, self._detector.predict(records, workers(settings))


def _total_strength(count: int, scored: int, past: list[tuple[int, int]]) -> float:
    return surge.total_strength(count, scored, pd.DataFrame(past, columns=["count", "scored"]))


def _is_whole(outcome: Outcome) -> bool:
    """Whether all of a day came, and all of it was scored."""
    detection = outcome.detection
    is_scored = outcome.alert and detection and detection.trained_to != outcome.day
    return bool(is_scored and not outcome.incomplete)
