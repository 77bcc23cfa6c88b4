"""`prune`: applying retention."""

from datetime import UTC, datetime

from splitvote.cli.days import print_json
from splitvote.cli.terminal import progress, say
from splitvote.clock import today
from splitvote.home import Home
from splitvote.retention import find_expired


def prune(home: Home, dry_run: bool, as_json: bool, wait: bool) -> None:
    with progress(), home.lock(wait):
        # Only now, when the terminal has been told to keep MLflow quiet.
        from splitvote.tracking import pruning
        from splitvote.tracking.night import open_night
        from splitvote.tracking.registry import Registry
        from splitvote.tracking.store import Store

        store = Store(home)
        registry = Registry(store)
        night = open_night(home, registry)
        night.lake.claim(home.id)
        expired = find_expired(night, today(datetime.now(UTC), home.settings))
        spare = [
            run
            for run in pruning.runs_of_days_before(
                store, max(expired.models_before, expired.runs_before)
            )
            if run.data.tags.get("mlflow.parentRunId", run.info.run_id) not in expired.kept_runs
        ]
        runs = [run for run in spare if run.data.tags["day"] < str(expired.runs_before)]
        models = list(pruning.models_of(store, spare))
        if not dry_run:
            # Versions go first, so that an interruption never leaves one without its files.
            for version in expired.versions:
                registry.remove(version)
            for model in models:
                pruning.remove_model(store, model)
            for run in runs:
                pruning.remove_run(store, run)
            for file in home.reports.glob("????-??-??.html"):
                if file.stem < str(expired.runs_before):
                    file.unlink()
            for day in expired.record_days:
                night.lake.remove(day)

    gone = {
        "versions": [version.version for version in expired.versions],
        "models": len(models),
        "run_days": sorted({run.data.tags["day"] for run in runs}),
        "record_days": expired.record_days,
    }
    if as_json:
        print_json({"dry_run": dry_run, **gone})
        return
    say("Would remove:" if dry_run else "Removed:")
    names = ("detector versions", "saved models", "runs, reports of", "records of")
    for name, what in zip(names, gone.values(), strict=True):
        listed = ", ".join(map(str, what)) if isinstance(what, list) else what
        say(f"  {name:<18} {listed or 'none'}")
