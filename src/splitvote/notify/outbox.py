"""Notices wait on disk until every route that they are for has taken them."""

import logging
import time
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from splitvote.errors import Failure
from splitvote.home import FORMAT, Home, check_format
from splitvote.notify.notices import Message, Notice, compose
from splitvote.notify.routes import send
from splitvote.settings.routes import Route
from splitvote.settings.scale import Action

log = logging.getLogger(__name__)

_PAUSES_SECONDS = (1, 3)


class Entry(BaseModel):
    """A notice, the routes that have yet to take it or have, and why the last try failed."""

    format: int = FORMAT
    notice: Notice
    routes: list[str]
    taken: list[str] = []
    error: str | None = None


class Outbox:
    """A home's notices: a file each, in `waiting/` and then in `done/`."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._routes = home.settings.notify.routes

    def _file(self, folder: str, notice_id: str) -> Path:
        return self._home.outbox / folder / f"{notice_id}.json"

    def knows(self, notice_id: str) -> bool:
        return any(self._file(folder, notice_id).exists() for folder in ("waiting", "done"))

    def add(self, notice: Notice, also_as: Sequence[Action] = ()) -> None:
        """Queue a notice for the routes that take its action, unless it was queued before."""
        if self._routes and not self.knows(notice.id):
            self._save(Entry(notice=notice, routes=self._routes_for(notice.action, *also_as)))

    def _routes_for(self, *actions: Action) -> list[str]:
        return [name for name, route in self._routes.items() if set(actions) & set(route.actions)]

    def _follow_renamed_routes(self, entry: Entry) -> None:
        """Hand what waits for a route that has been removed to those that now take its action."""
        if self._routes and not set(entry.routes) <= set(self._routes):
            heirs = [
                name for name in self._routes_for(entry.notice.action) if name not in entry.taken
            ]
            entry.routes = list(
                dict.fromkeys([*(name for name in entry.routes if name in self._routes), *heirs])
            )
            self._save(entry)

    def waiting(self) -> list[Entry]:
        files = sorted((self._home.outbox / "waiting").glob("*.json"))
        entries = [Entry.model_validate_json(file.read_bytes()) for file in files]
        for file, entry in zip(files, entries, strict=True):
            check_format(entry.format, file)
        return entries

    def deliver(self, link: str) -> None:
        """Send each route one message of all that waits for it. What fails keeps waiting."""
        entries = self.waiting()
        for entry in entries:
            self._follow_renamed_routes(entry)
        for name in sorted({name for entry in entries for name in entry.routes}):
            batch = [entry for entry in entries if name in entry.routes]
            error = self._try(name, compose([entry.notice for entry in batch], link))
            for entry in batch:
                if error:
                    entry.error = f"{name}: {error}"
                else:
                    entry.routes.remove(name)
                    entry.taken.append(name)
                self._save(entry)
            if error:
                log.warning("Route %s: %s. The next run will try again.", name, error)
            else:
                log.info("Notified %s", name)

    def _try(self, name: str, message: Message) -> str | None:
        """Why the message could not be sent, or None if it was."""
        if name not in self._routes:
            return "the settings have no routes"
        for pause in _PAUSES_SECONDS:
            if failure_of(self._routes[name], message) is None:
                return None
            time.sleep(pause)
        return failure_of(self._routes[name], message)

    def _save(self, entry: Entry) -> None:
        file = self._file("waiting", entry.notice.id)
        if entry.routes:
            self._home.write(file, entry.model_dump_json(indent=1))
            return
        done = self._file("done", entry.notice.id)
        if file.exists():
            # A rename needs no free space, so a full disk cannot cause a second delivery.
            done.parent.mkdir(exist_ok=True)
            file.replace(done)
        else:
            self._home.write(done, entry.model_dump_json(indent=1))


def failure_of(route: Route, message: Message) -> str | None:
    """Send a message once. Returns why that failed, if it did."""
    try:
        send(route, message)
    except Failure as error:
        return str(error)
    return None
