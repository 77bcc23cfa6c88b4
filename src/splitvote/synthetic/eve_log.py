"""Writing what Suricata would say of synthetic connections, as eve.json."""

import json
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from ipaddress import ip_address
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from splitvote.synthetic.activities import SIGNATURES
from splitvote.synthetic.bursts import SECONDS_A_DAY
from splitvote.synthetic.connections import INNOCENT
from splitvote.synthetic.network import Network

_SENSOR_ZONE = timezone(timedelta(hours=1))
#: Suricata sets this range of ids aside for local rules.
_FIRST_SIGNATURE_ID = 1_000_001
#: Alerts on innocent rows: the chance of each, its severity and its signature.
_FALSE_ALARMS = ((0.0001, 2, "Unusual client"), (0.0002, 3, "Outdated software in use"))
_WITH_FLOW_EVENT = 0.03
_SECOND = 10**6
_LAST_MOMENT = SECONDS_A_DAY * _SECOND - 1

Event = tuple[int, dict[str, Any]]


def write_eve_log(
    path: Path,
    connections: pd.DataFrame,
    network: Network,
    midnight: datetime,
    rng: np.random.Generator,
) -> None:
    """Write the alerts, among flow events and each minute's statistics, a little disordered."""
    sensor = _Sensor(network, midnight, rng)
    events: list[Event] = [
        (second * _SECOND, {"event_type": "stats", "stats": {"uptime": second}})
        for second in range(0, SECONDS_A_DAY, 60)
    ]
    for row in connections[connections["alarmed"]].itertuples():
        events += sensor.alerts(row, row.attack, 1 + row.attack % 2, SIGNATURES[row.attack])
    innocent = (connections["attack"] == INNOCENT).to_numpy()
    for number, (chance, severity, signature) in enumerate(_FALSE_ALARMS, len(SIGNATURES)):
        for row in connections[innocent & (rng.random(len(innocent)) < chance)].itertuples():
            events += sensor.alerts(row, number, severity, signature)
    for row in connections[rng.random(len(innocent)) < _WITH_FLOW_EVENT].itertuples():
        events.append((row.start + row.duration, sensor.about(row, "flow")))

    # Each of Suricata's threads writes when it is ready.
    written = np.array([moment for moment, _ in events]) + rng.exponential(5e6, len(events))
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for place in np.argsort(written):
            moment, event = events[place]
            stamped = {"timestamp": sensor.time(moment), **event}
            file.write(json.dumps(stamped, separators=(",", ":")) + "\n")


class _Sensor:
    def __init__(self, network: Network, midnight: datetime, rng: np.random.Generator) -> None:
        self.addresses = [ip_address(address).exploded for address in network.addresses]
        self.midnight = midnight.astimezone(_SENSOR_ZONE)
        self.rng = rng

    def time(self, micros: int) -> str:
        moment = self.midnight + timedelta(microseconds=min(micros, _LAST_MOMENT))
        return f"{moment:%Y-%m-%dT%H:%M:%S.%f%z}"

    def about(self, row: Any, event_type: str, of_reply: bool = False) -> dict[str, Any]:
        """An event on a connection. One that is raised by the reply has its ends swapped."""
        ends = [(row.source, row.source_port), (row.destination, row.destination_port)]
        (source, source_port), (destination, port) = ends[::-1] if of_reply else ends
        event = {
            "flow_id": row.start * 2**10 + row.source_port % 2**10,
            "event_type": event_type,
            "src_ip": self.addresses[source],
            "dest_ip": self.addresses[destination],
            "proto": row.protocol.upper(),
        }
        if row.protocol == "icmp":
            event |= {"icmp_type": source_port, "icmp_code": 0}
        else:
            event |= {"src_port": source_port, "dest_port": port}
        if hasattr(row, "community_id"):
            event["community_id"] = row.community_id
        # The two sensors stamp the same first packet a moment apart.
        start = self.time(row.start + int(self.rng.integers(500)))
        return event | {
            "flow": {"bytes_toserver": row.sent, "bytes_toclient": row.received, "start": start}
        }

    def alerts(self, row: Any, number: int, severity: int, signature: str) -> Iterator[Event]:
        """One alert on a connection, or now and then several."""
        alert = {
            "action": "allowed",
            "gid": 1,
            "signature_id": _FIRST_SIGNATURE_ID + number,
            "rev": 1,
            "signature": f"SYNTHETIC {signature}",
            "severity": severity,
        }
        for _ in range(self.rng.geometric(0.85)):
            of_reply = row.received > 0 and self.rng.random() < 0.3
            moment = row.start + 500 + int(row.duration * self.rng.random())
            yield moment, self.about(row, "alert", of_reply) | {"alert": alert}
