"""The `[input]` table: how to read the user's files."""

from typing import Literal

from pydantic import Field, PositiveInt, field_validator

from splitvote.schema import COLUMNS
from splitvote.settings.section import Section

DateOrder = Literal["day-first", "month-first"]
DecimalMark = Literal[".", ","]
Meaning = Literal["normal", "attack", "unknown_attack", "unlabelled"]

#: Stands for a column that is not to be read.
IGNORED = "-"


class InputSettings(Section):
    """How to read the user's files."""

    column_names: dict[str, str] = Field(
        default={}, description="The record column that each of your own header names stands for"
    )
    columns: tuple[str, ...] = Field(
        default=(), description="The columns, in order, of files that have no usable header"
    )
    labels: dict[str, Meaning] = Field(
        default={}, description="What each of your own label values means"
    )
    date_order: DateOrder | None = Field(default=None, description="How to read 01-02-2024")
    decimal_mark: DecimalMark | None = Field(
        default=None, description="How to read 1,234 where nothing else shows it"
    )
    max_file_mb: PositiveInt = Field(default=4096, description="A file's size on disk")
    max_expanded_mb: PositiveInt = Field(default=4096, description="A file's size, unpacked")
    max_expansion: PositiveInt = Field(default=200, description="Unpacked size over packed size")
    max_archive_mb: PositiveInt = Field(default=32768, description="A whole zip archive, unpacked")
    max_eve_mb: PositiveInt = Field(default=32768, description="A Suricata log, unpacked")
    max_lines: PositiveInt = Field(default=20_000_000, description="The lines of one file")
    max_line_length: PositiveInt = Field(default=1_000_000, description="A line's characters")
    max_columns: PositiveInt = Field(default=1000, description="The columns of a table")

    @field_validator("column_names", "columns")
    @classmethod
    def _name_record_columns(
        cls, value: dict[str, str] | tuple[str, ...]
    ) -> dict[str, str] | tuple[str, ...]:
        for name in value.values() if isinstance(value, dict) else value:
            if name != IGNORED and name not in COLUMNS:
                raise ValueError(
                    f"{name!r} is not a record column: use one of {', '.join(COLUMNS)}, "
                    f"or {IGNORED!r} for a column that is not to be read"
                )
        return value

    @field_validator("columns")
    @classmethod
    def _name_each_once(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        for name in names:
            if name != IGNORED and names.count(name) > 1:
                raise ValueError(f"{name!r} is listed more than once")
        return names

    @field_validator("labels")
    @classmethod
    def _map_one_with_zero(cls, labels: dict[str, Meaning]) -> dict[str, Meaning]:
        # Kyoto's 1 is normal, so mapping 0 alone would quietly leave no attack in a 0/1 file.
        if labels.get("0") == "normal" and "1" not in labels:
            raise ValueError('"0" is normal, so say what "1" is as well, such as "1" = "attack"')
        return labels
