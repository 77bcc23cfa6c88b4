import gzip
from contextlib import suppress

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from readers.samples import CONNECTIONS, HEADER, ROWS, json_lines, saved, seeded, table, zeek_text

from splitvote.errors import InputError
from splitvote.readers import content_kind, read, read_eve, read_labels
from splitvote.settings.input import InputSettings

DEFAULTS = InputSettings()
ALERT = {"timestamp": "2024-01-01T00:00:00.000000+0000", "event_type": "alert", "src_ip": "::1"}
SAMPLES = {
    "kyoto": table(ROWS).encode(),
    "csv": table([HEADER, *ROWS], ",").encode(),
    "gzip": gzip.compress(table(ROWS).encode(), mtime=0),
    "zeek": zeek_text(CONNECTIONS).encode(),
    "json": json_lines(CONNECTIONS).encode(),
    "parquet": pd.DataFrame(CONNECTIONS).to_parquet(),
    "labels": b"row_id,label\nCa1,attack\nCb2,normal\n",
    "eve": json_lines([ALERT] * 2).encode(),
}
EDITS = st.tuples(
    st.floats(0, 1),
    st.integers(0, 9),
    st.binary(max_size=4) | st.sampled_from([b'"', b"\n", b"\t", b"1e999", b"\\ud800", b"#"]),
)


@pytest.mark.parametrize("sample", SAMPLES)
@seeded
@given(edits=st.lists(EDITS, min_size=1, max_size=3))
def test_damaged_bytes_are_read_or_refused(tmp_path, sample, edits):
    content = bytearray(SAMPLES[sample])
    for where, length, replacement in edits:
        start = int(where * len(content))
        content[start : start + length] = replacement
    source = saved(tmp_path, content)
    reader = {"records": read, "eve": read_eve, "labels": read_labels}
    with suppress(InputError):
        assert reader[content_kind(source, DEFAULTS)](source, DEFAULTS) is not None
