"""`status`, for a person or for a monitor."""

from collections.abc import Sequence
from datetime import UTC, date, datetime

from splitvote.cli.days import print_json, show_days
from splitvote.cli.terminal import say
from splitvote.home import Home
from splitvote.status import read_status


def show_status(home: Home, recent: int, as_json: bool) -> None:
    status = read_status(home, datetime.now(UTC), recent)
    if as_json:
        print_json(status.model_dump(mode="json", exclude={"days": {"__all__": {"training"}}}))
        return
    say(f"Home: {home.root}\n")
    if status.days:
        show_days(status.days)
    else:
        say("No recent day has been scored. `splitvote run PATH` scores one.")
    best = status.champion
    pinned = ", pinned" if best and best.pinned else ""
    facts = {
        "Champion": best
        and f"version {best.version}, trained on days to {best.trained_to}{pinned}",
        "Gaps": _listed(status.gaps),
        "Overdue": _listed(status.overdue),
        "Undelivered": "; ".join(
            f"{each.title} ({each.error or 'not tried'})" for each in status.undelivered
        ),
        "Next run": f"{status.next_run:%Y-%m-%d %H:%M %Z}"
        if status.next_run
        else "none: `splitvote serve` is not running",
    }
    say("")
    for name, fact in facts.items():
        say(f"{name:<12} {fact or 'none'}")


def _listed(days: Sequence[date]) -> str:
    return ", ".join(map(str, days))
