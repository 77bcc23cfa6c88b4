"""The flows in this process, on real Prefect and MLflow, with the smallest grid."""

from datetime import UTC, datetime, timedelta

import pandas as pd
import pytest

from splitvote.backtest import replay
from splitvote.clock import last_closed_day
from splitvote.errors import InputError
from splitvote.lake.tables import EVIDENCE, conform
from splitvote.night import fitting
from splitvote.outcomes import Outcomes
from splitvote.promotion import champion
from splitvote.status import read_status
from splitvote.tracking.registry import CHAMPION, MODEL_NAME, Registry
from splitvote.tracking.store import Store
from support.tables import QUICK, configure, day, lake_of, records, write


@pytest.fixture
def home(home):
    return configure(home, QUICK)


def run(flows, home, *paths, **options):
    return flows.daily(list(paths) or None, home=str(home.root), **options)


def versions(home):
    return Registry(Store(home)).versions()


def aliased(home):
    return int(Store(home).client.get_model_version_by_alias(MODEL_NAME, CHAMPION).version)


def test_days_together_one_at_a_time_and_replayed_agree_row_for_row(flows, home, tmp_path):
    paths = [write(tmp_path / "days", day(n)) for n in range(3)]
    together = run(flows, home, tmp_path / "days").days
    other = configure(type(home).open(tmp_path / "other"), QUICK)
    singly = [run(flows, other, path).days[0] for path in paths]
    replayed = list(replay(lake_of(home), home.settings, home.key))

    for first, second, findings in zip(together, singly, replayed, strict=True):
        assert first.detection == second.detection == findings.outcome.detection
        assert first.alert == second.alert == findings.outcome.alert
        for each in (home, other):
            assert lake_of(each).evidence.read(first.day) == conform(findings.evidence, EVIDENCE)
    assert [each.trained_to for each in versions(home)] == [day(0), day(0), day(1)]


def test_changes_to_a_day_never_cascade_and_a_backfill_never_moves_the_champion(
    flows, home, tmp_path
):
    first = run(flows, home, *(write(tmp_path, day(n)) for n in (3, 4, 5))).days
    runs = len(Store(home).search())
    assert run(flows, home, tmp_path / f"{day(4):%Y%m%d}.csv", seed=9).days == [first[1]]

    grown = pd.concat([records(seed=day(4).toordinal()), records(50, 1)])
    (again,) = run(flows, home, write(tmp_path, day(4), grown)).days
    assert (again.detection.scored, again.detection.version) == (650, first[1].detection.version)
    assert Outcomes(home)[day(5)] == first[2]
    assert len(Store(home).search()) == runs

    run(flows, home, write(tmp_path, day(0)))
    assert (len(versions(home)), aliased(home)) == (4, 3)


def test_late_rows_of_the_first_day_are_never_scored_by_a_model_that_saw_them(
    flows, home, tmp_path
):
    table = records()
    (before,) = run(flows, home, write(tmp_path, day(0), table)).days
    late = records(20, 1).assign(start_time=["00:00:01"] * 15 + ["23:59:59"] * 5)
    (after,) = run(flows, home, write(tmp_path, day(0), pd.concat([table, late]))).days
    assert (after.detection.version, after.detection.scored) == (1, before.detection.scored + 5)

    (other,) = run(flows, home, write(tmp_path, day(0), records(800, 2))).days
    assert (other.detection.version, other.detection.scored) == (2, 200)


def test_the_stages_alone_and_control_of_the_versions(flows, home, tmp_path):
    root = str(home.root)
    flows.ingest([write(tmp_path, day(n)) for n in range(5)], home=root)
    assert flows.detect(day(1), root).status == "no_model"
    numbers = [flows.train(day(1), root, seed).training.version for seed in (0, 0, 1)]
    assert numbers == [1, 1, 2]
    assert flows.detect(day(1), root).detection.version == 2

    registry = Registry(Store(home))
    registry.mark(champion(registry.versions()), withdrawn=True)
    assert aliased(home) == 1
    assert flows.detect(day(1), root).detection.version == 2
    assert flows.detect(day(2), root).detection.version == 1

    registry.pin(registry.get(1))
    (pinned,) = run(flows, home, day=day(3)).days
    assert (pinned.training.version, pinned.detection.version, aliased(home)) == (3, 1, 1)
    Registry(Store(home)).pin(None)
    assert aliased(home) == 3
    ahead = datetime.now(UTC).date() + timedelta(days=2)
    assert [flows.detect(when, root).status for when in (day(9), ahead)] == ["no_data"] * 2
    assert max(Outcomes(home)) == day(9)
    with pytest.raises(InputError, match="in the future"):
        flows.train(ahead, root)


