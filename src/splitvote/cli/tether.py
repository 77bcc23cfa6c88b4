"""Runs a command, and ends it and all of its children when standard input closes.

The process that started the tether holds the other end of that pipe, and the system closes it
however that process ends. So even SIGKILL leaves no server behind.
"""

import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress


def main(patience_seconds: float, command: list[str]) -> int:
    child = subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True)

    def tell_all(number: int) -> None:
        with suppress(ProcessLookupError):
            os.killpg(child.pid, number)

    def stop_when_let_go() -> None:
        os.read(0, 1)
        tell_all(signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            child.wait(patience_seconds)
        tell_all(signal.SIGKILL)

    # A service manager signals every process at once. The parent must be the one to finish first.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    threading.Thread(target=stop_when_let_go, daemon=True).start()
    code = child.wait()
    tell_all(signal.SIGKILL)
    return code


if __name__ == "__main__":
    sys.exit(main(float(sys.argv[1]), sys.argv[2:]))
