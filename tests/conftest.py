"""Fixtures, and the isolation of every test from the servers and home of whoever runs it."""

import os
import tempfile

import pytest
from filelock import FileLock

from support.command import OUTSIDE, splitvote

for _name in [name for name in os.environ if name.startswith(OUTSIDE)]:
    del os.environ[_name]
# Prefect reads these when it is first imported, which test modules do.
_scratch = tempfile.TemporaryDirectory(prefix="splitvote-tests-")
os.environ.update(
    PREFECT_HOME=f"{_scratch.name}/prefect",
    PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL="CRITICAL",
    PREFECT_API_BLOCKS_REGISTER_ON_START="false",
    SPLITVOTE_HOME=f"{_scratch.name}/home",
)

from splitvote.home import Home  # noqa: E402
from support.receivers import Webhook  # noqa: E402


def pytest_unconfigure():
    _scratch.cleanup()


@pytest.fixture
def home(tmp_path):
    """An empty home with default settings."""
    return Home.open(tmp_path / "home")


@pytest.fixture(scope="session")
def week(tmp_path_factory):
    """The home that `splitvote demo` leaves: a synthetic office week with an outbreak at its end.

    Tests share it, across processes too, so they must not change it. The environment names a
    server, which the demo must leave alone.
    """
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    with FileLock(shared / "week.lock"):
        if not (shared / "week-is-whole").exists():
            server = Webhook().start()
            servers = dict.fromkeys(["PREFECT_API_URL", "MLFLOW_TRACKING_URI"], server.url)
            splitvote("demo", "--home", shared / "week", **servers)
            server.stop()
            assert server.visits + server.messages == []
            (shared / "week-is-whole").touch()
    return Home.open(shared / "week")


@pytest.fixture(scope="session")
def flows():
    """`splitvote.flows` in this process, on a real Prefect server that all such tests share."""
    from prefect.testing.utilities import prefect_test_harness

    from splitvote import flows

    with prefect_test_harness(server_startup_timeout=180):
        yield flows


@pytest.fixture
def webhook():
    """A receiver on loopback."""
    receiver = Webhook().start()
    yield receiver
    receiver.stop()
