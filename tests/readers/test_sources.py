import gzip
import io
import os
import zipfile
from datetime import date

import pandas as pd
import pytest
from readers.samples import CONNECTIONS, FIELDS, ROWS, json_lines, load, saved, table, zeek_text

from splitvote.errors import InputError
from splitvote.readers import day_from_name, find_sources, read
from splitvote.schema import FEATURES
from splitvote.settings.input import InputSettings

DEFAULTS = InputSettings()
DAY = table(ROWS)


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def test_a_folder_gives_its_files_in_order(tmp_path):
    passed_over = (".hidden", ".git/x", "README.md", "a.csv.part", "~$a.csv", "a.tmp", "a.csv~")
    for name in ("b/20240102.txt", "a.csv", *passed_over):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe")
    found = [(s.name, s.day, s.named_outright) for s in find_sources(tmp_path, DEFAULTS)]
    assert found == [("a.csv", None, False), ("20240102.txt", date(2024, 1, 2), False)]


def test_a_missing_path_is_refused(tmp_path):
    with pytest.raises(InputError, match="nowhere"):
        find_sources(tmp_path / "nowhere", DEFAULTS)


def test_a_monthly_archive_is_read_in_place(tmp_path):
    members = {
        "Kyoto2016/2015/01/": "",
        "Kyoto2016/2015/01/20150103.txt": DAY,
        "../20150101.txt.gz": gzip.compress(DAY.encode()),
        "__MACOSX/20150103.txt": "x",
    }
    (tmp_path / "201501.zip").write_bytes(zipped(members))
    sources = find_sources(tmp_path / "201501.zip", DEFAULTS)
    assert [source.day for source in sources] == [date(2015, 1, 1), date(2015, 1, 3)]
    assert [len(read(source, DEFAULTS).records) for source in sources] == [3, 3]
    assert [path.name for path in tmp_path.iterdir()] == ["201501.zip"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zipped({"20150101.txt": DAY})[:-40], "cut off"),
        (zipped({"[Content_Types].xml": "", "xl/workbook.xml": ""}), "xlsx.*CSV"),
        (zipped({}), "no files"),
        (zipped({"inner.zip": zipped({"20150101.txt": DAY})}), "inside another"),
    ],
    ids=range(4),
)
def test_a_bad_archive_is_refused_only_when_read(tmp_path, content, cause):
    source = saved(tmp_path, content, "bad.zip")
    with pytest.raises(InputError, match=rf"bad\.zip.*{cause}"):
        read(source, DEFAULTS)


def test_a_sensors_other_files_are_passed_over(tmp_path):
    files = {
        "conn.00:00:00-01:00:00.log": zeek_text(CONNECTIONS),
        "dns.log": zeek_text(CONNECTIONS, FIELDS[:7], path="dns"),
        "weird.log": json_lines([{"ts": 1.5, "name": "bad_checksum"}]),
        "conn-summary.00:00:00-01:00:00.log": ">== Total === 2024-01-01\n",
        "stderr.log": "",
        "capture": b"\xd4\xc3\xb2\xa1" + bytes(40),
    }
    for name, content in files.items():
        saved(tmp_path, content, name)
    kept = [source.name for source in find_sources(tmp_path, DEFAULTS) if read(source, DEFAULTS)]
    assert kept == ["conn.00:00:00-01:00:00.log"]


@pytest.mark.parametrize("name", ["conn.log", "20240101.csv"])
def test_damaged_records_in_a_folder_are_not_passed_over(tmp_path, name):
    saved(tmp_path, "rubbish\n", name)
    with pytest.raises(InputError, match=name):
        read(find_sources(tmp_path, DEFAULTS)[0], DEFAULTS)


@pytest.mark.parametrize(
    ("content", "setting", "limit"),
    [
        (DAY * 4000, "max_file_mb", 1),
        (gzip.compress(DAY.encode() * 4000), "max_expanded_mb", 1),
        (zipped({"20150101.txt": DAY * 4000}), "max_expanded_mb", 1),
        (
            pd.DataFrame(0, range(300), FEATURES).assign(service="x" * 4000).to_parquet(),
            "max_expanded_mb",
            1,
        ),
        (gzip.compress(DAY.encode() * 4000), "max_expansion", 2),
        (DAY, "max_lines", 2),
        (DAY + "x" * 500, "max_line_length", 200),
        (DAY, "max_columns", 23),
    ],
    ids=range(8),
)
def test_input_past_a_limit_is_refused(tmp_path, content, setting, limit):
    with pytest.raises(InputError, match=rf"limit of {limit}\..*input\.{setting}"):
        load(tmp_path, content, **{setting: limit})


def test_an_archive_has_a_limit_of_its_own(tmp_path):
    path = tmp_path / "201501.zip"
    path.write_bytes(zipped(dict.fromkeys("ab", DAY * 2000)))
    [source] = find_sources(path, InputSettings(max_archive_mb=1))
    with pytest.raises(InputError, match=r"input\.max_archive_mb"):
        read(source, DEFAULTS)


@pytest.mark.parametrize(
    "name",
    [
        *("20240131.txt", "kyoto_2024-01-31_v2.csv", "2024_1_31.csv", "20240131235900.csv"),
        *("31.01.2024.csv", "01-31-2024.csv", "31012024.csv", "31 Jan 2024.csv"),
        *("January 31st, 2024.csv", "2024-01-31-10-11-12.csv", "20240131 (1).txt"),
    ],
)
def test_spellings_of_a_day(name):
    assert day_from_name(name, DEFAULTS) == date(2024, 1, 31)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("conn.log", "no date"),
        ("201501.zip", "no date"),
        ("20240231.txt", "no date"),
        ("01-02-2024.csv", "ambiguous.*2024-01-02 or 2024-02-01"),
        ("20240101-20240107.csv", "ambiguous"),
    ],
)
def test_names_that_give_no_day(name, cause):
    with pytest.raises(InputError, match=f"{cause}.*--day"):
        day_from_name(name, DEFAULTS)


def test_the_date_order_settles_a_name():
    assert day_from_name("01-02-2024", InputSettings(date_order="month-first")) == date(2024, 1, 2)
