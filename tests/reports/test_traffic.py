import numpy as np
import pandas as pd

from splitvote.reports.traffic import traffic_sections

VERDICTS = pd.DataFrame(
    [[1, 0, 1, 1, 0], [0, 0, 1, 0, 1], [1, 1, 1, 0, 0], [0, 0, 0, 0, 0], [0, 0, 0, 0, 0]],
    columns=["fnn", "wknn", "arbiter", "conflict", "blind_spot"],
)
BARE = pd.DataFrame(
    {
        "start_time": pd.Series([pd.NaT] * 5, dtype="datetime64[us, UTC]"),
        "service": pd.Series([None] * 5, dtype="str"),
        "destination_port": np.nan,
    }
)


def test_services_and_ports_are_ranked_by_flagged_connections():
    records = BARE.assign(
        service=["ssh", "ssh", "dns", "dns", "dns"], destination_port=[22, 22, np.nan, 53, 53]
    )
    [section] = traffic_sections(records, VERDICTS, "UTC")
    services, ports = section.blocks
    assert services.rows == [["ssh", "2", "1", "1", "2"], ["dns", "1", "0", "0", "3"]]
    assert ports.rows == [["22", "2", "1", "1", "2"], ["53", "0", "0", "0", "2"]]


def test_records_of_nine_features_alone_have_no_such_sections():
    assert traffic_sections(BARE, VERDICTS, "UTC") == []


def test_a_day_with_nothing_flagged_is_still_drawn():
    records = BARE.assign(start_time=pd.Timestamp("2026-01-05 10:00Z"), service="dns")
    hours, services = traffic_sections(records, VERDICTS * 0, "Asia/Tokyo")
    assert "Asia/Tokyo" in hours.blocks[0].svg
    assert services.blocks[0].rows == [["dns", "0", "0", "0", "5"]]


def test_cutting_a_long_name_leaves_no_part_of_an_address():
    [section] = traffic_sections(BARE.assign(service="x" * 30 + "192.168.10.200"), VERDICTS, "UTC")
    assert "192" not in section.blocks[0].rows[0][0]
