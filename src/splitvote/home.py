"""The home: the folder that holds one network's state. It knows every path in it."""

import json
import logging
import os
import secrets
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from platformdirs import user_data_path

from splitvote.errors import Failure, InputError
from splitvote.files import write_whole
from splitvote.settings import HOME_VARIABLE, Settings, load_settings

log = logging.getLogger(__name__)

#: The version of everything that splitvote stores. See docs/storage.md before changing it.
FORMAT = 1


def check_format(found: int, what: object) -> None:
    """Refuse what a later release wrote, since reading it could go wrong without a sign."""
    if found > FORMAT:
        raise Failure(
            f"{what} has format {found}, and this release reads up to {FORMAT}. Upgrade splitvote."
        )


@dataclass(frozen=True)
class Home:
    """A home's folder and settings."""

    root: Path
    settings: Settings = field(repr=False)

    @classmethod
    def open(cls, path: str | Path | None = None, seed: int | None = None) -> "Home":
        """The home at `path`, else where the environment says, else in the user's data folder."""
        chosen = path or os.environ.get(HOME_VARIABLE) or user_data_path("splitvote")
        root = Path(chosen).expanduser().resolve()
        if root.exists() and not root.is_dir():
            raise InputError(f"{root} is a file. A home must be a folder.")
        return cls(root, load_settings(root / "splitvote.toml", seed))

    @property
    def inbox(self) -> Path:
        return self.root / "inbox"

    @property
    def lake_url(self) -> str:
        return self.settings.lake_url or str(self.root / "lake")

    @property
    def alerts(self) -> Path:
        return self.root / "alerts"

    @property
    def reports(self) -> Path:
        return self.root / "reports"

    @property
    def outbox(self) -> Path:
        return self.root / "outbox"

    @property
    def mlflow_db(self) -> Path:
        return self.root / "mlflow.db"

    @property
    def artifacts(self) -> Path:
        return self.root / "artifacts"

    @property
    def prefect(self) -> Path:
        return self.root / "prefect"

    @property
    def logs(self) -> Path:
        return self.root / "logs"

    @property
    def state(self) -> Path:
        return self.root / "state"

    @property
    def serve_lock(self) -> Path:
        return self.state / "serve.lock"

    @property
    def scratch(self) -> Path:
        """Files of the run under way. The next run empties it."""
        return self.state / "scratch"

    @property
    def id(self) -> str:
        """Tells this home's runs and models from others' on a shared server. It survives a move."""
        return self._identity()["id"]

    @property
    def key(self) -> bytes:
        """The secret from which hosts' pseudonyms are made."""
        return bytes.fromhex(self._identity()["key"])

    def _identity(self) -> dict[str, str]:
        identity = self.recall("identity")
        if identity is None:
            with self.lock():
                identity = self.recall("identity")
        return identity

    def write(self, path: Path, text: str) -> None:
        """Publish a file in the home, whole or not at all."""
        write_whole(path, text.encode(), self.scratch)

    def remember(self, name: str, value: Any) -> None:
        """Keep a small JSON value between runs."""
        if value != self.recall(name):
            self.write(self.state / f"{name}.json", json.dumps({"format": FORMAT, "value": value}))

    def recall(self, name: str, default: Any = None) -> Any:
        """What `remember` last kept under this name."""
        file = self.state / f"{name}.json"
        if not file.exists():
            return default
        stored = json.loads(file.read_bytes())
        check_format(stored["format"], file)
        return stored["value"]

    @contextmanager
    def lock(self, wait: bool = False) -> Iterator[None]:
        """Be the home's one writer. The holder may enter again, and a crash lets go."""
        # Records name hosts, so a new home is for its owner's eyes only.
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.state.mkdir(exist_ok=True)
        lock = FileLock(self.state / "lock", is_singleton=True, thread_local=False)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            if not wait:
                raise Failure(
                    f"Another splitvote is working in {self.root}, so this one changed nothing. "
                    "Try again when it has finished, or pass --wait."
                ) from None
            log.info("Waiting for the splitvote that is working in %s", self.root)
            lock.acquire()
        try:
            if lock.lock_counter == 1:
                self._prepare()
            yield
        finally:
            lock.release()

    def serving(self) -> dict[str, str] | None:
        """The URLs of the `serve` that is running on this home, or None if none is."""
        served = self.recall("serve")
        if served is None:
            return None
        try:
            with FileLock(self.serve_lock, timeout=0):
                return None
        except Timeout:
            return served

    def _prepare(self) -> None:
        shutil.rmtree(self.scratch, ignore_errors=True)
        self.scratch.mkdir(exist_ok=True)
        self.inbox.mkdir(exist_ok=True)
        if self.recall("identity") is None:
            self.remember("identity", {"id": uuid.uuid4().hex[:12], "key": secrets.token_hex(32)})
