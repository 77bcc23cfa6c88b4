"""Opening the registry from a command, and printing its versions."""

from typing import TYPE_CHECKING

from rich.text import Text

from splitvote.cli.browsing import redraw_pages
from splitvote.cli.days import print_json, show_table, table
from splitvote.cli.terminal import quieten_libraries, say
from splitvote.home import Home
from splitvote.promotion import Version, champion

if TYPE_CHECKING:
    from splitvote.tracking.registry import Registry


def open_registry(home: Home) -> "Registry":
    quieten_libraries()  # MLflow looks at this when it is imported.
    from splitvote.tracking.registry import Registry
    from splitvote.tracking.store import Store

    return Registry(Store(home))


def show_versions(versions: list[Version], as_json: bool) -> None:
    best = champion(versions)
    if as_json:
        for version in versions:
            fields = version.model_dump(mode="json", exclude={"own_history", "trained_rows"})
            print_json({**fields, "champion": version == best})
        return
    if not versions:
        say("There is no detector yet. `splitvote run PATH` on labelled records trains one.")
        return
    made = table("version", "made for", "trained to", "state", "the gate's reasons", left=5)
    for version in versions:
        states = {
            "champion": version == best,
            "pinned": version.pinned,
            "withdrawn": version.withdrawn,
            "promoted": version.promoted and not version.withdrawn and version != best,
            "refused": not version.promoted,
        }
        made.add_row(
            str(version.version),
            str(version.day),
            str(version.trained_to),
            ", ".join(state for state, holds in states.items() if holds),
            Text("" if version.promoted else "; ".join(version.reasons)),
            style="bold" if version == best else None,
        )
    show_table(made)


def after_change(home: Home, registry: "Registry", as_json: bool) -> None:
    """Say what the champion is now, here and on the pages."""
    if registry.versions():
        redraw_pages(home)
    best = champion(registry.versions())
    if as_json:
        show_versions(registry.versions(), as_json)
    elif best is None:
        say("There is no champion now. Days go unscored until a version is trained or promoted.")
    else:
        how = "pinned" if best.pinned else f"made for {best.day}"
        say(f"The champion is version {best.version} ({how}).")
