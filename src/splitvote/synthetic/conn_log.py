"""Writing synthetic connections as Zeek's conn log."""

from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from splitvote.synthetic.network import Network

_ROWS_PER_WRITE = 200_000
_HISTORIES = {"S0": "S", "REJ": "Sr", "RSTO": "ShADadR", "RSTR": "ShADadr", "SF": "ShADadFf"}
_PAYLOAD_BYTES, _HEADER_BYTES = 1400, 40


def write_conn_log(
    path: Path, connections: pd.DataFrame, network: Network, midnight: datetime
) -> None:
    """Write the connections in the order in which they end, as Zeek does."""
    order = np.argsort((connections["start"] + connections["duration"]).to_numpy(), kind="stable")
    fields = _fields(connections[:0], network, midnight)
    header = (
        "#separator \\x09\n#set_separator\t,\n#empty_field\t(empty)\n#unset_field\t-\n"
        f"#path\tconn\n#open\t{midnight:%Y-%m-%d-%H-%M-%S}\n"
        + "\t".join(["#fields", *fields])
        + "\n"
        + "\t".join(["#types", *(kind for kind, _ in fields.values())])
        + "\n"
    )
    options = pyarrow.csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")
    with path.open("wb") as file:
        file.write(header.encode())
        for start in range(0, len(order), _ROWS_PER_WRITE):
            fields = _fields(
                connections.take(order[start : start + _ROWS_PER_WRITE]), network, midnight
            )
            table = pa.table({name: values for name, (_, values) in fields.items()})
            # Arrow writes stray bytes for a column that starts with an empty chunk.
            pyarrow.csv.write_csv(table.combine_chunks(), file, options)
        file.write(f"#close\t{midnight + timedelta(days=1):%Y-%m-%d-%H-%M-%S}\n".encode())


def _seconds(micros: pd.Series) -> pa.Array:
    whole, part = (pa.array(each).cast(pa.string()) for each in np.divmod(micros.to_numpy(), 10**6))
    return pc.binary_join_element_wise(whole, pc.utf8_lpad(part, 6, "0"), ".")


def _fields(
    rows: pd.DataFrame, network: Network, midnight: datetime
) -> dict[str, tuple[str, pa.Array]]:
    """Each field's Zeek type and values."""
    addresses = pa.array(network.addresses)
    source, destination = rows["source"].to_numpy(), rows["destination"].to_numpy()
    lone_packet = (rows["duration"] == 0).to_numpy()

    def if_measured(values: pa.Array) -> pa.Array:
        return pc.if_else(lone_packet, "-", values.cast(pa.string()))

    def local(hosts: np.ndarray) -> pa.Array:
        return pc.if_else(network.is_local(hosts), "T", "F")

    history = rows["state"].map(_HISTORIES).where(rows["protocol"] == "tcp").fillna("-")
    sent_packets = 1 + rows["sent"] // _PAYLOAD_BYTES
    received_packets = (rows["state"] != "S0") + rows["received"] // _PAYLOAD_BYTES
    fields = {
        "ts": ("time", _seconds(rows["start"] + int(midnight.timestamp()) * 10**6)),
        "uid": ("string", rows["uid"]),
        "id.orig_h": ("addr", addresses.take(source)),
        "id.orig_p": ("port", rows["source_port"]),
        "id.resp_h": ("addr", addresses.take(destination)),
        "id.resp_p": ("port", rows["destination_port"]),
        "proto": ("enum", rows["protocol"]),
        "service": ("string", rows["service"]),
        "duration": ("interval", if_measured(_seconds(rows["duration"]))),
        "orig_bytes": ("count", if_measured(pa.array(rows["sent"]))),
        "resp_bytes": ("count", if_measured(pa.array(rows["received"]))),
        "conn_state": ("string", rows["state"]),
        "local_orig": ("bool", local(source)),
        "local_resp": ("bool", local(destination)),
        "missed_bytes": ("count", pa.repeat(0, len(rows))),
        "history": ("string", history),
        "orig_pkts": ("count", sent_packets),
        "orig_ip_bytes": ("count", rows["sent"] + _HEADER_BYTES * sent_packets),
        "resp_pkts": ("count", received_packets),
        "resp_ip_bytes": ("count", rows["received"] + _HEADER_BYTES * received_packets),
        "tunnel_parents": ("set[string]", pa.repeat("-", len(rows))),
    }
    if "community_id" in rows:
        fields["community_id"] = ("string", rows["community_id"])
    return fields
