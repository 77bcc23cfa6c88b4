"""Starting the command in the background, and seeing what it leaves behind."""

import sqlite3
import subprocess
import uuid
from contextlib import closing, suppress

import psutil

from support.command import command_line, environment


class Started:
    """A running command. A variable that all of its descendants inherit finds them later."""

    def __init__(self, *arguments, log, **variables):
        self._mark, self.log = uuid.uuid4().hex, log
        with log.open("w") as output:
            self.process = subprocess.Popen(
                command_line(*arguments),
                env=environment(STARTED_BY_TEST=self._mark, **variables),
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )

    def family(self):
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get("STARTED_BY_TEST") == self._mark:
                    found.append(process)
        return found

    def has_said(self, text):
        said = self.log.read_text()
        assert text in said or self.process.poll() is None, said
        return text in said

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for process in self.family():
            with suppress(psutil.Error):
                process.kill()
        self.process.wait()


def query(database, sql):
    with closing(sqlite3.connect(database, timeout=30)) as connection:
        return connection.execute(sql).fetchall()


def open_runs(root):
    """The runs that MLflow and Prefect hold to be under way."""
    found = []
    if (root / "mlflow.db").exists():
        found += query(root / "mlflow.db", "SELECT name FROM runs WHERE status = 'RUNNING'")
    for table in ("flow_run", "task_run"):
        sql = f"SELECT name FROM {table} WHERE state_type IN ('PENDING', 'RUNNING')"
        found += query(root / "prefect/prefect.db", sql)
    return found
