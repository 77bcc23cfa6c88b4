"""`serve`, with real servers and a schedule of every minute."""

import os
import signal
import socket
from datetime import UTC, datetime, timedelta

import httpx

from splitvote.cli.servers import LOOPBACK, free_port
from splitvote.clock import last_closed_day
from support.command import splitvote
from support.processes import Started, open_runs
from support.receivers import eventually
from support.tables import QUICK, configure, day, write


def test_missed_nights_a_dropped_file_and_a_run_by_hand(home, tmp_path, webhook):
    prefect, mlflow = free_port(), free_port()
    home = configure(
        home,
        f'{QUICK}[schedule]\ndetect = "* * * * *"\ningest = "0 0 1 1 *"\ntrain = "0 0 1 1 *"\n'
        f"[serve]\nprefect_port = {prefect}\nmlflow_port = {mlflow}\n"
        + webhook.route('["record", "notify", "ticket", "page"]'),
    )
    yesterday = last_closed_day(datetime.now(UTC), home.settings)
    missed = [yesterday - timedelta(days=back) for back in (2, 1, 0)]
    for when in missed:
        write(home.inbox, when)

    with (
        Started("serve", "--home", home.root, log=tmp_path / "log") as serve,
        httpx.Client() as client,
    ):
        eventually(lambda: serve.has_said("Serving") and webhook.messages)
        assert [alert["day"] for alert in webhook.messages[0]["alerts"]] == list(map(str, missed))
        assert client.get(webhook.messages[0]["link"]).is_success

        earlier = missed[0] - timedelta(days=1)
        write(tmp_path, earlier).rename(home.inbox / f"{earlier}.csv")
        api = f"http://{LOOPBACK}:{prefect}/api"
        deployments = {
            each["name"].split("-")[0]: each["id"]
            for each in client.post(f"{api}/deployments/filter").json()
        }
        assert set(deployments) == {"ingest", "train", "detect"}
        eventually(lambda: len(webhook.messages) > 1)
        assert [message["day"] for message in webhook.messages[1:]] == [str(earlier)]
        assert (home.alerts / f"{earlier}.json").exists()

        by_hand = {"parameters": {"day": str(day(0))}}
        start = f"{api}/deployments/{deployments['detect']}/create_flow_run"
        # While its database is busy Prefect answers 503, and its own clients try again.
        eventually(lambda: client.post(start, json=by_hand).is_success, 60)
        eventually((home.alerts / f"{day(0)}.json").exists)

        (status,) = splitvote("status", "--json", "--home", home.root).lines
        assert (status["serving"], status["undelivered"]) == (True, [])
        assert status["next_run"]
        assert "already running" in splitvote("serve", "--home", home.root, expect=1).err
        listening = [
            each
            for process in serve.family()
            for each in process.net_connections()
            if each.status == "LISTEN"
        ]
        assert {each.laddr.ip for each in listening} == {LOOPBACK}

        os.killpg(serve.process.pid, signal.SIGTERM)
        assert serve.process.wait(120) == 0
        assert serve.family() == []
    assert "Traceback" not in serve.log.read_text()
    assert open_runs(home.root) == []
    assert len(webhook.messages) == 2


def test_a_port_in_use_is_named_before_anything_starts(home):
    with socket.create_server((LOOPBACK, 0)) as taken:
        port = taken.getsockname()[1]
        configure(home, f"[serve]\nprefect_port = {free_port()}\nmlflow_port = {port}")
        assert f"Port {port} is in use" in splitvote("serve", "--home", home.root, expect=1).err
    assert not home.prefect.exists()
