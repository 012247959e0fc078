"""The same values give the same results in every container, which comes back as it went in."""

import datetime as dt
import random
import struct
import uuid
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import textcleanse as tc
from containers import CONTAINERS, read

VALUES = [" Één ", None, "a value too long for a view ", "", "ÉÉN"]
every_container = pytest.mark.parametrize("make", CONTAINERS.values(), ids=CONTAINERS)


@every_container
@pytest.mark.parametrize("values", [VALUES, [], [None]], ids=["values", "empty", "null"])
def test_the_kind_name_index_and_dtype_stay(Pipeline, make, values):
    given = make(values)
    result = Pipeline(["trim", "lower"])(given)
    assert read(result) == [value and value.strip().lower() for value in values]
    if type(given).__name__ == "Stream":
        return
    assert type(result) is type(given) and read(given) == values
    for attribute in ("name", "type"):
        assert getattr(result, attribute, None) == getattr(given, attribute, None)
    assert str(getattr(result, "dtype", "")).split("(")[0] == str(getattr(given, "dtype", "")).split("(")[0]
    if isinstance(given, pd.Series):
        assert result.index.equals(given.index)


@every_container
@pytest.mark.parametrize("operation", ["trim", {"kind": "pad_start", "count": 2}])
def test_nulls_become_empty_and_skip_the_operations(Pipeline, make, operation):
    assert read(Pipeline([operation], null="empty")(make([None, "ab", None]))) == ["", "ab", ""]


@every_container
def test_a_failure_names_its_row(Pipeline, make):
    with pytest.raises(tc.CleanseError, match="row 2: the result is longer") as caught:
        Pipeline(["trim"], max_length=5)(make(VALUES))
    assert caught.value.row == 2


def test_other_iterables_give_lists(Pipeline):
    upper = Pipeline(["upper"])
    assert (upper(iter("ab")), upper(range(2)), upper({"a": 1}.keys())) == (["A", "B"], ["0", "1"], ["A"])
    assert (upper(None), upper(float("nan")), upper(2.50)) == (None, None, "2.5")


PARIS = ZoneInfo("Europe/Paris")
SPELLINGS = {
    "int": ([42, -7], ["42", "-7"]),
    "float": (
        [407.0, 2.5, 1e21, 1.5e-7, -0.0, float("-inf")],
        ["407", "2.5", "1" + "0" * 21, "0.00000015", "0", "-inf"],
    ),
    "bool": ([True, False], ["true", "false"]),
    "decimal": ([Decimal("1.10"), Decimal("-0.05"), Decimal("400")], ["1.1", "-0.05", "400"]),
    "date": ([dt.date(2024, 2, 29)], ["2024-02-29"]),
    "time": ([dt.time(1, 2), dt.time(1, 2, 3, 4000)], ["01:02:00", "01:02:03.004000"]),
    "datetime": (
        [dt.datetime(1969, 1, 2), dt.datetime(2024, 1, 2, 3, 4, 5, 6)],
        ["1969-01-02T00:00:00", "2024-01-02T03:04:05.000006"],
    ),
    "zoned": ([dt.datetime(2024, 7, 1, 12, tzinfo=PARIS)], ["2024-07-01T12:00:00+02:00"]),
    "duration": ([dt.timedelta(days=1), dt.timedelta(seconds=-1.5)], ["PT86400S", "-PT1.5S"]),
}


def _polars(values):
    return pl.Series(pa.array(values))


@pytest.mark.parametrize("kind", SPELLINGS)
@pytest.mark.parametrize("make", [list, np.array, pa.array, pd.Series, _polars, pd.Categorical, pd.array])
def test_other_values_are_spelt_the_same_everywhere(Pipeline, make, kind):
    values, expected = SPELLINGS[kind]
    for extra in ([], [None]):
        result = Pipeline([])(make(values + extra))
        assert (
            read(pd.Series(result) if isinstance(result, pd.api.extensions.ExtensionArray) else result)
            == expected + extra
        )


def test_narrow_floats_and_nanoseconds(Pipeline):
    same, floats = Pipeline([]), np.array([0.1, np.nan, 16777216], "f4")
    moments = np.array(["2024-01-02T03:04:05.000000006", "NaT", "1960-01-01"], "M8[ns]")
    for make in (np.array, pa.array, pd.Series, pl.Series, list):
        assert read(same(make(floats))) == ["0.1", None, "16777216"]
        if make is not pl.Series:
            assert read(same(make(moments))) == ["2024-01-02T03:04:05.000000006", None, "1960-01-01T00:00:00"]


