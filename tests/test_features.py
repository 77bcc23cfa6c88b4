import numpy as np
import pandas as pd
import pytest

from splitvote import features
from splitvote.features import derive_features
from splitvote.readers import find_sources, read
from splitvote.schema import FEATURES
from splitvote.settings.input import InputSettings
from support.real import real


def connections(rows, seconds):
    rng = np.random.default_rng(rows)
    return pd.DataFrame(
        {
            "start_time": pd.to_datetime(
                np.sort(rng.uniform(0, seconds, rows)), unit="s", utc=True
            ),
            "source_ip": rng.choice(["a", "b"], rows),
            "source_port": rng.choice([1.0, 2.0], rows),
            "destination_ip": rng.choice(["c", "d"], rows),
            "destination_port": rng.choice([22.0, 80.0], rows),
            "service": rng.choice(["ssh", "other"], rows),
            "flag": rng.choice(["S0", "SF", "REJ"], rows),
        }
    ).set_axis(rng.permutation(rows))


def row_by_row(records):
    def alike(rows, row, *names):
        return [other for other in rows if all(other[name] == row[name] for name in names)]

    def share(part, whole):
        return round(len(part) / len(whole), 2) if whole else 0

    def errors(rows):
        return share([row for row in rows if row["flag"] == "S0"], rows)

    rows = [row | {"second": int(row["start_time"].timestamp())} for row in records]
    for place, row in enumerate(rows):
        recent = [other for other in rows[:place][-100:] if row["second"] - other["second"] <= 2]
        host = alike(recent, row, "destination_ip")
        history = alike(rows[:place], row, "destination_port")[-100:]
        pair = alike(history, row, "destination_ip", "source_ip")
        served = alike(history, row, "destination_ip", "service")
        yield [
            *(len(host), share(alike(host, row, "service"), host), errors(host)),
            errors(alike(recent, row, "service")),
            *(len(pair), len(served), share(alike(pair, row, "source_port"), pair)),
            *(errors(pair), errors(served)),
        ]


@pytest.mark.parametrize(("rows", "seconds"), [(0, 1), (1, 1), (400, 4), (400, 200)])
def test_features_equal_the_recipe_read_row_by_row(monkeypatch, rows, seconds):
    monkeypatch.setattr(features, "_BLOCK_ROWS", 70)
    records = connections(rows, seconds)
    derived = derive_features(records)
    assert tuple(derived) == FEATURES
    assert derived.index.equals(records.index)
    assert derived.to_numpy().tolist() == list(row_by_row(records.to_dict("records")))


@pytest.mark.parametrize(
    ("name", "rows"), [("kyoto/20061101.txt", 6133), ("odd/20151125.txt", 118)]
)
def test_the_recipe_reproduces_kyotos_own_columns(name, rows):
    [source] = find_sources(real(name), InputSettings())
    records = read(source, InputSettings()).records
    records["start_time"] += pd.Timestamp(source.day, tz="UTC")
    # Kyoto's windows run on from the day before, so only full ones can be compared.
    full = records.groupby("destination_port").cumcount() >= 100
    assert full.sum() == rows
    np.testing.assert_allclose(
        derive_features(records)[full], records.loc[full, list(FEATURES)], atol=0.0051, rtol=0
    )
