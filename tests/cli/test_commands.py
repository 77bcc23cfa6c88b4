"""The real command, as scripts and people use it."""

import csv
import io
import json
import re
import shutil
import subprocess
import sys
import zipfile

import pandas as pd
import pytest

from splitvote.cli.days import exit_code, lines_of
from splitvote.outcomes import Outcomes
from splitvote.results import Alert, FileOutcome, Handled, Outcome
from splitvote.settings.scale import PAPERS_SCALE
from support.command import environment, splitvote
from support.processes import query
from support.real import real
from support.tables import day, files_in, lake_of, records, write

LOAD_THE_CHAMPION = """
import sys, mlflow, pandas
from splitvote.schema import KYOTO_COLUMNS
records = pandas.read_csv(sys.argv[1], sep="\\t", names=KYOTO_COLUMNS)
verdicts = mlflow.pyfunc.load_model("models:/splitvote-detector@champion").predict(records[7236:])
cell = mlflow.pyfunc.load_model(f"runs:/{sys.argv[2]}/model").predict(records[7236:].iloc[:, 4:13])
assert (cell == verdicts["wknn"]).all()
print((verdicts.index[verdicts["conflict"] | verdicts["blind_spot"] == 1] + 1).tolist())
"""

#: Python loads this at start-up, in the command and in its server. It refuses and notes any
#: look-up or connection beyond loopback.
WATCH_THE_NETWORK = """
import os, sys
def watch(event, arguments):
    if event in ("socket.getaddrinfo", "socket.connect"):
        host = arguments[0] if event == "socket.getaddrinfo" else arguments[1][0]
        with open(os.environ["NETWORK_LOG"], "a") as log:
            print(host, file=log)
        if host != "127.0.0.1":
            raise OSError("beyond loopback")
sys.addaudithook(watch)
"""


def test_a_real_day_from_file_to_tier(home, tmp_path):
    file = real("kyoto/20061101.txt")
    (tmp_path / "sitecustomize.py").write_text(WATCH_THE_NETWORK)
    watching = {"PYTHONPATH": str(tmp_path), "NETWORK_LOG": str(tmp_path / "hosts")}
    # The libraries keep quiet by themselves when they see that they run under a test.
    watching |= {"CI": "", "PYTEST_CURRENT_TEST": ""}
    (line,) = splitvote("run", file, "--home", home.root, "--json", **watching).lines

    assert set((tmp_path / "hosts").read_text().split()) == {"127.0.0.1"}
    assert (line["status"], line["rows"]["kept"], line["detection"]["scored"]) == ("ok", 9649, 2413)
    assert json.loads((home.alerts / "2006-11-01.json").read_text()) == {"format": 1, **line}
    children = f"SELECT run_uuid FROM tags WHERE value = '{line['training']['run_id']}'"
    cells = dict(
        query(home.mlflow_db, f"SELECT name, run_uuid FROM runs WHERE run_uuid IN ({children})")
    )
    assert len(cells) == len(line["training"]["grid"]) == 20
    prefect = home.prefect / "prefect.db"
    done = query(prefect, "SELECT name FROM task_run WHERE state_type = 'COMPLETED'")
    assert set(cells) < {name for (name,) in done}
    assert query(prefect, "SELECT key FROM artifact") == [("splitvote-alert-2006-11-01",)]
    assert list(home.artifacts.rglob(f"{line['run_id']}/artifacts/validation.json"))

    runs = query(home.mlflow_db, "SELECT count(*) FROM runs")
    again = splitvote(
        "run", file, "--home", home.root, "--json", "--fail-on", "negligible", expect=4
    )
    assert (again.lines, query(home.mlflow_db, "SELECT count(*) FROM runs")) == ([line], runs)

    loaded = subprocess.run(
        [sys.executable, "-c", LOAD_THE_CHAMPION, file, cells["tanh × wknn"]],
        env=environment(MLFLOW_TRACKING_URI=f"sqlite:///{home.mlflow_db}"),
        capture_output=True,
        text=True,
    )
    assert loaded.returncode == 0, loaded.stderr
    assert json.loads(loaded.stdout) == sorted(
        pd.read_parquet(home.root / "lake/conflicts")["line"]
    )


def test_a_refused_file_does_not_stop_the_others(home, tmp_path):
    files = [write(tmp_path, day(0)), write(tmp_path, day(1), records()[:0]), tmp_path / "absent"]
    result = splitvote("ingest", *files, "--home", home.root, "--json", expect=2)
    statuses = [(line["day"], line["status"]) for line in result.lines]
    assert statuses == [(None, "rejected"), (str(day(0)), "ok"), (str(day(1)), "rejected")]
    assert lake_of(home).records.days() == [day(0)]


def test_check_needs_no_day_and_stores_nothing(home, tmp_path):
    files = [
        write(tmp_path, day(0), name="good.csv"),
        write(tmp_path, day(0), records().assign(label=0)),
    ]
    good, bad = splitvote("check", *files, "--home", home.root, "--json", expect=2).lines
    assert (good["status"], good["rows"]["kept"], bad["status"]) == ("ok", 600, "rejected")
    assert not home.root.exists()


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["detect"], 3, "no records yet"),
        (["hosts"], 3, "no findings"),
        (["run", "--day", "yesterday"], 2, "YYYY-MM-DD"),
        (["run", "--fail-on", "red"], 2, "high_priority"),
        (["notify", "test"], 2, "no routes"),
    ],
)
def test_wrong_usage_and_an_empty_home(home, arguments, code, words):
    result = splitvote(*arguments, "--home", home.root, expect=code)
    assert words in result.out + result.err


