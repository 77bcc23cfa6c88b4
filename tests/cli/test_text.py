import pandas as pd

from splitvote.cli.findings import show_evidence
from splitvote.lake.tables import EVIDENCE, conform
from splitvote.outcomes import Outcomes
from support.nights import run_days
from support.tables import MONDAY, lake_of

HOSTILE = ["=cmd|calc", "[red]x[/blue]", "\x1b[2Jgone"]


def test_a_records_text_stays_text_in_a_spreadsheet_and_on_a_terminal(home, tmp_path, capsys):
    (findings,) = run_days(home, tmp_path, [None])
    Outcomes(home).publish(findings.outcome)
    rows = pd.concat([findings.verdicts, findings.records], axis=1)[:3]
    rows = rows.assign(service=HOSTILE, rank=[1, 2, 3], kind="conflict")
    lake_of(home).evidence.write(MONDAY, conform(rows, EVIDENCE))

    show_evidence(home, None, None, "csv")
    assert ",'=cmd|calc," in capsys.readouterr().out
    show_evidence(home, None, None, "table")
    shown = capsys.readouterr().out
    assert HOSTILE[1] in shown
    assert "\x1b" not in shown
