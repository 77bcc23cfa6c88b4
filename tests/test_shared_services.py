"""The same flows on PostgreSQL, S3 and Dask, with logins, while services come and go."""

import json
import os
import shutil
import signal
import subprocess
from datetime import date
from types import SimpleNamespace

import httpx
import psutil
import pyarrow as pa
import pytest
from pyarrow.fs import FileSystem

from splitvote.cli.logins import check_exposure
from splitvote.cli.servers import LOOPBACK, free_port
from splitvote.errors import Failure, InputError
from splitvote.extras import MODULES, require
from splitvote.lake import Lake
from splitvote.lake.shelf import Shelf
from splitvote.night.fitting import PAIR_CELLS
from support.command import command_line, environment, splitvote
from support.honeypot import write_honeypot_week
from support.running import running, status_of
from support.stack import INFRA, stack_script, started_stack

DAYS = ["2026-03-02", "2026-03-03", "2026-03-04"]
PASSWORD = "a-password-for-this-test"
LOGINS = {
    "PREFECT_API_AUTH_STRING": f"ana:{PASSWORD}",
    "MLFLOW_TRACKING_USERNAME": "ana",
    "MLFLOW_TRACKING_PASSWORD": PASSWORD,
}
EXPERIMENTS = "/api/2.0/mlflow/experiments/search?max_results=1"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("days")
    return write_honeypot_week(folder, date.fromisoformat(DAYS[0]), 0, rows=600)[: len(DAYS)]


def findings(line):
    """A day's result, less its timings and ids. Of the grid, a backtest trains only the pair."""
    cells = {(cell["scaler"], cell["classifier"]): cell for cell in line["training"]["grid"]}
    pair = [cells[name]["confusion"] for name in PAIR_CELLS]
    return line["day"], line["rows"], line["detection"], line["alert"]["tier"], pair


def has_no_secret(text, variables):
    secret = ("PASSWORD", "SECRET", "AUTH_STRING")
    values = [value for name, value in variables.items() if any(word in name for word in secret)]
    return values and not any(value.rpartition(":")[2] in text for value in values)


