import numpy as np
import pandas as pd
import pytest

from splitvote.backtest import replay, summarise
from splitvote.results import MODELS
from splitvote.schema import FEATURES
from support.nights import problems, run_days
from support.tables import QUICK, configure, day, inverted, lake_of, load, records, write


def versions(days):
    return [each.outcome.detection and each.outcome.detection.version for each in days]


def test_the_first_day_scores_its_last_quarter_and_later_days_all_of_theirs(home, tmp_path):
    first, second = run_days(home, tmp_path, [None, None])
    assert first.records["line"].tolist() == list(range(452, 602))
    assert (first.outcome.training.train_rows, first.outcome.training.test_rows) == (315, 135)
    assert second.outcome.detection.scored == 600
    assert second.outcome.training.train_days == [day(0)]


def test_labels_of_a_day_or_later_never_change_its_verdicts(home, tmp_path):
    tables = [records(seed=n) for n in range(4)]
    before = run_days(home, tmp_path, tables)
    after = run_days(home, tmp_path, [*tables[:2], *map(inverted, tables[2:])])
    assert after[2].outcome.detection.confusion != before[2].outcome.detection.confusion
    pd.testing.assert_frame_equal(after[2].verdicts, before[2].verdicts)


def test_other_detectors_alarms_never_reach_a_model(home, tmp_path):
    tables = [records(seed=n) for n in range(2)]
    leaks = ("ids_detection", "malware_detection", "ashula_detection")
    leaking = [table.assign(**dict.fromkeys(leaks, table["label"])) for table in tables]
    plain = run_days(home, tmp_path, tables)[1].verdicts
    pd.testing.assert_frame_equal(run_days(home, tmp_path, leaking)[1].verdicts, plain)


def test_absent_columns_and_unseen_services_are_scored(home, tmp_path):
    odd = [records()[list(FEATURES)], records().assign(service="gopher", flag="NEW")]
    for findings in run_days(home, tmp_path, [None, *odd])[1:]:
        assert (findings.outcome.status, findings.outcome.detection.scored) == ("ok", 600)


def test_counts_evidence_and_who_was_right_follow_from_the_verdicts(home, tmp_path):
    rng = np.random.default_rng(0)
    strange = records().assign(
        serror_rate=rng.random(600), count=rng.integers(0, 9, 600), service="ssh"
    )
    strange[list(FEATURES[3:])] = records(seed=5)[list(FEATURES[3:])]
    findings = run_days(home, tmp_path, [None, strange])[1]
    verdicts, evidence, detection = findings.verdicts, findings.evidence, findings.outcome.detection
    conflicts = verdicts["fnn"] != verdicts["wknn"]
    blind = ~conflicts & (verdicts["arbiter"] != verdicts["fnn"])

    assert (detection.conflicts, detection.blind_spots) == (conflicts.sum(), blind.sum())
    assert min(detection.conflicts, detection.blind_spots) > 0
    assert detection.conflict_percent == 100 * conflicts.sum() / 600
    assert set(evidence.index) == set(verdicts.index[conflicts | blind])
    assert evidence["rank"].tolist() == list(range(1, len(evidence) + 1))
    assert evidence["arbiter"].is_monotonic_decreasing
    truth = findings.records["label"] < 0
    right = detection.right["conflicts"]
    assert right.fnn + right.wknn == right.labelled == detection.conflicts
    assert right.arbiter == (verdicts["arbiter"] == truth)[conflicts].sum()

    scale = home.settings.scale
    levels = [scale.level(scale.find(tier)) for tier in (detection.tier, detection.blind_spot_tier)]
    assert findings.outcome.alert.level == max(levels)
    above = [name for name in ("conflicts", "blind_spots") if getattr(detection, name) >= 12]
    assert findings.outcome.alert.reasons == above


def test_days_that_cannot_have_a_tier_say_why(home, tmp_path):
    unlabelled = records().drop(columns="label")
    days = run_days(home, tmp_path, [unlabelled, None, records(99), unlabelled])
    assert [each.outcome.status for each in days] == ["no_model", "ok", "too_few_rows", "ok"]
    assert [bool(each.outcome.alert) for each in days] == [False, True, False, True]
    assert "splitvote label" in days[0].outcome.message
    assert days[3].outcome.detection.confusion is None


