"""A result takes the memory of its text, and one that cannot have it is an exception."""

import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="memory is measured as Linux reports it")
STATUS = r"""
import re, resource, pyarrow as pa, textcleanse as tc

def status(field):
    return int(re.search(field + r":\s*(\d+)", open("/proc/self/status").read())[1]) << 10
"""
NATIVE = {"TEXTCLEANSE_PURE": "", "TEXTCLEANSE_THREADS": "2"}


@pytest.mark.parametrize("condition", ["n >= {}", "n == {}", "n < -{}"], ids=["most", "few", "none"])
def test_rules_with_conditions_let_go_of_earlier_results(python, condition):
    code = f"""
import polars as pl
table = pl.DataFrame({{"n": range(30_000), "text": ["a text that is too long for a view"] * 30_000}})
rules = [{{"fields": ["text"], "operations": ["upper"], "if": {condition!r}.format(n)}} for n in range(300)]
tc.Recipe(rules[:30])(table)
before = status("VmHWM")
tc.Recipe(rules)(table)
print((status("VmHWM") - before) >> 20)
"""
    assert int(python(STATUS + code, **NATIVE)) < 50


def test_a_column_that_grows_is_not_held_twice(python):
    code = """
column = pa.array(["a" * 20] * 500_000)
before = status("VmRSS")
result = tc.Pipeline([{"kind": "pad_start", "count": 600}])(column)
print((status("VmHWM") - before) / result.nbytes)
"""
    assert float(python(STATUS + code, **NATIVE)) < 1.5


@pytest.mark.parametrize("layout", ["string", "large_string", "string_view"])
def test_a_result_that_memory_cannot_hold(python, layout):
    code = f"""
column = pa.array(["a"] * 1_000_000, pa.{layout}())
pad = tc.Pipeline([{{"kind": "pad_start", "count": 1500}}])
resource.setrlimit(resource.RLIMIT_DATA, (status("VmData") + (200 << 20),) * 2)
try:
    pad(column)
except MemoryError:
    print(len(pad(column[:3])))
"""
    assert python(STATUS + code, **NATIVE) == "3"
