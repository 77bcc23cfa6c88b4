"""The `models` commands: the detector's history, and control of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from splitvote.cli import options
from splitvote.errors import InputError

if TYPE_CHECKING:
    from splitvote.tracking.registry import Registry

models = typer.Typer(no_args_is_help=True, help="The detector's history, and control of it.")

Number = Annotated[int, typer.Argument(metavar="VERSION", help="As `models list` numbers it.")]


@models.command("list")
def list_versions(home: options.HomePath = None, json: options.Json = False) -> None:
    """List every version, with the gate's verdict."""
    from splitvote.cli import session, versions

    versions.show_versions(versions.open_registry(session.open_home(home)).versions(), json)


@contextmanager
def _changing(path: Path | None, as_json: bool, wait: bool) -> Iterator["Registry"]:
    from splitvote.cli import session, versions

    home = session.open_home(path)
    with home.lock(wait):
        registry = versions.open_registry(home)
        yield registry
        versions.after_change(home, registry, as_json)


@models.command()
def rollback(
    home: options.HomePath = None, json: options.Json = False, wait: options.Wait = False
) -> None:
    """Withdraw the champion. Days already scored stay as they are."""
    from splitvote.promotion import champion

    with _changing(home, json, wait) as registry:
        current = champion(registry.versions())
        if current is None:
            raise InputError("There is no champion to withdraw.")
        registry.mark(current, withdrawn=True)
        if current.pinned:
            registry.pin(None)


@models.command()
def promote(
    version: Number,
    home: options.HomePath = None,
    json: options.Json = False,
    wait: options.Wait = False,
) -> None:
    """Promote a version that the gate refused, or that was withdrawn."""
    with _changing(home, json, wait) as registry:
        registry.mark(registry.get(version), promoted=True, withdrawn=False)


@models.command()
def pin(
    version: Number,
    home: options.HomePath = None,
    json: options.Json = False,
    wait: options.Wait = False,
) -> None:
    """Have one version score every day after its training rows, whatever is trained later."""
    with _changing(home, json, wait) as registry:
        registry.pin(registry.get(version))


@models.command()
def unpin(
    home: options.HomePath = None, json: options.Json = False, wait: options.Wait = False
) -> None:
    """Let the newest promoted version score again."""
    with _changing(home, json, wait) as registry:
        registry.pin(None)