def test_the_lowest_exit_code_above_0_wins():
    red = Alert(
        tier="high_priority", name="", colour="red", action="page", level=4, reasons=[], why=""
    )
    handled, warning = Handled(days=[Outcome(day=day(0), alert=red)]), PAPERS_SCALE.find("Warning")
    codes = [exit_code(handled, PAPERS_SCALE), exit_code(handled, PAPERS_SCALE, warning)]
    for items, item in [
        (handled.days, Outcome(day=day(1), status="no_data")),
        (handled.files, FileOutcome(file="a", status="rejected", message="Bad.", days=[day(0)])),
        (handled.failures, "Down."),
    ]:
        items.append(item)
        codes.append(exit_code(handled, PAPERS_SCALE, warning))
    assert codes == [0, 4, 3, 2, 1]
    assert [line.status for line in lines_of(handled)] == ["rejected", "no_data"]


def test_the_demo_finds_its_outbreak_and_nothing_else(week):
    days = list(Outcomes(week).values())
    assert "surge" in days[-1].alert.reasons
    assert len(days) == 7
    assert all(each.alert.action == "record" for each in days[:-1])
    assert days[-1].detection.measure == "agreement"
    first = splitvote("hosts", "--home", week.root, "--json").lines[0]
    assert (first["own"], first["pseudonym"]) == (True, days[-1].surge.hosts[0])
    assert first["host"] in splitvote("hosts", "--home", week.root).out
    assert "Champion" in splitvote("status", "--home", week.root).out


def test_no_address_is_in_mlflow_prefect_or_an_alert(week):
    rows = pd.read_parquet(week.root / "lake/records", columns=["source_ip", "destination_ip"])
    addresses = {address.encode() for address in rows.stack()}
    stores = [*week.root.glob("mlflow.db*"), *(week.root.glob("*/**/*"))]
    folders = {"artifacts", "prefect", "alerts", "reports", "logs"}
    searched = [
        file
        for file in stores
        if file.is_file()
        and (file.parent == week.root or file.relative_to(week.root).parts[0] in folders)
    ]
    assert len(searched) > 500
    for file in searched:
        content = file.read_bytes()
        if file.suffix == ".skops":
            with zipfile.ZipFile(file) as archive:
                content = b" ".join(map(archive.read, archive.namelist()))
        # NumPy keeps text as four bytes a character.
        words = re.findall(
            rb"\d+\.\d+\.\d+\.\d+|[0-9a-f]+:[0-9a-f:]+", content + content.replace(b"\0", b"")
        )
        assert addresses.isdisjoint(words), file


def test_the_backtest_prints_the_runs_lines_and_changes_nothing(week):
    published = list(Outcomes(week).values())
    before = files_in(week.root)
    lines = splitvote(
        "backtest",
        "--home",
        week.root,
        "--json",
        "--from",
        published[1].day,
        "--to",
        published[2].day,
    ).lines
    expected = [each.model_dump(mode="json") for each in published[1:3]]
    for part in ("day", "rows", "detection", "surge", "alert"):
        assert [line[part] for line in lines] == [line[part] for line in expected]
    assert files_in(week.root) == before


@pytest.fixture
def copy(week, tmp_path):
    return shutil.copytree(week.root, tmp_path / "copy")


def test_the_evidence_table_comes_back_as_labels(copy, tmp_path):
    rows = list(csv.DictReader(io.StringIO(splitvote("evidence", "--home", copy, "--csv").out)))
    assert [row["rank"] for row in rows[:3]] == ["1", "2", "3"]
    table = pd.DataFrame(rows)
    table.loc[table.index[table["stored_label"].astype(float) == 1][:2], "label"] = "attack"
    table.to_csv(tmp_path / "checked.csv", index=False, sep=";")
    (result,) = splitvote("label", tmp_path / "checked.csv", "--home", copy, "--json").lines
    assert (result["matched"], result["changed"], result["unmatched"]) == (2, 2, 0)


def test_prune_spares_the_champion_a_pin_and_the_training_window(copy):
    def versions(*command):
        return splitvote("models", *command, "--home", copy, "--json").lines

    assert [each["version"] for each in versions("pin", 2) if each["champion"]] == [2]
    (copy / "splitvote.toml").write_text(
        "[retention]\nmodels_days = 1\nruns_days = 4\nrecords_days = 1"
    )
    lake, saved = files_in(copy / "lake"), len(list(copy.rglob("*.skops")))
    (planned,) = splitvote("prune", "--dry-run", "--home", copy, "--json").lines
    assert len(list(copy.rglob("*.skops"))) == saved
    (done,) = splitvote("prune", "--home", copy, "--json").lines

    assert done == planned | {"dry_run": False}
    assert {1, 3} <= set(done["versions"])
    assert len(done["run_days"]) == 2
    assert len(list(copy.rglob("*.skops"))) == saved - 21 * len(done["versions"])
    assert files_in(copy / "lake") == lake
    left = versions("rollback")
    assert [each["version"] for each in left if each["withdrawn"]] == [2]
    assert sum(each["champion"] for each in left) == 1


def test_the_study_is_logged_and_shown_beside_the_papers(home):
    out = splitvote("study", real("kyoto/20061101.txt"), "--home", home.root).out
    for words in (
        "5,065 rows trained",
        "99.58 / 105.30",
        "this file has 17",
        "8.08",
        "Why they differ",
    ):
        assert words in out
    assert query(home.mlflow_db, "SELECT count(*) FROM tags WHERE key = 'scaler'") == [(24,)]
