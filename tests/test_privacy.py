import errno

import pytest

from splitvote.explain import explain
from splitvote.privacy import pseudonym, scrub


@pytest.mark.parametrize(
    ("text", "scrubbed"),
    [
        ("2018-12-21-192.168.1.195.pcap", "2018-12-21-[address].pcap"),
        (
            "from 2001:db8::1 to fda2:69aa:1f1a:84b0:130d:2736:3fa0:42da.",
            "from [address] to [address].",
        ),
        ("postgresql+psycopg://user:p@ss@db/x", "postgresql+psycopg://***@db/x"),
        ("https://host/hook?token=abc&x=1", "https://host/hook?token=***&x=1"),
        ("at 12:30:05 on http://127.0.0.1:5000", "at 12:30:05 on http://127.0.0.1:5000"),
    ],
)
def test_scrub(text, scrubbed):
    assert scrub(text) == scrubbed


def test_a_secret_variables_value_never_reaches_a_message(monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_PASSWORD", "hunter2hunter2")
    assert str(explain(RuntimeError("bad login hunter2hunter2"))).startswith(
        "RuntimeError: bad login ***"
    )


def test_a_full_disk_is_named():
    assert "disk is full" in str(explain(OSError(errno.ENOSPC, "anything")))


def test_pseudonyms_depend_on_host_and_key_alone():
    names = {pseudonym(host, key) for host in ("10.0.0.1", "10.0.0.2") * 2 for key in (b"a", b"b")}
    assert len(names) == 4