def break_cell(monkeypatch, broken):
    real = fitting.make_model

    def make_model(scaler, classifier, *arguments, **options):
        if (scaler, classifier) == broken:
            raise RuntimeError("no model for 203.0.113.9")
        return real(scaler, classifier, *arguments, **options)

    monkeypatch.setattr(fitting, "make_model", make_model)


def test_a_cell_that_fails_is_reported_and_stops_no_other(flows, home, tmp_path, monkeypatch):
    break_cell(monkeypatch, ("zscore", "svm"))
    home = configure(home, "")
    handled = run(flows, home, write(tmp_path, day(0)))

    (outcome,) = handled.days
    assert (handled.failures, outcome.status, len(outcome.training.grid)) == ([], "ok", 20)
    (failed,) = [cell for cell in outcome.training.grid if cell.mcc is None]
    assert failed.name == "zscore × svm"
    assert "no model for [address]" in failed.error
    assert [each.info.run_name for each in Store(home).search("status = 'FAILED'")] == [failed.name]


def test_when_training_fails_the_champion_scores_and_people_hear(
    flows, home, tmp_path, monkeypatch, webhook
):
    home = configure(home, QUICK + webhook.route())
    run(flows, home, write(tmp_path, day(0)))
    break_cell(monkeypatch, ("tanh", "fnn"))
    handled = run(flows, home, write(tmp_path, day(1)), notify=True)

    assert "one of the pair" in handled.failures[0]
    assert handled.days[0].detection.version == 1
    assert "training_failed" in webhook.kinds[0]
    assert not Store(home).search("status = 'RUNNING'")

    monkeypatch.undo()
    again = run(flows, home, day=day(1))
    assert (again.failures, again.days, aliased(home)) == ([], handled.days, 2)


def test_nightly_runs(flows, home, webhook):
    beat = f'[notify]\nheartbeat_url = "{webhook.url}/beat"\n'
    home = configure(home, QUICK + beat + webhook.route())
    now = datetime.now(UTC)
    yesterday = last_closed_day(now, home.settings)
    past = [yesterday - timedelta(days=back) for back in (3, 2, 1, 0)]
    for when in (past[0], past[1], past[3], yesterday + timedelta(days=2)):
        write(home.inbox, when)

    caught_up = run(flows, home).days
    assert [(each.day, each.status) for each in caught_up] == list(
        zip(past, ["ok", "ok", "no_data", "ok"], strict=True)
    )
    assert webhook.kinds == [["alert", "alert", "no_data", "alert"]]
    assert "digest" in webhook.messages[0]["title"]
    assert len(lake_of(home).records.days()) == 4
    status = read_status(home, now, 14)
    assert (status.gaps[0], status.overdue, status.champion.day) == (past[2], [], past[3])

    (home.inbox / f"{past[2]:%Y%m%d}.csv").write_text("")
    assert run(flows, home).files[0].status == "rejected"
    nothing = run(flows, home)
    assert (nothing.files, nothing.days) == ([], [])
    assert webhook.kinds[1:] == [["rejected_file"]]

    write(home.inbox, past[2])
    assert [(each.day, each.status) for each in run(flows, home).days] == [(past[2], "ok")]
    assert webhook.visits == ["/beat"] * 4


def test_a_day_without_a_model_is_scored_once_labels_bring_one(flows, home, tmp_path):
    tables = [records(seed=n) for n in range(2)]
    paths = [write(tmp_path, day(n), table.drop(columns="label")) for n, table in enumerate(tables)]
    assert [each.status for each in run(flows, home, *paths).days] == ["no_model"] * 2
    assert run(flows, home).days == []

    labels = lake_of(home).read(day(0))[["row_id"]].assign(label=tables[0]["label"])
    labels.to_csv(tmp_path / "labels.csv")
    assert flows.label([tmp_path / "labels.csv"], str(home.root)).labels[0].changed == 600
    assert [each.status for each in run(flows, home).days] == ["ok"] * 2
