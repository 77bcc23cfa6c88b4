import numpy as np

from splitvote.split import History, own_history_rows, split_history
from support.tables import day


def history(number, is_attack):
    is_attack = np.asarray(is_attack, bool)
    return History(day(number), None, np.arange(len(is_attack)), is_attack)


def mixed(number, rows=100):
    return history(number, np.arange(rows) % 2)


def spans(side):
    return [((span.day - day(0)).days, span.start, span.stop) for span in side]


def test_the_newest_days_last_30_percent_test_and_the_rest_of_seven_days_train():
    split = split_history([mixed(n) for n in range(39, -1, -1)], 7, 28)
    assert spans(split.test) == [(39, 70, 100)]
    assert spans(split.train) == [*((n, 0, 100) for n in range(33, 39)), (39, 0, 70)]
    assert spans(split.arbiter) == [*((n, 0, 100) for n in range(12, 39)), (39, 0, 70)]
    assert (split.train_rows, split.test_rows) == (670, 30)


def test_a_day_alone_follows_paper_b():
    split = split_history([mixed(0, 1000).before(own_history_rows(1000))], 1, 1)
    assert (spans(split.train), spans(split.test)) == ([(0, 0, 525)], [(0, 525, 750)])


def test_the_test_rows_reach_back_for_ten_of_each_class():
    split = split_history([history(1, [1] * 100), mixed(0)], 7, 28)
    assert spans(split.test) == [(0, 80, 100), (1, 0, 100)]
    assert spans(split.train) == spans(split.arbiter) == [(0, 0, 80)]


def test_the_history_reaches_back_too():
    days = [*(history(n, [1] * 50) for n in range(9, 0, -1)), mixed(0)]
    assert spans(split_history(days, 7, 28).train) == [(0, 0, 80)]


def test_too_few_of_a_class_give_no_split():
    assert split_history([history(0, [0, 1] * 19 + [1] * 500)], 7, 28) is None
    assert split_history([], 7, 28) is None


def test_unlabelled_rows_are_passed_over():
    sparse = History(day(0), None, np.arange(0, 200, 2), np.arange(100) % 2 == 0)
    split = split_history([sparse], 7, 28)
    assert (spans(split.train), spans(split.test)) == ([(0, 0, 139)], [(0, 140, 199)])
