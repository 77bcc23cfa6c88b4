"""The fixed schemas of the lake's tables."""

import pandas as pd
import pyarrow as pa

from splitvote.results import MODELS
from splitvote.schema import COLUMNS

TIME = pa.timestamp("us", "UTC")

_TYPES = {
    "text": pa.string(),
    "number": pa.float64(),
    "integer": pa.int64(),
    "label": pa.int8(),
    "time": TIME,
    "boolean": pa.bool_(),
}

RECORDS = pa.schema([(name, _TYPES[column.kind]) for name, column in COLUMNS.items()])

QUARANTINE = pa.schema(
    {"source_file": pa.string(), "line": pa.int64(), "reason": pa.string(), "text": pa.string()}
)

LABELS = pa.schema({"row_id": pa.string(), "label": pa.int8()})

IDS_ALERTS = pa.schema(
    [
        ("time", TIME),
        ("flow_start", TIME),
        *map(RECORDS.field, ("source_ip", "source_port", "destination_ip", "destination_port")),
        *map(RECORDS.field, ("protocol", "community_id")),
        ("severity", pa.int64()),
        ("signature_id", pa.int64()),
        ("signature", pa.string()),
    ]
)

HOSTS = pa.schema(
    {
        "host": pa.string(),
        "own": pa.bool_(),
        "surge": pa.bool_(),
        "surge_in": pa.string(),
        "recurring": pa.bool_(),
        "flagged": pa.int64(),
        "usual_flagged": pa.float64(),
        "conflicts": pa.int64(),
        "blind_spots": pa.int64(),
        "agreed_attacks": pa.int64(),
        "probes": pa.int64(),
        "usual_probes": pa.float64(),
        "check_ins": pa.int64(),
        "usual_check_ins": pa.float64(),
        "rows": pa.int64(),
        "usual_rows": pa.float64(),
        "first_time": TIME,
        "last_time": TIME,
        "ports": pa.list_(pa.int64()),
        "peers": pa.list_(pa.string()),
        "uids": pa.list_(pa.string()),
        "floods": pa.int64(),
        "usual_floods": pa.float64(),
        "logins": pa.int64(),
        "usual_logins": pa.float64(),
        "odd_ports": pa.int64(),
        "usual_odd_ports": pa.float64(),
    }
)

EVIDENCE = pa.schema(
    [
        ("rank", pa.int64()),
        ("kind", pa.string()),
        *[(name, pa.int8()) for name in (*MODELS, "conflict", "blind_spot")],
        *[(f"{name}_score", pa.float64()) for name in MODELS],
        *RECORDS,
        ("label_source", pa.string()),
    ]
)


def conform(frame: pd.DataFrame, schema: pa.Schema) -> pa.Table:
    """The frame as a table of exactly this schema. Columns that it lacks are null."""
    columns = [
        pa.array(frame[field.name], from_pandas=True).cast(field.type)
        if field.name in frame and len(frame)
        else pa.nulls(len(frame), field.type)
        for field in schema
    ]
    return pa.table(columns, schema=schema)
