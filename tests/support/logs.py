"""Tiny synthetic Zeek and Suricata logs."""

import json
from datetime import UTC, datetime, time, timedelta, timezone

from support.tables import MONDAY

MIDNIGHT = datetime.combine(MONDAY, time(), UTC)


def connection(uid, seconds, **fields):
    """A connection as Zeek logs it in JSON, some seconds after Monday's midnight."""
    return {
        "ts": MIDNIGHT.timestamp() + seconds,
        "uid": uid,
        "id.orig_h": "10.0.0.5",
        "id.orig_p": 40_000,
        "id.resp_h": "198.51.100.7",
        "id.resp_p": 443,
        "proto": "tcp",
        "conn_state": "SF",
        **fields,
    }


def _stamp(seconds):
    moment = (MIDNIGHT + timedelta(seconds=seconds)).astimezone(timezone(timedelta(hours=2)))
    return moment.strftime("%Y-%m-%dT%H:%M:%S.%f%z")


def stats(seconds):
    return {"timestamp": _stamp(seconds), "event_type": "stats"}


def alert(seconds, flow_start=None, severity=1, signature_id=1, **fields):
    """An alert on the connection that `connection` gives by default."""
    flow = {} if flow_start is None else {"flow": {"start": _stamp(flow_start)}}
    return {
        "timestamp": _stamp(seconds),
        "event_type": "alert",
        "src_ip": "10.0.0.5",
        "src_port": 40_000,
        "dest_ip": "198.51.100.7",
        "dest_port": 443,
        "proto": "TCP",
        "alert": {"severity": severity, "signature_id": signature_id, "signature": "Synthetic"},
        **flow,
        **fields,
    }


def write_lines(path, objects):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(each) + "\n" for each in objects))
    return path
