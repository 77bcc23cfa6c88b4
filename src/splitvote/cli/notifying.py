"""`notify test` and `notify retry`."""

import uuid

import typer

from splitvote.cli.terminal import progress, say
from splitvote.errors import InputError
from splitvote.home import Home
from splitvote.links import front_page
from splitvote.notify.notices import Notice, compose
from splitvote.notify.outbox import Outbox, failure_of


def send_test(home: Home) -> None:
    routes = home.settings.notify.routes
    if not routes:
        raise InputError(
            f"There are no routes. Add a [notify.routes.NAME] table to {home.root}/splitvote.toml."
        )
    notice = Notice(
        id=f"test-{uuid.uuid4().hex[:8]}",
        day=None,
        kind="test",
        action="notify",
        title="test message",
        text="This route works. Nothing is wrong.",
    )
    message = compose([notice], front_page(home))
    failures = {name: failure_of(route, message) for name, route in routes.items()}
    for name, failure in failures.items():
        say(f"{name}: {failure or 'delivered'}", "red" if failure else "")
    raise typer.Exit(1 if any(failures.values()) else 0)


def retry(home: Home, wait: bool) -> None:
    outbox = Outbox(home)
    with progress(), home.lock(wait):
        outbox.deliver(front_page(home))
    left = len(outbox.waiting())
    say(f"Still undelivered: {left}" if left else "Nothing is waiting.")
    raise typer.Exit(1 if left else 0)