def test_unchanged_training_data_give_no_new_version(home, tmp_path):
    unlabelled = records().drop(columns="label")
    assert versions(run_days(home, tmp_path, [None, unlabelled, unlabelled])) == [1, 2, 2]


def test_inverted_labels_are_left_out_and_the_second_such_day_doubts_the_champion(home, tmp_path):
    wrong = [inverted(records(seed=n)) for n in (1, 2)]
    days = run_days(home, tmp_path, [None, *wrong, None])
    assert versions(days) == [1, 2, 2, 2]
    assert [problems(each) for each in days] == [[], ["suspect_labels"], ["suspect_labels"], []]
    messages = [each.outcome.problems[0].message for each in days[1:3]]
    assert ["champion may be" in message for message in messages] == [False, True]


def test_random_labels_leave_the_champion_in_place(home, tmp_path):
    noise = records().assign(label=records(seed=1)["label"])
    days = run_days(home, tmp_path, [None, noise, None])
    assert versions(days) == [1, 2, 2]
    assert problems(days[2]) == ["candidate_refused"]


def test_excluded_days_and_late_labels_are_not_trained_on(home, tmp_path):
    late = run_days(home, tmp_path, [None] * 4, label_delay=2)
    assert versions(late) == [None, None, None, 1]
    assert late[3].outcome.training.train_days == [day(0)]

    home = configure(home, f"{QUICK}exclude_days = [{day(1)}]")
    (last,) = replay(lake_of(home), home.settings, home.key, first=day(3))
    assert last.outcome.training.train_days == [day(0), day(2)]


@pytest.mark.parametrize(("age", "found"), [(14, []), (15, ["stale_champion"])])
def test_a_stale_champion_still_scores(home, tmp_path, age, found):
    load(home, write(tmp_path, day(age)))
    last = run_days(home, tmp_path, [None])[-1]
    assert (last.outcome.status, problems(last)) == ("ok", found)


def test_a_day_that_is_only_partly_there_is_scored_and_marked(home, tmp_path):
    full = [records(1500, seed) for seed in range(3)]
    morning = full[0][full[0]["start_time"] < "18"]
    days = run_days(home, tmp_path, [*full, morning, records(300), records(400)])
    assert [each.outcome.incomplete for each in days] == [False] * 3 + [True, True, False]
    assert "18:00–24:00" in days[3].outcome.problems[0].message
    assert all(each.outcome.alert for each in days)


ALLOWED = {
    'source = "203.0.113.0/28"': lambda rows: rows["source_ip"].str[10:].astype(int) < 16,
    'address = "203.0.113.7"': lambda rows: rows["source_ip"] == "203.0.113.7",
    'destination = "192.0.2.1"\nport = 22': lambda rows: rows["destination_port"] == 22,
    f'service = "DNS"\nexpires = {day(1)}': lambda rows: rows["service"] == "dns",
    f'service = "dns"\nexpires = {day(0)}': lambda rows: rows["service"] == "none",
}


@pytest.mark.parametrize("rule", ALLOWED)
def test_allowed_rows_leave_both_counts(home, tmp_path, rule):
    table = records(seed=1)
    findings = run_days(home, tmp_path, [None, table], f'[[allow]]\nreason = "known"\n{rule}')[1]
    allowed = ALLOWED[rule](table)
    assert findings.outcome.detection.allowed == allowed.sum()
    assert findings.outcome.detection.scored == (~allowed).sum()
    assert not ALLOWED[rule](findings.records).any()


def test_the_summary_pools_rows_not_days(home, tmp_path):
    days = run_days(home, tmp_path, [None, records(200), records(900)])
    pooled = summarise([each.outcome for each in days]).pooled
    truth = pd.concat([each.records["label"] < 0 for each in days]).to_numpy()
    for name in MODELS:
        verdicts = np.concatenate([each.verdicts[name] for each in days])
        assert pooled[name].accuracy == pytest.approx((verdicts == truth).mean())
    assert pooled["baseline"].accuracy == pytest.approx(max(truth.mean(), 1 - truth.mean()))


def test_neither_stubs_of_days_nor_an_outage_become_the_measure_of_a_whole_day(home, tmp_path):
    tables = [records(1), records(2), records(1500), records(1500, 1), records(200)]
    days = run_days(home, tmp_path, [*tables, records(100), records(100, 1), records(200, 1)])
    assert [each.outcome.incomplete for each in days[2:]] == [False] * 2 + [True] * 4
