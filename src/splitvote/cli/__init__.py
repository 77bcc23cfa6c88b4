"""The command line. Commands import what they need when they run, so that `--help` is quick."""


def main() -> None:
    """The `splitvote` command."""
    from splitvote.cli.app import run_app

    run_app()
