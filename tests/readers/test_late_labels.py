import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from readers.samples import CONNECTIONS, ROWS, saved, seeded, table, zeek_text

from splitvote.errors import InputError
from splitvote.readers import content_kind, read_labels
from splitvote.schema import FEATURES
from splitvote.settings.input import InputSettings

DEFAULTS = InputSettings()
EVIDENCE = pd.DataFrame(
    {"row_id": ["Ca1", "Cb2", "0012"], "label": ["'-1", None, "Benign"], "note": "a, b\nc"}
).assign(**dict.fromkeys(FEATURES, 0.5), blind_spot=0)


@pytest.mark.parametrize(
    "content",
    [
        EVIDENCE.to_csv(),
        EVIDENCE.to_csv(sep=";", decimal=",").encode("utf-16"),
        EVIDENCE.assign(label=[-1, None, 1]).to_parquet(),
        "Checked today\nUID\tLabel\nCa1\tmalicious\n\n0012\tnormal\nCa1\tattack",
    ],
    ids=range(4),
)
def test_filled_in_labels_are_read(tmp_path, content):
    source = saved(tmp_path, content)
    labels = read_labels(source, DEFAULTS)
    assert labels[["row_id", "label"]].to_numpy().tolist() == [["Ca1", -1], ["0012", 1]]
    assert labels["label"].dtype == "Int8"
    assert content_kind(source, DEFAULTS) == "labels"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("uid,label\nCa1,1\nCb2,0\n", r"'0', first on line 3.*input\.labels"),
        ("uid,label\nCa1,1\nCb2,1\nCa1,-1\n", "Ca1 has different labels on lines 2 and 4"),
        ("uid,label\n,attack\n", "line 2 has a label and no row id"),
        ("uid,label\nCa1,1,x\n", "line 2 has the wrong number of fields"),
        ("uid,label\nCa1,1\nCb", "cut off"),
        ("Ca1,attack\n", "header has row_id"),
        ("", "empty"),
    ],
)
def test_refusals(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        read_labels(saved(tmp_path, content), DEFAULTS)


@pytest.mark.parametrize(
    "content",
    [table(ROWS), zeek_text(CONNECTIONS), pd.DataFrame(CONNECTIONS).assign(label=1).to_csv(), ""],
    ids=range(4),
)
def test_records_are_not_taken_for_labels(tmp_path, content):
    assert content_kind(saved(tmp_path, content), DEFAULTS) == "records"


@seeded
@given(
    labels=st.dictionaries(
        st.text("abXY019", min_size=6, max_size=18), st.sampled_from([1, -1, -2, None])
    ),
    delimiter=st.sampled_from("\t,;"),
)
def test_any_labels_come_back(tmp_path, labels, delimiter):
    frame = pd.DataFrame({"label": labels.values(), "row_id": labels.keys()})
    found = read_labels(saved(tmp_path, frame.to_csv(sep=delimiter)), DEFAULTS)
    expected = {row_id: label for row_id, label in labels.items() if label}
    assert dict(zip(found["row_id"], found["label"], strict=True)) == expected


def test_records_that_have_ids_and_labels_are_still_records(tmp_path):
    source = saved(tmp_path, EVIDENCE.drop(columns="blind_spot").to_csv())
    assert content_kind(source, DEFAULTS) == "records"
