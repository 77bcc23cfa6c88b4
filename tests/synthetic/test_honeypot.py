from datetime import date

from sklearn.tree import DecisionTreeClassifier

from splitvote.readers import find_sources, read
from splitvote.schema import FEATURES
from splitvote.settings.input import InputSettings
from splitvote.synthetic import write_honeypot_week

MONDAY = date(2024, 1, 1)


def test_the_week_is_learnable_until_its_sixth_day(tmp_path):
    write_honeypot_week(tmp_path, MONDAY, seed=1)
    sources = find_sources(tmp_path, InputSettings())
    assert [source.day.day for source in sources] == [1, 2, 3, 4, 5, 6, 7]
    days = [read(source, InputSettings()).records for source in sources]
    assert {day.shape for day in days} == {(3000, 25)}
    first, *later = [(day[list(FEATURES)], day["label"] != "1") for day in days]
    tree = DecisionTreeClassifier(max_leaf_nodes=21, random_state=0).fit(*first)
    errors = [1 - tree.score(*day) for day in later]
    eventful = errors.pop(4)
    assert 0 < min(errors) <= max(errors) < 0.1
    assert eventful > 1.5 * max(errors)


def test_the_seed_decides_the_week(tmp_path):
    weeks = [
        [path.read_bytes() for path in write_honeypot_week(tmp_path, MONDAY, seed, rows=50)]
        for seed in (0, 0, 1)
    ]
    assert weeks[0] == weeks[1] != weeks[2]