class TestOnTheStack:
    @pytest.fixture(scope="class")
    @staticmethod
    def stack():
        with started_stack() as started:
            yield started

    @pytest.fixture(scope="class")
    @staticmethod
    def shaken(stack, files, tmp_path_factory):
        """A run that loses a worker on its first day, PostgreSQL on its second, and then S3."""
        folder = tmp_path_factory.mktemp("shaken")
        home, victim = folder / "home", stack.processes["worker-1"]
        command = command_line("run", *files, "--home", home, "--json")
        with running(command, environment(**stack.variables), folder) as run:
            run.wait_until(lambda: "Finished" in (stack.folder / "worker-1.log").read_text())
            os.kill(victim, signal.SIGKILL)
            for day, service in zip(DAYS[1:], ("postgres", "s3"), strict=True):
                run.wait_for(f"{day}: training")
                stack.stop(service)
                assert run.process.poll() is None, run.result.err
                stack.start(service)
            return SimpleNamespace(home=home, result=run.finish())

    def test_results_equal_the_embedded_ones_whatever_was_restarted(self, shaken, files, tmp_path):
        splitvote("ingest", *files, "--home", tmp_path)
        embedded = splitvote("backtest", "--home", tmp_path, "--json").lines

        assert shaken.result.code == 0, shaken.result.err
        assert [line["day"] for line in embedded] == DAYS
        assert list(map(findings, shaken.result.lines)) == list(map(findings, embedded))
        for line in shaken.result.lines:
            assert [cell["error"] for cell in line["training"]["grid"]] == [None] * 20

    def test_the_work_was_done_and_kept_elsewhere(self, stack, shaken):
        kept_here = {path.name for path in shaken.home.iterdir()}
        assert not kept_here & {"lake", "mlflow.db", "artifacts", "prefect"}
        assert (stack.folder / "worker-2.log").read_text().count("Completed") > 40
        listed = splitvote("models", "list", "--home", shaken.home, "--json", **stack.variables)
        assert [version["day"] for version in listed.lines] == DAYS

    def test_no_log_or_file_holds_a_secret(self, stack, shaken):
        paths = [*stack.folder.glob("*.log"), *filter(os.path.isfile, shaken.home.rglob("*"))]
        texts = [shaken.result.out, shaken.result.err]
        texts += [path.read_text(errors="replace") for path in paths]
        logins = json.loads((stack.folder / "stack.json").read_text())
        assert has_no_secret("".join(texts), logins)

    def test_every_port_is_on_loopback(self, stack):
        services = [psutil.Process(number) for number in stack.processes.values()]
        family = [each for one in services for each in (one, *one.children(recursive=True))]
        ids = {each.pid for each in family}
        assert {each.laddr.ip for each in psutil.net_connections() if each.pid in ids} == {LOOPBACK}

    def test_a_client_without_a_login_is_refused(self, stack):
        given = stack.variables
        store = given["SPLITVOTE_LAKE_URL"].partition("override=")[2].partition("&")[0]
        assert status_of(given["PREFECT_API_URL"] + "/admin/version") == 401
        assert status_of(given["MLFLOW_TRACKING_URI"] + EXPERIMENTS) == 401
        assert status_of(f"http://{store}/splitvote/lake/owner") == 403

    @pytest.mark.parametrize(
        ("name", "message"),
        [
            ("PREFECT_API_AUTH_STRING", "Prefect refused the login"),
            ("MLFLOW_TRACKING_PASSWORD", "MLflow refused the login"),
            ("AWS_SECRET_ACCESS_KEY", "Storage could not be used"),
        ],
    )
    def test_a_wrong_login_is_named_and_not_shown(self, stack, shaken, name, message):
        given = {**stack.variables, name: f"splitvote:{PASSWORD}"}
        result = splitvote("run", "--home", shaken.home, expect=1, **given)
        assert message in result.err
        assert has_no_secret(result.err + (shaken.home / "logs/splitvote.log").read_text(), given)

    def test_a_second_coordinator_is_refused(self, stack, shaken, files, tmp_path):
        result = splitvote("ingest", files[0], "--home", tmp_path, expect=1, **stack.variables)
        assert "belongs to another home" in result.err

    def test_an_interrupted_upload_publishes_nothing(self, stack, monkeypatch):
        given = stack.variables
        for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
            monkeypatch.setenv(name, given[name])
        store = FileSystem.from_uri(given["SPLITVOTE_LAKE_URL"] + "&region=us-east-1")[0]

        class Interrupted:
            def open_output_stream(self, path):
                with store.open_output_stream(path) as stream:
                    stream.write(b"PAR1")
                raise KeyboardInterrupt

        day, table = date(2026, 1, 1), pa.table({"n": [1]})
        shelf = Shelf(store, "splitvote/uploads", "records")
        shelf.write(day, table)
        with pytest.raises(KeyboardInterrupt):
            Shelf(Interrupted(), "splitvote/uploads", "records").write(day, pa.table({"n": [2]}))
        assert shelf.read(day) == table
        shelf.remove(day)
        assert shelf.days() == []

    def test_a_cluster_without_workers_or_scheduler_is_a_failure(self, stack, monkeypatch):
        from splitvote.flows import cluster

        def refusal(lake_url):
            address = stack.variables["SPLITVOTE_DASK_SCHEDULER"]
            with pytest.raises(Failure) as caught, cluster.cluster(address, lake_url):
                pass
            return str(caught.value)

        monkeypatch.setattr(cluster, "_EMPTY_SECONDS", 2)
        # This folder is there as seen from the checkout, and not as seen from a worker's folder.
        monkeypatch.chdir(INFRA.parent)
        assert "cannot see the lake" in refusal(INFRA.name)
        stack.stop("worker-1", "worker-2")
        assert "has had no worker" in refusal("s3://splitvote/lake")
        stack.stop("scheduler")
        monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 1)
        assert "does not answer" in refusal("s3://splitvote/lake")


