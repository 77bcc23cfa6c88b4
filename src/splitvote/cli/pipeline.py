"""The commands of the pipeline: run, its stages, and a dry run of the first."""

from splitvote.cli import options


def run(
    paths: options.MaybePaths = None,
    home: options.HomePath = None,
    json: options.Json = False,
    day: options.FileDay = None,
    seed: options.Seed = None,
    fail_on: options.FailOn = None,
    replace: options.Replace = False,
    append: options.Append = False,
    notify: options.Notify = None,
    wait: options.Wait = False,
) -> None:
    """Ingest, train and detect. With no path: the inbox, and every day that is due."""
    from splitvote.cli import session

    opened = session.open_home(home, seed)
    tier = opened.settings.scale.find(fail_on) if fail_on else None
    with session.working(opened, wait, notify) as flows:
        handled = flows.daily(paths, day, str(opened.root), seed, replace, append, notify)
    session.finish(opened, handled, json, tier)


def ingest(
    paths: options.MaybePaths = None,
    home: options.HomePath = None,
    json: options.Json = False,
    day: options.FileDay = None,
    replace: options.Replace = False,
    append: options.Append = False,
    notify: options.Notify = None,
    wait: options.Wait = False,
) -> None:
    """Validate files and store them in the lake. With no path: the inbox."""
    from splitvote.cli import session

    opened = session.open_home(home)
    with session.working(opened, wait, notify) as flows:
        handled = flows.ingest(paths, day, str(opened.root), replace, append, notify)
        handled.days = session.stored_rows(opened, handled.stored_days)
    session.finish(opened, handled, json)


def train(
    home: options.HomePath = None,
    json: options.Json = False,
    day: options.Day = None,
    seed: options.Seed = None,
    notify: options.Notify = None,
    wait: options.Wait = False,
) -> None:
    """Train the grid for a day, and register its detector."""
    from splitvote.cli import session

    opened = session.open_home(home, seed)
    day = day or session.newest_day(opened, json)
    with session.working(opened, wait, notify) as flows:
        outcome = flows.train(day, str(opened.root), seed, notify)
    session.finish(opened, outcome, json)


def detect(
    home: options.HomePath = None,
    json: options.Json = False,
    day: options.Day = None,
    seed: options.Seed = None,
    fail_on: options.FailOn = None,
    notify: options.Notify = None,
    wait: options.Wait = False,
) -> None:
    """Score a day with the detector for it, and publish its alert."""
    from splitvote.cli import session

    opened = session.open_home(home, seed)
    tier = opened.settings.scale.find(fail_on) if fail_on else None
    day = day or session.newest_day(opened, json)
    with session.working(opened, wait, notify) as flows:
        outcome = flows.detect(day, str(opened.root), notify)
    session.finish(opened, outcome, json, tier)


def check(paths: options.Paths, home: options.HomePath = None, json: options.Json = False) -> None:
    """Read and validate files as ingest would, and store nothing."""
    from splitvote.cli import checking, session

    checking.check(paths, session.open_home(home).settings, json)


def label(
    paths: options.Paths,
    home: options.HomePath = None,
    json: options.Json = False,
    notify: options.Notify = None,
    wait: options.Wait = False,
) -> None:
    """Add labels to stored rows, from a table of row ids or from Suricata's eve.json."""
    from splitvote.cli import session

    opened = session.open_home(home)
    with session.working(opened, wait, notify) as flows:
        handled = flows.label(paths, str(opened.root), notify)
    session.finish_labels(opened, handled, json)
