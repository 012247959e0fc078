"""The command itself: arguments, messages, streams and exit status."""

import gzip
import subprocess
import sys
import threading

import pytest
from textcleanse.ops.base import KINDS


@pytest.fixture(autouse=True)
def a_file(tmp_path):
    (tmp_path / "in.csv").write_text('id,name\n007," Zoë, b:c"\n8,ok\n', "utf-8")


@pytest.mark.parametrize("pure", ["", "1"])
def test_data_goes_to_standard_output_and_the_summary_to_standard_error(cli, pure):
    done = cli("run", "in.csv", "-f", "name", "--do", "fold_latin,trim,lower", TEXTCLEANSE_PURE=pure)
    assert (done.stdout, done.stderr) == (b'id,name\n007,"zoe, b:c"\n8,ok\n', "2 rows\n  name: 1 changed\n")
    assert cli("run", "in.csv", "-f", "name", "--do", "trim", "--quiet").stderr == ""


def test_options_in_do(cli):
    done = cli(
        "run", "in.csv", "-f", "name", "--do", r"remove_chars:\,\: ,keep_end:2,pad_start:3:fill=x", "--new-columns"
    )
    assert done.stdout.decode().splitlines()[1:] == ['007," Zoë, b:c",xbc', "8,ok,xok"]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_standard_input(cli, pack):
    done = cli(
        "run", "-", "--format", "jsonl", "--output-format", "csv", "-f", "a", "--do", "upper", stdin=pack(b'{"a": "x"}')
    )
    assert done.stdout == b"a\nX\n"


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (
            "in.csv -f nmae --do trim",
            2,
            "in.csv, field 'nmae': unknown column 'nmae' (did you mean 'name'?); choose from id, name",
        ),
        ("in.csv -f name --do trimm", 2, "did you mean 'trim'"),
        ("in.csv -f name --do keep_start:x", 2, "must be a whole number"),
        ("in.csv -f name", 2, "give either --recipe"),
        ("in.csv --recipe gone.yaml", 2, "gone.yaml: No such file"),
        ("in.csv -f name --do trim --encoding klingon", 2, "unknown encoding"),
        ("in.csv -f name --do trim --rejects in.csv", 2, "a file of their own"),
        ("in.csv -f name --do extract_id:A000:error", 1, "in.csv, line 2, field 'name': the value holds no ID"),
        ("gone.csv -f name --do trim", 1, "gone.csv: No such file"),
        ("in.csv -f name --do trim -o gone/out.csv", 1, "gone/out.csv: No such file"),
        (". -f name --do trim", 2, "go to a folder"),
    ],
)
def test_mistakes(cli, arguments, status, message):
    assert message in cli("run", *arguments.split(), status=status).stderr


def test_help_version_and_ops(cli):
    assert b"examples:" in cli("run", "--help").stdout and cli("--version").stdout.startswith(b"textcleanse 0.")
    assert [line.split()[0] for line in cli("ops").stdout.decode().splitlines() if line[0] != " "] == list(KINDS)
    assert b">>>" in cli("ops", "title").stdout


def test_a_missing_extra_is_named(python, tmp_path):
    code = f"""
import sys; sys.modules["pyarrow"] = None; sys.stderr = sys.stdout
from textcleanse.cli.main import main
files = [{str(tmp_path / "in.csv")!r}, "-o", {str(tmp_path / "out.parquet")!r}]
print(main(["run", *files, "-f", "name", "--do", "trim"]))
"""
    assert (
        python(code) == "textcleanse: Parquet needs the extra 'parquet': pip install pyarrow, "
        'or in a clone, pip install ".[parquet]"\n2'
    )


@pytest.mark.parametrize(
    "lines", [[b'{"a": "%s"}\n'] * 3, [b"a,b\n%s,1\n", b"%s,2\n", b"%s,3\n"]], ids=["jsonl", "csv"]
)
def test_a_row_comes_out_before_the_next_goes_in(lines):
    command = [sys.executable, "-m", "textcleanse", "run", "-", "-f", "a", "--do", "upper", "-q"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        (watchdog := threading.Timer(30, process.kill)).start()
        for line in lines:
            process.stdin.write(line % b"x")
            process.stdin.flush()
            assert process.stdout.read(len(line % b"X")) == line % b"X"
        watchdog.cancel()
    assert process.returncode == 0
