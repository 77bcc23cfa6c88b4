"""The suites, built from the schema. Each expectation's description is the reason for failing."""

from collections.abc import Collection

import great_expectations.expectations as gxe
from great_expectations import ExpectationSuite

from splitvote.schema import COLUMNS, CONNECTION_COLUMNS, FEATURES, LABELS, Column

#: The columns that may never be missing, in each suite.
REQUIRED = {"records": FEATURES, "connections": CONNECTION_COLUMNS}

_NO_UPPER_END = 2**53


def build_suite(name: str, present: Collection[str]) -> ExpectationSuite:
    """The suite `records` or `connections`, for a table that has the `present` columns."""
    required = REQUIRED[name]
    # An empty table passes nearly everything, and a column of NaN lies within any range. So the
    # row count and the absence of nulls are expected outright.
    expectations: list[gxe.Expectation] = [
        gxe.ExpectTableRowCountToBeBetween(min_value=1, description="there are no rows"),
        gxe.ExpectTableColumnsToMatchSet(
            column_set=list(required),
            exact_match=False,
            description="it lacks " + ", ".join(name for name in required if name not in present),
        ),
    ]
    for column in (COLUMNS[name] for name in COLUMNS if name in present):
        if column.name in required:
            reason = f"{column.name} is empty or NaN"
            expectations.append(
                gxe.ExpectColumnValuesToNotBeNull(column=column.name, description=reason)
            )
        if column.minimum is not None:
            expectations.append(
                gxe.ExpectColumnValuesToBeBetween(
                    column=column.name,
                    min_value=column.minimum,
                    max_value=float(column.maximum or 0),
                    description=_out_of_range(column),
                )
            )
        if column.kind == "label":
            expectations.append(
                gxe.ExpectColumnValuesToBeInSet(
                    column=column.name,
                    value_set=[str(label) for label in LABELS],
                    description="label is not 1, -1 or -2",
                )
            )
    return ExpectationSuite(name=name, expectations=expectations)


def _out_of_range(column: Column) -> str:
    if column.maximum is None or column.maximum >= _NO_UPPER_END:
        return f"{column.name} is negative or infinite"
    what = "a whole number " if column.kind == "integer" else ""
    return f"{column.name} is not {what}from {column.minimum:g} to {column.maximum:g}"
