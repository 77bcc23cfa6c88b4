import pandas as pd
import pytest

from splitvote.reports.drift import Profile, moves
from splitvote.schema import FEATURES


def profile(rows, **values):
    return Profile.of(pd.DataFrame(0.0, range(rows), list(FEATURES)).assign(**values))


def test_the_shift_is_the_share_of_rows_that_moved():
    first, second, *rest = moves(
        profile(4, serror_rate=[0, 1, 1, 1], count=[0, 0, 0, 50]), [profile(9)]
    )
    assert (first.feature, first.now, first.distance) == ("serror_rate", 0.75, 0.75)
    assert (second.feature, second.now, second.distance) == ("count", 12.5, 0.25)
    assert not any(move.distance for move in rest)


def test_earlier_days_weigh_by_their_rows():
    move = moves(profile(5), [profile(30), profile(10, count=8)])[0]
    assert (move.before, move.distance) == (2, 0.25)


def test_a_large_day_is_sampled_fairly():
    regular = profile(400_000, serror_rate=[1, 0, 0, 0] * 100_000)
    assert regular.means["serror_rate"] == pytest.approx(0.25, abs=0.01)
