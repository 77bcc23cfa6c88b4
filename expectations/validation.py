"""Running a suite on a table, and finding the rows that fail it."""

from dataclasses import dataclass
from typing import Any

import great_expectations as gx
import numpy as np
import pandas as pd
from great_expectations.data_context.types.base import (
    DataContextConfig,
    InMemoryStoreBackendDefaults,
    ProgressBarsConfig,
)

from splitvote.expectations.suites import REQUIRED, build_suite
from splitvote.schema import COLUMNS


@dataclass(frozen=True)
class Check:
    """One expectation's result. It holds counts and never values, which could be addresses."""

    expectation: str
    column: str | None
    reason: str
    success: bool
    failed_rows: int


@dataclass(frozen=True)
class Validation:
    """Every check, and the reason for each failed row by its position."""

    suite: str
    checks: list[Check]
    #: None where too many rows failed for it to be worth listing them.
    failed_rows: pd.Series | None

    @property
    def failed(self) -> list[Check]:
        """The checks that failed: those of the whole table, then those with the most rows."""
        failed = [check for check in self.checks if not check.success]
        return sorted(failed, key=lambda check: (check.column is not None, -check.failed_rows))


def validate(records: pd.DataFrame, suite_name: str, most_failed: int) -> Validation:
    """Run a suite. Rows are listed unless one expectation alone fails more than `most_failed`."""
    batch = _batch(_checked_columns(records, suite_name))
    suite = build_suite(suite_name, records.columns)
    counted = batch.validate(suite, result_format={"result_format": "BASIC"})
    checks = [_check(result) for result in counted.results]
    reasons = [pd.Series(dtype="str", index=pd.Index([], dtype="int64"))]
    for check, result in zip(checks, counted.results, strict=True):
        if check.success:
            continue
        if check.column is None or check.failed_rows > most_failed:
            return Validation(suite_name, checks, None)
        listed = batch.validate(
            result.expectation_config.to_domain_obj(),
            result_format={
                "result_format": "SUMMARY",
                "partial_unexpected_count": check.failed_rows,
            },
        )
        positions = listed.result["partial_unexpected_index_list"]
        assert len(positions) == check.failed_rows
        reasons.append(pd.Series(check.reason, index=positions))
    return Validation(suite_name, checks, pd.concat(reasons).groupby(level=0).agg("; ".join))


def _checked_columns(records: pd.DataFrame, suite_name: str) -> pd.DataFrame:
    checked = {}
    for name in records.columns:
        column, values = COLUMNS[name], records[name].reset_index(drop=True)
        if column.kind == "integer" and column.minimum is not None:
            # No expectation asks for whole numbers, so a fraction is put out of range instead.
            checked[name] = values.mask(np.floor(values) < values, np.inf)
        elif column.kind == "label" or column.minimum is not None:
            checked[name] = values
        elif name in REQUIRED[suite_name]:
            # Only its presence is checked, and the library would spend seconds hashing the text.
            checked[name] = pd.Series(np.where(values.isna(), np.nan, 1))
    return pd.DataFrame(checked, index=pd.RangeIndex(len(records)), copy=False)


def _batch(frame: pd.DataFrame) -> Any:
    # A context of its own each time: one that is shared can return another table's verdict.
    context = gx.get_context(
        mode="ephemeral",
        project_config=DataContextConfig(
            store_backend_defaults=InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
            progress_bars=ProgressBarsConfig(globally=False),
            analytics_enabled=False,
        ),
    )
    asset = context.data_sources.add_pandas("input").add_dataframe_asset("rows")
    return asset.add_batch_definition_whole_dataframe("file").get_batch({"dataframe": frame})


def _check(result: Any) -> Check:
    config = result.expectation_config
    return Check(
        expectation=config.type,
        column=config.kwargs.get("column"),
        reason=config.description,
        success=bool(result.success),
        failed_rows=int(result.result.get("unexpected_count") or 0),
    )
