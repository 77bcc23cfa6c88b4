"""A home that is backed up and restored at another path, and one that MLflow has outgrown."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import date
from pathlib import Path
from types import SimpleNamespace

import httpx
import pandas as pd
import pytest
from alembic import command
from mlflow.store.db.utils import _get_alembic_config

from splitvote import NO_TELEMETRY
from splitvote.cli.servers import LOOPBACK, free_port
from splitvote.detector import INPUTS
from splitvote.home import Home
from splitvote.lake import Lake
from splitvote.tracking.database import sqlite_uri
from splitvote.tracking.store import Store
from support.command import environment, splitvote
from support.honeypot import write_honeypot_week
from support.running import running, status_of

DAY = date(2026, 3, 2)


@pytest.fixture(scope="module")
def restored(tmp_path_factory):
    """A home with one day, unpacked from its backup after the original was deleted."""
    folder = tmp_path_factory.mktemp("restore")
    files = write_honeypot_week(folder / "days", DAY, 0, rows=600)
    old, new = folder / "old home", folder / "elsewhere" / "new höme"
    (before,) = splitvote("run", files[0], "--home", old, "--json").lines
    backup = shutil.make_archive(folder / "backup", "gztar", old)
    shutil.rmtree(old)
    new.mkdir(parents=True)
    subprocess.run(["tar", "-xzf", backup, "-C", new], check=True)
    (version,) = splitvote("models", "list", "--home", new, "--json").lines
    assert version["champion"]
    return SimpleNamespace(home=Home.open(new), old=old, files=files, before=before)


def test_runs_keep_their_reports_and_models(restored):
    store = Store(restored.home)
    run_id = restored.before["training"]["run_id"]
    models = store.client.search_logged_models([store.experiment_id])

    assert "report.html" in [file.path for file in store.client.list_artifacts(run_id)]
    assert (restored.home.reports / f"{DAY}.html").exists()
    assert len(models) > len(restored.before["training"]["grid"])
    for model in models:
        files = store.client.list_logged_model_artifacts(model.model_id)
        assert "MLmodel" in [file.path for file in files]


def test_mlflow_serves_the_champion_with_the_same_verdicts(restored, tmp_path):
    lake, port = Lake(restored.home.lake_url), free_port()
    records = lake.read(DAY, INPUTS)[list(INPUTS)]
    serve = ["models", "serve", "-m", "models:/splitvote-detector@champion", "--env-manager"]
    serve += ["local", "--host", LOOPBACK, "--port", str(port)]
    variables = environment(
        MLFLOW_TRACKING_URI=sqlite_uri(restored.home.mlflow_db),
        PATH=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        **NO_TELEMETRY,
    )
    with running([sys.executable, "-m", "mlflow", *serve], variables, tmp_path) as server:
        server.wait_until(lambda: status_of(f"http://{LOOPBACK}:{port}/ping") == 200)
        body = {"dataframe_split": json.loads(records.to_json(orient="split", double_precision=15))}
        url = f"http://{LOOPBACK}:{port}/invocations"
        answer = httpx.post(url, json=body, trust_env=False, timeout=120)
    assert answer.is_success, answer.text

    served = pd.DataFrame(answer.json()["predictions"], index=lake.read(DAY, ["row_id"])["row_id"])
    flagged = lake.evidence.read(DAY).to_pandas().set_index("row_id")
    verdicts = ["fnn", "wknn", "arbiter", "conflict", "blind_spot"]
    assert flagged["conflict"].sum() == restored.before["detection"]["conflicts"] > 0
    assert (served.loc[flagged.index, verdicts] == flagged[verdicts]).all(axis=None)
    scored = served.tail(restored.before["detection"]["scored"])
    assert scored["conflict"].sum() == flagged["conflict"].sum()


def test_the_work_goes_on_in_the_new_place(restored, tmp_path):
    home = shutil.copytree(restored.home.root, tmp_path / "home")
    first, second = splitvote("run", *restored.files[:2], "--home", home, "--json").lines

    assert first == restored.before
    assert second["training"]["version"] == 2
    assert not restored.old.exists()
    assert len(list(home.rglob("MLmodel"))) == 2 * len(list(restored.home.root.rglob("MLmodel")))


def test_an_older_database_gets_the_command_that_upgrades_it(restored, tmp_path):
    home = shutil.copytree(restored.home.root, tmp_path / "it's old")
    config = _get_alembic_config(sqlite_uri(home / "mlflow.db"))
    command.downgrade(config, "-1")

    refusal = splitvote("models", "list", "--home", home, expect=1).err
    advice = refusal.partition("then run: ")[2]
    subprocess.run(advice, shell=True, check=True, env=environment(**NO_TELEMETRY))
    assert len(splitvote("models", "list", "--home", home, "--json").lines) == 1


def test_a_newer_database_is_left_alone(restored, tmp_path):
    home = shutil.copytree(restored.home.root, tmp_path / "home")
    with closing(sqlite3.connect(home / "mlflow.db")) as database, database:
        database.execute("UPDATE alembic_version SET version_num = 'from_the_future'")
    assert "Upgrade MLflow" in splitvote("models", "list", "--home", home, expect=1).err
