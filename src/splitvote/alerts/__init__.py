"""From verdicts to the day's alert: the allow-list, evidence, hosts, surges and the tier."""