def test_serve_demands_the_logins_that_it_is_given(tmp_path, files):
    pytest.importorskip(MODULES["auth"])
    home = tmp_path / "100% a home"
    home.mkdir()
    ports = {"prefect": free_port(), "mlflow": free_port()}
    (home / "splitvote.toml").write_text(
        f"[serve]\nprefect_port = {ports['prefect']}\nmlflow_port = {ports['mlflow']}\n"
        "mlflow_url = 'https://results.example'\n"
    )
    prefect = f"http://{LOOPBACK}:{ports['prefect']}/api/admin/version"
    mlflow = f"http://{LOOPBACK}:{ports['mlflow']}{EXPERIMENTS}"
    with running(command_line("serve", "--home", home), environment(**LOGINS), tmp_path) as serve:
        serve.wait_for("Serving.")
        for url in (prefect, mlflow):
            logins = (None, ("ana", "another-password"), ("ana", PASSWORD))
            assert [status_of(url, login) for login in logins] == [401, 401, 200]
        with httpx.Client(auth=("ana", PASSWORD), trust_env=False) as client:
            assert client.get(mlflow, headers={"Host": "results.example"}).is_success
        ingest = ("ingest", files[0], "--home", home, "--wait")
        assert "Prefect refused the login" in splitvote(*ingest, expect=1).err
        splitvote(*ingest, **LOGINS)
    logs = "".join(path.read_text() for path in (home / "logs").iterdir())
    assert has_no_secret(logs + serve.result.out + serve.result.err, LOGINS)


@pytest.mark.parametrize("missing", LOGINS)
def test_listening_beyond_loopback_needs_both_logins(monkeypatch, missing):
    for name, value in LOGINS.items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("PREFECT_SERVER_API_AUTH_STRING", raising=False)
    check_exposure("0.0.0.0")
    monkeypatch.delenv(missing)
    check_exposure("::1")
    with pytest.raises(InputError, match=missing):
        check_exposure("0.0.0.0")


def test_serve_refuses_an_outside_address_before_it_listens(tmp_path):
    # A name that is reserved never to exist, so that nothing is exposed should the check fail.
    result = splitvote("serve", "--home", tmp_path, expect=2, SPLITVOTE_SERVE__HOST="ui.invalid")
    assert "both servers need a login" in result.err


@pytest.mark.parametrize(
    "url",
    [
        f"s3://ana:{PASSWORD}@bucket/lake",
        f"s3://ana:with/{PASSWORD}@bucket/lake",
        f"s3://bucket/lake?secret_key={PASSWORD}",
        f"ftp://bucket/{PASSWORD}",
    ],
)
def test_a_lake_url_that_is_refused_is_not_repeated(url):
    with pytest.raises(InputError, match="lake_url") as caught:
        Lake(url)
    assert PASSWORD not in str(caught.value)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(MODULES, "dask", "a_module_that_is_not_installed")
    with pytest.raises(Failure, match=r"This needs the `dask` extra.*\[dask\]"):
        require("dask", "This")


@pytest.mark.skipif(not shutil.which("docker-compose"), reason="docker-compose is not on PATH")
def test_compose_is_pinned_guarded_and_on_loopback(tmp_path):
    def config(logins):
        (tmp_path / ".env").write_text("\n".join(logins))
        files = ["--file", INFRA / "compose.yaml", "--env-file", tmp_path / ".env"]
        command = ["docker-compose", *files, "config", "--format", "json"]
        return subprocess.run(command, capture_output=True, env={"PATH": os.environ["PATH"]})

    logins = stack_script("secrets").splitlines()
    for login in logins:
        assert login.partition("=")[0].encode() in config(set(logins) - {login}).stderr

    services = json.loads(config(logins).stdout)["services"]
    script = (INFRA / "service.sh").read_text()
    for name, service in services.items():
        assert "build" in service or service["image"].rpartition(":")[2][0].isdigit()
        assert service["user"] not in ("0", "root") and service["healthcheck"]["test"]
        assert all(port["host_ip"] == LOOPBACK for port in service.get("ports", []))
        assert name == "coordinator" or f"run_{service['command'][0]}()" in script
    assert all("volumes" in services[name] for name in ("postgres", "s3", "coordinator"))
