import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import matthews_corrcoef

from splitvote.evaluation import bootstrap_mcc, confusion
from splitvote.gate import judge
from splitvote.promotion import OwnHistory, Version, champion, version_for
from splitvote.results import MODELS
from support.tables import day


def version(number, made_for, **fields):
    usual = {"trained_to": day(made_for - 1), "trained_rows": 1, "promoted": True}
    return Version(version=number, day=day(made_for), fingerprint="", **usual | fields)


def chosen(when, versions):
    found = version_for(day(when), versions)
    return found and found.version


def test_the_greatest_day_and_version_that_is_promoted_and_not_withdrawn():
    versions = [
        version(1, 1),
        version(2, 3),
        version(3, 3),
        version(4, 4, promoted=False),
        version(5, 5, withdrawn=True),
        version(6, 2),
    ]
    assert [chosen(when, versions) for when in range(7)] == [None, 1, 6, 3, 3, 3, 3]
    assert champion(versions).version == 3


def test_a_pin_wins_except_on_days_that_it_was_trained_on():
    versions = [version(1, 1), version(2, 4, pinned=True, promoted=False), version(3, 6)]
    assert [chosen(when, versions) for when in (2, 3, 4, 9)] == [1, 1, 2, 2]


def test_a_version_trained_on_its_own_day_scores_that_day_but_no_earlier_one():
    own = OwnHistory(rows=75, last_row_id="r")
    versions = [version(1, 3, trained_to=day(3), own_history=own, pinned=True)]
    assert [chosen(when, versions) for when in (2, 3, 4)] == [None, 1, 1]


def guesses(truth, error, seed):
    rng = np.random.default_rng(seed)
    return pd.DataFrame({name: truth ^ (rng.random(len(truth)) < error) for name in MODELS})


TRUTH = np.random.default_rng(0).random(3000) < 0.3


def test_figures_match_scikit_learn_and_the_bootstrap_matches_resampled_rows():
    verdicts = guesses(TRUTH, 0.2, 1)
    mcc = confusion(TRUTH, verdicts["fnn"]).figures().mcc
    assert mcc == pytest.approx(matthews_corrcoef(TRUTH, verdicts["fnn"]))

    samples = bootstrap_mcc(TRUTH, verdicts, seed=0)[:, 0]
    draws = np.random.default_rng(2).integers(0, len(TRUTH), (400, len(TRUTH)))
    direct = [np.corrcoef(TRUTH[rows], verdicts["fnn"].to_numpy()[rows])[0, 1] for rows in draws]
    assert samples.mean() == pytest.approx(mcc, abs=0.002)
    assert samples.std() == pytest.approx(np.std(direct), rel=0.15)


def test_undefined_figures_are_none_and_the_commoner_class_has_no_skill():
    all_normal = confusion(np.zeros(5), np.zeros(5)).figures()
    assert (all_normal.accuracy, all_normal.mcc, all_normal.recall) == (1, None, None)
    baseline = confusion(TRUTH, TRUTH).baseline().figures()
    assert (baseline.accuracy, baseline.mcc) == (pytest.approx(1 - TRUTH.mean()), 0)


@pytest.mark.parametrize(
    ("candidate", "rival", "rows", "promoted"),
    [
        (0.1, None, 3000, True),
        (0.5, None, 3000, False),
        (0.9, None, 3000, False),
        (0.11, 0.1, 3000, True),
        (0.16, 0.1, 3000, False),
        (0.14, 0.1, 200, True),
    ],
    ids=["good", "chance", "inverted", "a little worse", "clearly worse", "too few rows to tell"],
)
def test_the_gate(candidate, rival, rows, promoted):
    truth = TRUTH[:rows]
    gate = judge(truth, guesses(truth, candidate, 1), rival and guesses(truth, rival, 2), seed=0)
    assert gate.promoted == promoted


def test_both_of_the_pair_must_beat_chance():
    gate = judge(TRUTH, guesses(TRUTH, 0.1, 1).assign(wknn=True), None, seed=0)
    assert not gate.promoted
    assert [reason.split()[0] for reason in gate.reasons] == ["wknn"]


@pytest.mark.parametrize(
    ("rival", "arbiter", "routine"),
    [(0.5, 0.05, True), (0.5, 0.5, False), (0.1, 0.05, False), (None, 0.05, False)],
    ids=["hard rows", "random labels", "a broken candidate", "no champion"],
)
def test_a_refusal_is_routine_only_with_sound_labels_and_no_better_champion(
    rival, arbiter, routine
):
    candidate = guesses(TRUTH, 0.5, 1).assign(wknn=0, arbiter=guesses(TRUTH, arbiter, 3)["fnn"])
    gate = judge(TRUTH, candidate, rival and guesses(TRUTH, rival, 2), seed=0)
    assert (gate.promoted, gate.routine) == (False, routine)
