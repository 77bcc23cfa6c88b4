"""Ingestion: files are read, validated and published in the lake."""

from datetime import date
from pathlib import Path

from splitvote.errors import InputError
from splitvote.flows.base import flow, shift
from splitvote.intake.inbox import Inbox
from splitvote.intake.listing import list_sources, nothing_in
from splitvote.results import Handled, Problem
from splitvote.tasks.ingestion import store_sources


@flow
def ingest(
    paths: list[Path] | None = None,
    day: date | None = None,
    home: str | None = None,
    replace: bool = False,
    append: bool = False,
    notify: bool | None = None,
) -> Handled:
    """Store the files, or else the inbox's new ones. `day` is for tables that do not say theirs."""
    with shift(home, notify=notify) as work:
        if replace and not paths:
            raise InputError("--replace needs a path: name the files that are to replace a day.")
        settings = work.home.settings
        append = append or settings.ingest.append
        inbox = Inbox(work.home, append)
        sources, missing = list_sources(paths, settings) if paths else (inbox.new_sources(), [])
        today = work.announcer.today
        handled = store_sources(work.home, sources, today, day, replace=replace, append=append)
        handled.files[:0] = missing

        if paths and handled == Handled():
            handled.files.append(nothing_in(paths))
        for rejected in handled.rejected:
            problem = Problem(kind="rejected_file", message=str(rejected.message))
            # A file in the inbox came just now, whatever day it is about.
            about = rejected.days if paths else []
            work.announcer.problem(max(about, default=today), problem)
        if not paths:
            shown = {rejected.file for rejected in handled.rejected}
            inbox.done(refused={source.path for source in sources if source.shown in shown})
        return handled