def test_random_floats_are_spelt_as_python_spells_them():
    rng = random.Random(1)
    floats = [struct.unpack("d", rng.randbytes(8))[0] for _ in range(2000)] + [2.0**49 + n / 4 for n in range(9)]
    expected = tc.pure.Pipeline([])(floats)
    assert tc.Pipeline([])(floats) == read(tc.Pipeline([])(pa.array(floats))) == expected
    assert all(text is None or float(text) == value for text, value in zip(expected, floats, strict=True))


def test_mixed_objects(Pipeline):
    values = ["a", 10**30, pd.NA, pd.NaT, np.int8(3), np.True_, uuid.UUID(int=1), ["b", (None, 1.0)], np.str_("c")]
    expected = ["A", "1" + "0" * 30, None, None, "3", "TRUE", str(uuid.UUID(int=1)), ["B", (None, "1")], "C"]
    assert Pipeline(["upper"])(values) == read(Pipeline(["upper"])(pd.Series(values))) == expected


@pytest.mark.parametrize(("bad", "message"), [(b"x", "bytes are not text"), ({"a": 1}, "a mapping is not text")])
def test_bytes_and_mappings_name_their_row(Pipeline, bad, message):
    columns = [["a", bad], ["a", ["b", bad]], pd.Series(["a", bad]), pa.array([None, bad]), pl.Series([None, bad])]
    for column in [*columns, pa.chunked_array([[[None]], [[None, bad]]], pa.array([[bad]]).type)]:
        with pytest.raises(tc.CleanseError, match=f"row 1: {message}"):
            Pipeline(["trim"])(column)
    with pytest.raises(tc.CleanseError, match=f"^{message}"):
        Pipeline(["trim"])(bad)


def test_what_is_no_column_is_refused(Pipeline):
    endless = []
    endless.append(endless)
    for value, message in (
        (pd.DataFrame(), "not a whole DataFrame"),
        ([object()], "no spelling"),
        (endless, "200 deep"),
    ):
        with pytest.raises(tc.CleanseError, match=message):
            Pipeline([])(value)


@pytest.mark.parametrize("raw", [b"caf\xe9 noir", b"m\xfcller", b"k\xf6ln"])
def test_arrow_text_that_is_not_utf8_names_its_row(Pipeline, raw):
    with pytest.raises(tc.CleanseError, match="row 1: the value is not valid UTF-8"):
        Pipeline(["fold_latin"])(pa.array([b"ok", raw, b"ok"]).view(pa.string()))


@pytest.mark.parametrize("kind", [pa.list_(pa.string()), pa.large_list(pa.string_view()), pa.list_(pa.string(), 2)])
def test_list_cells(Pipeline, kind):
    result = Pipeline(["upper"])(pa.array([["x", "y"], ["a", None], None, ["b", "c"], ["z", "z"]], kind).slice(1, 3))
    assert result.type == kind and read(result) == [["A", None], None, ["B", "C"]]
    assert read(Pipeline([])(pl.Series([[[1], []], None]))) == [[["1"], []], None]


def test_categories_merge_and_keep_their_order(Pipeline):
    lower = Pipeline(["lower"], max_length=3)
    result = lower(pd.Series(pd.Categorical(["B", "b", None], ["Z", "B", "too long", "b"], ordered=True)))
    assert list(result.cat.categories) == ["z", "b"] and result.cat.ordered and read(result) == ["b", "b", None]
    given = pa.DictionaryArray.from_arrays(pa.array([1, 3, None], pa.int8()), ["Z", "B", "too long", "b"], ordered=True)
    assert lower(given).dictionary.to_pylist() == ["z", "b"] and lower(given).type == given.type
    assert lower(pl.Series(["B", "b"], dtype=pl.Enum(["Z", "B", "b"]))).dtype == pl.Enum(["z", "b"])


def test_dictionary_keys_widen_for_the_empty_category(Pipeline):
    given = pa.DictionaryArray.from_arrays(pa.array([127, None], pa.int8()), [str(n) for n in range(128)])
    assert read(Pipeline([], null="empty")(given)) == ["127", ""]


def test_numpy_keeps_its_shape_and_widens(Pipeline):
    result = Pipeline(["upper"])(np.array([["ß", "a"], ["b", ""]]))
    assert result.tolist() == [["SS", "A"], ["B", ""]] and result.dtype == "U2"
    assert Pipeline(["upper"])(np.ma.array(["a", "b"], mask=[True, False])).tolist() == [None, "B"]


def test_pandas_needs_no_pyarrow(python):
    code = """
import sys
class Absent:
    def find_spec(name, *_):
        if name == "pyarrow":
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, Absent)
import pandas as pd, textcleanse as tc
upper = tc.Pipeline(["upper"], null="empty")
columns = [(["a", None], "str"), (["a"], "category"), ([1.0, None], "Float32")]
print(*(upper(pd.Series(values, dtype=dtype)).tolist() for values, dtype in columns))
"""
    assert python(code) == "['A', ''] ['A'] ['1', '']"
