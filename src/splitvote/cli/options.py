"""The options that several commands share."""

from datetime import date
from pathlib import Path
from typing import Annotated

import typer


def _parse_day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise typer.BadParameter(f"{text!r} is not a day. Write it as YYYY-MM-DD.") from None


def day_option(name: str, description: str) -> typer.models.OptionInfo:
    return typer.Option(name, parser=_parse_day, metavar="YYYY-MM-DD", help=description)


_PATHS = "Files, folders or zip archives."

Paths = Annotated[list[Path], typer.Argument(help=_PATHS, metavar="PATH...")]
MaybePaths = Annotated[list[Path] | None, typer.Argument(help=_PATHS, metavar="[PATH]...")]
HomePath = Annotated[
    Path | None,
    typer.Option(
        "--home", metavar="DIR", help="The home. Default: SPLITVOTE_HOME, or your data folder."
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
Day = Annotated[date | None, day_option("--day", "The day. Default: the newest.")]
FileDay = Annotated[date | None, day_option("--day", "The day, for a table whose name lacks it.")]
Seed = Annotated[
    int | None, typer.Option(min=0, max=2**32 - 1, metavar="N", help="The random seed. Default: 0.")
]
FailOn = Annotated[
    str | None, typer.Option(metavar="TIER", help="Exit with 4 if an alert reaches this tier.")
]
Replace = Annotated[bool, typer.Option("--replace", help="Put the files in place of stored rows.")]
Append = Annotated[bool, typer.Option("--append", help="Add tables to a day that has rows.")]
Notify = Annotated[
    bool | None,
    typer.Option("--notify/--no-notify", help="Default: notify of days up to a week old."),
]
Wait = Annotated[bool, typer.Option("--wait", help="Wait if another run has the home.")]
