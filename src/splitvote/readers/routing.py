"""Which reader a file in the inbox is for."""

import re
from collections.abc import Sequence
from typing import Literal

from splitvote.errors import InputError
from splitvote.readers.formats import Head, read_head
from splitvote.readers.layout import find_header
from splitvote.readers.names import LATE_LABELS, candidates, is_conn_log
from splitvote.readers.parquet import parquet_header
from splitvote.readers.sources import Source
from splitvote.readers.streams import naming, open_bytes
from splitvote.schema import FEATURES
from splitvote.settings.input import InputSettings


def content_kind(source: Source, settings: InputSettings) -> Literal["records", "eve", "labels"]:
    """What a source holds, going by its start. One that is unclear goes to `read`, to say why."""
    # A log that has just been rotated is empty or half packed, and has only its name to go by.
    named_eve = re.match(r"eve\b.*\.json", source.name, re.IGNORECASE)
    try:
        with naming(source):
            head = read_head(source, settings)
            header = _header(source, head, settings)
    except InputError:
        return "eve" if named_eve else "records"
    if head.format == "eve" or (named_eve and not header and not head.objects):
        return "eve"
    columns = candidates(header, settings).keys()
    # Records may have ids and labels too. Evidence has both and the features, but also verdicts.
    is_evidence = any(name.strip().lower() == "blind_spot" for name in header)
    is_records = is_conn_log(header, settings) or (columns >= set(FEATURES) and not is_evidence)
    return "labels" if columns >= set(LATE_LABELS.required) and not is_records else "records"


def _header(source: Source, head: Head, settings: InputSettings) -> Sequence[str]:
    if head.format == "parquet":
        with open_bytes(source) as stream:
            return parquet_header(stream)
    layout = find_header(head.lines, settings) if head.format == "text" else None
    return layout.header if layout else ()
