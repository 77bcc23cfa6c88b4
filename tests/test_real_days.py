"""What the detector must show on real records."""

import re

import pandas as pd

from splitvote.backtest import replay
from support.real import real
from support.tables import lake_of, load


def test_an_unlabelled_log_is_scored_and_its_attackers_lead_the_list(home, tmp_path):
    first, second = (real(f"zeek/ctu-normal-{number}.conn.log.labeled") for number in (40, 42))
    lines = second.read_text().splitlines()
    unlabelled = tmp_path / "conn.log"
    # The last two fields are the labels. The lines before #fields have fewer than three.
    unlabelled.write_text("".join(re.sub(r"(\t[^\t]*){2}$", "", line) + "\n" for line in lines))
    load(home, first, unlabelled)

    findings = list(replay(lake_of(home), home.settings, home.key))[-1]

    assert findings.outcome.rows.unlabelled == findings.outcome.detection.scored > 5000
    rows = pd.DataFrame(line.split("\t") for line in lines if not line.startswith("#"))
    malicious = set(rows.loc[rows[21] == "Malicious", 2])
    outside = findings.host_counts.loc[~findings.host_counts["own"], "host"]
    assert outside[:10].isin(malicious).sum() >= 9
