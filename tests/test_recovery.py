"""Stopping, killing and starving the real command. KILLS=50 runs the long form of the harness."""

import json
import os
import random
import signal
import subprocess
import time
from contextlib import ExitStack

import pandas as pd
import pytest

from splitvote.cli.mlflow_server import mlflow_server
from splitvote.cli.servers import LOOPBACK, free_port
from splitvote.home import Home
from support.command import splitvote
from support.processes import Started, open_runs, query
from support.receivers import eventually
from support.tables import QUICK, configure, day, write


def state(root):
    """What must not depend on how a run got there."""
    alerts = [json.loads(file.read_text()) for file in sorted((root / "alerts").iterdir())]
    return (
        [pd.read_parquet(root / "lake" / name).to_csv() for name in ("records", "conflicts")],
        [(alert["detection"], alert["alert"]) for alert in alerts],
        query(root / "mlflow.db", "SELECT count(*) FROM model_versions"),
    )


def new_home(folder):
    return configure(Home.open(folder), QUICK).root


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    """Three days, the state that they lead to, and when the work began and ended."""
    folder = tmp_path_factory.mktemp("recovery")
    for number in range(3):
        write(folder / "days", day(number))
    root, start = new_home(folder / "home"), time.monotonic()
    with Started("run", folder / "days", "--home", root, log=folder / "log") as run:
        eventually(lambda: run.has_said("Read "))
        began = time.monotonic() - start
        second = splitvote("run", folder / "days", "--home", root, expect=1)
        assert run.process.wait() == 0
        assert (run.family(), open_runs(root)) == ([], [])
    assert "Another splitvote is working" in second.err
    return folder / "days", state(root), began, time.monotonic() - start


@pytest.mark.parametrize("seed", range(int(os.environ.get("KILLS", "2"))))
def test_after_sigkill_the_next_run_ends_where_an_undisturbed_one_does(undisturbed, tmp_path, seed):
    days, expected, began, ended = undisturbed
    root = new_home(tmp_path / "home")
    with Started("run", days, "--home", root, log=tmp_path / "log") as run:
        # One kill in four falls in the start-up, where the databases are made.
        time.sleep(
            random.Random(seed).uniform(*((0, began) if seed % 4 == 1 else (began, ended - 1)))
        )
        run.process.kill()
        if any(root.glob("lake/records/*/*")):
            assert len(pd.read_parquet(root / "lake/records")) % 600 == 0
        splitvote("run", days, "--home", root)
        assert run.family() == []
    assert state(root) == expected
    assert open_runs(root) == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_run_leaves_no_process_and_no_open_run(undisturbed, tmp_path, number):
    root = tmp_path / "home"
    with Started("run", undisturbed[0], "--home", root, log=tmp_path / "log") as run:
        # Ctrl-C comes while the cells are fitted, and SIGTERM while they are logged.
        eventually(lambda: run.has_said("training 20 cells"))
        if number == signal.SIGTERM:
            eventually(lambda: query(root / "mlflow.db", "SELECT 1 FROM logged_models"))
        os.killpg(run.process.pid, number)
        assert run.process.wait(120) == 130
        assert run.family() == []
    assert "Traceback" not in run.log.read_text()
    assert open_runs(root) == []


def test_a_full_disk_is_named_and_loses_nothing(undisturbed, tmp_path):
    days, expected, *_ = undisturbed
    root = new_home(tmp_path / "home")
    (root / "lake").mkdir()
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=100k", "tmpfs", root / "lake"], capture_output=True
    ).returncode:
        pytest.skip("a small disk cannot be mounted here")
    try:
        assert "disk is full" in splitvote("run", days, "--home", root, expect=1).err
        assert len(pd.read_parquet(root / "lake/records")) % 600 == 0
        subprocess.run(["mount", "-o", "remount,size=50m", root / "lake"], check=True)
        splitvote("run", days, "--home", root)
        assert state(root) == expected
    finally:
        subprocess.run(["umount", root / "lake"], check=True)


def test_an_mlflow_server_that_goes_away_costs_only_another_run(undisturbed, tmp_path):
    days, expected, *_ = undisturbed
    root, port, host = new_home(tmp_path / "home"), free_port(), Home.open(tmp_path / "server")
    uri = f"http://user:s3cretpass@{LOOPBACK}:{port}"
    variables = {"MLFLOW_TRACKING_URI": uri, "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1"}
    with ExitStack() as stack:
        with mlflow_server(host, LOOPBACK, port):
            run = Started("run", days, "--home", root, log=tmp_path / "log", **variables)
            stack.enter_context(run)
            eventually(lambda: run.has_said(f"{day(1)}: training"))
            run.process.send_signal(signal.SIGSTOP)
        run.process.send_signal(signal.SIGCONT)
        assert run.process.wait(300) == 1
    assert "MLflow could not be used" in run.log.read_text()

    with mlflow_server(host, LOOPBACK, port):
        lines = splitvote("run", days, "--home", root, "--json", **variables).lines
    assert [(line["detection"], line["alert"]) for line in lines] == expected[1]
    assert query(host.mlflow_db, "SELECT 1 FROM runs WHERE status = 'RUNNING'") == []
    written = [file for file in tmp_path.rglob("*") if file.is_file()]
    assert [file for file in written if b"s3cretpass" in file.read_bytes()] == []
