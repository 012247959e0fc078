"""Past a limit, a clear refusal. Each runs in a process of its own, under a memory cap."""

import gzip
import json
import sys

import pytest
import textcleanse as tc

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the memory cap needs Linux")
CAPPED = "import resource; resource.setrlimit(resource.RLIMIT_AS, (3 << 30,) * 2)\nimport textcleanse as tc\n"


@pytest.fixture
def refusal(python):
    def run(statement, **environment):
        return python(f"{CAPPED}try:\n {statement}\nexcept tc.Error as error:\n print(error)", **environment)

    return run


MULTIPLIERS = {
    "values": "{'kind': 'replace_values', 'values': {'a': 'a ' * 5000}}",
    "regex": "{'kind': 'regex_replace', 'pattern': '.+', 'to': '$0' * 5000}",
    "overrides": "{'kind': 'fold_latin', 'overrides': {'a': 'a' * 5000}}",
}


@pytest.mark.parametrize("pure", ["", "1"])
@pytest.mark.parametrize("operation", MULTIPLIERS.values(), ids=MULTIPLIERS)
def test_replacements_that_multiply_the_text(refusal, operation, pure):
    message = refusal(f"tc.Pipeline([{operation}] * 30)([''] + ['a ' * 20] * 3000)", TEXTCLEANSE_PURE=pure)
    assert message == "row 1: the value is, or grows to be, larger than the limit of 256 MiB: it came with 40 bytes"


@pytest.mark.parametrize("operation", ["trim", "lower"])
def test_a_value_past_the_limit(refusal, operation):
    assert "256 MiB" in refusal(f"tc.Pipeline([{operation!r}])('a' * (2**28 + 1))")
    assert refusal(f"print(len(tc.Pipeline([{operation!r}])('A' * 2**28)))") == str(2**28)


@pytest.mark.parametrize(
    ("name", "start"), [("in.csv.gz", b"a\n"), ("in.csv.gz", b""), ("in.jsonl.gz", b'{"a": "'), ("in.txt.gz", b"")]
)
def test_a_small_file_that_holds_one_endless_line(refusal, tmp_path, name, start):
    (tmp_path / name).write_bytes(gzip.compress(start) + gzip.compress(b"x" * 2**24) * 400)
    assert "longer than the limit of 256 MiB" in refusal(
        f"tc.cleanse_file({str(tmp_path / name)!r}, '-', [], output_format='jsonl')"
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)),
            "aliases stand for more than",
        ),
        ("rules: &a [*a]", "nested too deep"),
        ("[" * 5000, "nested too deep"),
        (None, "larger than the limit of 256 MiB"),
    ],
    ids=["aliases", "a loop", "depth", "size"],
)
def test_recipes_past_the_limits(refusal, tmp_path, content, message):
    with (tmp_path / "r.yaml").open("w") as file:
        file.write(content) if content else file.truncate(2**28 + 1)
    assert message in refusal(f"tc.Recipe.load({str(tmp_path / 'r.yaml')!r})")


def test_handlers_go_16_deep():
    def nested(depth):
        return {"clean": {"field": "a"} | ({"on_success": [nested(depth - 1)]} if depth else {})}

    assert tc.Recipe(nested(16))({"a": "[x]"}) == {"a": "x"}
    with pytest.raises(tc.ConfigError, match="at most 16 deep"):
        tc.Recipe(nested(17))


def test_records_go_200_deep(tmp_path):
    def run(depth):
        (tmp_path / "in.jsonl").write_text('{"b":' * depth + '"x"' + "}" * depth)
        tc.cleanse_file(
            tmp_path / "in.jsonl", tmp_path / "out.jsonl", {"fields": ".".join("b" * 200), "operations": "upper"}
        )
        return json.dumps(json.loads((tmp_path / "out.jsonl").read_text()))

    assert '"X"' in run(200)
    with pytest.raises(tc.CleanseError, match=r"line 1: .*recursion limit"):
        run(100_000)


def test_a_string_column_widens_past_2_gib(python):
    code = """
import pyarrow as pa, pyarrow.compute as pc, textcleanse as tc
wide = tc.Pipeline([tc.ops.PadStart(2**20, "\\U0001d7d8")])(pa.array(["a"] * 519 + [None, "z"]))
print(wide.type, pc.sum(pc.binary_length(wide)).as_py() == 520 * (2**22 - 3), wide[-1].as_py()[-1], wide.null_count)
"""
    assert python(code) == "large_string True z 1"
