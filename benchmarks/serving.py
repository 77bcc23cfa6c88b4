"""What `serve` holds in memory while it idles, after it has handled a night."""

import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx
import psutil

from benchmarks.measuring import own_environment, report
from splitvote.cli.servers import LOOPBACK, free_port
from splitvote.synthetic import write_office_day

_ROWS = 100_000
_SETTLE_SECONDS, _WATCH_SECONDS = 60, 120


def idle_gigabytes(serve: psutil.Popen) -> float:
    """The most that the process and its children hold, read once a second."""
    time.sleep(_SETTLE_SECONDS)
    peak = 0
    for _ in range(_WATCH_SECONDS):
        family = [serve, *serve.children(recursive=True)]
        peak = max(peak, sum(each.memory_info().rss for each in family))
        time.sleep(1)
    return peak / 1e9


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="splitvote-benchmark-") as scratch:
        home, day = Path(scratch), datetime.now(UTC).date() - timedelta(days=2)
        write_office_day(home / "inbox", day, 0, _ROWS)
        ports = {"prefect_port": free_port(), "mlflow_port": free_port()}
        lines = [f"{name} = {port}" for name, port in ports.items()]
        (home / "splitvote.toml").write_text("\n".join(["[serve]", *lines]))
        command = [sys.executable, "-m", "splitvote", "serve", "--home", scratch]
        with psutil.Popen(command, env=own_environment(), stdout=subprocess.DEVNULL) as serve:
            try:
                while not (home / "alerts" / f"{day}.json").exists():
                    if serve.poll() is not None:
                        raise SystemExit("serve stopped before it had handled the day")
                    time.sleep(1)
                for port in ports.values():
                    httpx.get(f"http://{LOOPBACK}:{port}/", trust_env=False).raise_for_status()
                report("serve, idle after a night", f"{idle_gigabytes(serve):.2f} GB")
            finally:
                serve.terminate()


if __name__ == "__main__":
    main()
