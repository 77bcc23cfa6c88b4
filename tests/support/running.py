"""Commands that keep running while a test works with them."""

import signal
import subprocess
import time
from contextlib import contextmanager

import httpx

from support.command import Result

_PATIENCE_SECONDS = 300


class Running:
    """A process whose output goes to files, so that it can be read at any moment."""

    def __init__(self, process, folder):
        self.process = process
        self._folder = folder

    @property
    def result(self):
        out, err = ((self._folder / name).read_text() for name in ("out", "err"))
        return Result(self.process.returncode, out, err)

    def wait_until(self, is_so):
        """Return once `is_so()`. The process must not end before that."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not is_so():
            assert self.process.poll() is None and time.monotonic() < deadline, self.result
            time.sleep(0.05)

    def wait_for(self, text):
        self.wait_until(lambda: text in self.result.err)

    def finish(self):
        self.process.wait(_PATIENCE_SECONDS)
        return self.result


@contextmanager
def running(command, environment, folder):
    """Run a command in `folder`. If it outlasts the block, it is asked to stop."""
    folder.mkdir(exist_ok=True)
    with (folder / "out").open("w") as out, (folder / "err").open("w") as err:
        process = subprocess.Popen(command, env=environment, cwd=folder, stdout=out, stderr=err)
    with process:
        try:
            yield Running(process, folder)
        finally:
            process.send_signal(signal.SIGTERM)
            try:
                process.wait(60)
            finally:
                process.kill()


def status_of(url, login=None):
    """The HTTP status of a GET, or None if nothing listens there."""
    try:
        return httpx.get(url, auth=login, trust_env=False, timeout=60).status_code
    except httpx.ConnectError:
        return None
