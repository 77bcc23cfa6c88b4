import numpy as np
import pandas as pd
import pytest
import skops.io
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from threadpoolctl import threadpool_limits

from splitvote.estimators import TRUSTED_TYPES, Arbiter
from splitvote.schema import FEATURES


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    # On tables this small, OpenMP's threads spend their time waiting for each other.
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="module")
def arbiter(make_records, one_thread):
    return Arbiter().fit(*make_records(3000))


def test_context_is_used_and_the_verdict_follows_from_the_score(arbiter, make_records):
    records, is_attack = make_records(1000, seed=1)
    assert arbiter.score(records, is_attack) > 0.99
    bare = records[list(FEATURES)]
    assert_array_equal(
        arbiter.predict(bare), arbiter.predict_proba(bare)[:, 1] >= arbiter.threshold_
    )


@pytest.mark.parametrize(
    "damage",
    [
        lambda records: records[list(FEATURES)],
        lambda records: records.assign(service=None, duration=None),
        lambda records: records.assign(service="never seen", flag="S0"),
    ],
)
def test_without_context_it_falls_back_on_the_features(arbiter, make_records, damage):
    records, is_attack = make_records(1000, seed=1)
    assert arbiter.score(damage(records), is_attack) > 0.8


def test_column_types_do_not_matter(arbiter, make_records):
    records, _ = make_records(500, seed=1)
    records.loc[::3, ["service", "duration"]] = None
    recast = records.astype({"service": "category", "duration": "Float32", "count": "Int64"})
    assert_array_equal(arbiter.predict_proba(recast), arbiter.predict_proba(records))


def test_letter_case_does_not_matter(arbiter, make_records):
    records, _ = make_records(500, seed=1)
    shouted = records.assign(service=records["service"].str.swapcase())
    assert_array_equal(arbiter.predict_proba(shouted), arbiter.predict_proba(records))


def test_alarms_addresses_and_empty_columns_never_reach_it(arbiter, make_records):
    records, is_attack = make_records(3000)
    leaks = dict.fromkeys(
        ["ids_detection", "malware_detection", "ashula_detection", "label", "source_ip"], is_attack
    )
    padded = records.assign(**leaks, flag=None, source_bytes=np.nan)
    model = clone(arbiter).fit(padded, is_attack)
    assert_array_equal(model.predict_proba(padded), arbiter.predict_proba(records))


def test_many_words_are_coped_with_and_addresses_are_not_kept(make_records):
    records, is_attack = make_records(2000)
    records["flag"] = pd.Categorical([f"flag{i % 600}" for i in range(2000)])
    records["protocol"] = ["192.0.2.7", "2001:db8::7"] * 1000
    model = Arbiter().fit(records, is_attack)
    assert model.score(records, is_attack) > 0.99
    assert len(model.encoder_.words_["flag"]) == 254
    assert len(model.encoder_.words_["protocol"]) == 0


def test_saving_and_threads_change_nothing(arbiter, make_records):
    records, _ = make_records(3000)
    expected = arbiter.predict_proba(records)
    loaded = skops.io.loads(skops.io.dumps(arbiter), trusted=TRUSTED_TYPES)
    assert_array_equal(loaded.predict_proba(records), expected)
    with threadpool_limits(2):
        assert_allclose(loaded.predict_proba(records), expected)


def test_the_budget_binds_where_attacks_are_rare(make_records):
    (train, y), (test, is_attack) = (make_records(8000, 0.05, seed) for seed in (0, 1))
    false_alarms = [
        Arbiter(budget).fit(train[list(FEATURES)], y).predict(test)[is_attack == 0].mean()
        for budget in (0.002, 0.1)
    ]
    assert false_alarms[0] < 0.005 < false_alarms[1] < 0.1


def test_the_budget_does_not_bind_where_attacks_are_common(make_records):
    records, is_attack = make_records(3000, 0.9)
    bare = records[list(FEATURES)]
    assert Arbiter(0).fit(bare, is_attack).predict(bare)[is_attack == 1].mean() > 0.95


def test_thinning_keeps_the_odds(make_records):
    records, is_attack = make_records(20_000, 0.95)
    blank = records[list(FEATURES)] * 0
    whole, thinned = (
        Arbiter(max_class_rows=most).fit(blank, is_attack).predict_proba(blank[:1])
        for most in (20_000, 1000)
    )
    assert_allclose(thinned, whole, atol=0.02)


def test_newer_rows_outweigh_older_ones(make_records):
    records, is_attack = make_records(2000)
    model = Arbiter().fit(pd.concat([records, records]), np.append(1 - is_attack, is_attack))
    assert model.score(records, is_attack) > 0.8


@pytest.mark.parametrize("n_attacks", [1, 2])
def test_very_few_attacks_are_enough_to_fit(make_records, n_attacks):
    records, _ = make_records(50)
    model = Arbiter().fit(records, np.arange(50) < n_attacks)
    assert model.predict(records).mean() < 0.2
    assert model.predict(records[:0]).shape == (0,)


def test_bad_input_is_refused(make_records):
    records, is_attack = make_records(50)
    with pytest.raises(ValueError, match="lack these features: count"):
        Arbiter().fit(records.drop(columns="count"), is_attack)
    with pytest.raises(ValueError, match="1 for an attack"):
        Arbiter().fit(records, 1 - 2 * is_attack)
    with pytest.raises(ValueError, match="both normal and attack"):
        Arbiter().fit(records, np.ones(50))
    with pytest.raises(ValueError, match="a label for each"):
        Arbiter().fit(records, is_attack[1:])
    with pytest.raises(ValueError, match="share from 0 to 1"):
        Arbiter(5).fit(records, is_attack)
