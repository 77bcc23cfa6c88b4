import pytest

from splitvote.errors import InputError
from splitvote.readers import find_sources, read
from splitvote.schema import FEATURES
from splitvote.settings.input import InputSettings
from support.real import real


def batches(name, **options):
    settings = InputSettings(**options)
    return [read(source, settings) for source in find_sources(real(name), settings)]


@pytest.mark.parametrize(
    ("name", "rows", "normal"),
    [
        ("kyoto/20061101.txt", 9649, 1046),
        ("kyoto/20150101.csv.gz", 381_105, 41_495),
        ("kyoto/20150201_sampled.txt", 15_504, 5504),
        ("odd/20151125.txt", 500, 10),
        ("odd/20090812.txt", 10_716, None),
        ("zeek/iot23_34-1.conn.log.labeled", 23_145, 1923),
        ("zeek/ctu-normal-40.conn.log.labeled", 5663, 1402),
        ("zeek/ctu-normal-42.conn.log.labeled", 5347, 1937),
        ("zeek/unlabelled.conn.log", 360, None),
        ("zeek/unlabelled-json.conn.log", 50, None),
    ],
)
def test_every_row_is_read(name, rows, normal):
    [batch] = batches(name)
    assert (len(batch.records), len(batch.unreadable)) == (rows, 0)
    labels = batch.records.get("label")
    assert (None if labels is None else (labels == "1").sum()) == normal


def test_a_month_of_days():
    assert sum(len(batch.records) for batch in batches("kyoto/2006-11")) == 132_886


def test_a_spreadsheet_export_reads_once_its_columns_are_named():
    with pytest.raises(InputError, match=r"13 columns.*input\.columns"):
        batches("odd/spreadsheet_export.csv")
    columns = ["source_bytes", "destination_bytes", *FEATURES, "-", "label"]
    [batch] = batches("odd/spreadsheet_export.csv", columns=columns)
    assert (len(batch.records), len(batch.unreadable)) == (277, 0)
