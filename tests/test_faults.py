"""Kills, full disks, closed pipes, threads and forks."""

import multiprocessing
import os
import resource
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest
import textcleanse as tc

CONTENT = b"id,name\n" + b"007,caf\xc3\xa9\n" * 600_000
RUN = [sys.executable, "-m", "textcleanse", "run", "-f", "name", "--do", "upper"]
KEY = tc.Pipeline(["transliterate", "collapse_spaces", "title"])
ROWS = [f"ЖУК  é{n}" for n in range(150_000)]


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_a_run_that_is_stopped_in_mid_write_leaves_the_old_output(tmp_path, stop):
    (tmp_path / "out.csv").write_text("old")
    with subprocess.Popen(
        [*RUN, "-", "-o", "out.csv"], stdin=subprocess.PIPE, stderr=subprocess.PIPE, cwd=tmp_path
    ) as process:
        # The pipe holds far less than this, so by now most of it has been written out.
        process.stdin.write(CONTENT)
        process.stdin.flush()
        assert sum(path.stat().st_size for path in tmp_path.glob(".*.partial")) > 1_000_000
        process.send_signal(stop)
        assert process.wait(30) != 0 and process.stderr.read() == b""
    assert (tmp_path / "out.csv").read_text() == "old"
    assert stop == signal.SIGKILL or len(list(tmp_path.iterdir())) == 1


@pytest.mark.parametrize("output", ["in.csv", "out.parquet", "out.jsonl"])
def test_a_write_that_fails_leaves_the_input(tmp_path, output):
    (tmp_path / "in.csv").write_bytes(CONTENT)
    size = 4_000_000 if output == "in.csv" else 500
    done = subprocess.run(
        [*RUN, "in.csv", "-o", output],
        cwd=tmp_path,
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
    )
    assert (done.returncode, done.stderr) == (1, b"textcleanse: File too large\n")
    assert [path.read_bytes() == CONTENT for path in tmp_path.iterdir()] == [True]


def test_a_closed_pipe_ends_the_run_quietly(tmp_path):
    (tmp_path / "in.csv").write_bytes(CONTENT)
    with subprocess.Popen([*RUN, "in.csv"], stdout=subprocess.PIPE, stderr=subprocess.PIPE, cwd=tmp_path) as process:
        process.stdout.read(3_000_000)
        process.stdout.close()
        assert (process.wait(30), process.stderr.read()) == (1, b"")


def test_replacing_the_input_keeps_its_permissions_and_links(tmp_path):
    (real := tmp_path / "real.csv").write_bytes(CONTENT)
    real.chmod(0o640)
    (link := tmp_path / "link.csv").symlink_to(real)
    tc.cleanse_file(link, link, {"fields": "name", "operations": "upper"})
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o640
    assert real.read_bytes() == CONTENT.replace("café".encode(), "CAFÉ".encode())


def test_threads_share_a_new_pipeline():
    fresh, expected = KEY + tc.Pipeline([]), KEY(ROWS)
    with ThreadPoolExecutor(6) as pool:
        results = pool.map(lambda column: fresh(column), [pa.array(ROWS), ROWS, pa.array(ROWS, pa.string_view())] * 4)
        assert all(
            result == expected if isinstance(result, list) else result.to_pylist() == expected for result in results
        )


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_pipeline_works_in_a_child_process(method):
    column = pa.array(ROWS)
    expected = KEY(column)
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.apply_async(KEY, (column,)).get(60) == expected
        with pytest.raises(tc.CleanseError, match="row 0: bytes"):
            pool.apply_async(KEY, ([b""],)).get(60)


@pytest.mark.parametrize("container", ["list", "pa.array"])
def test_ctrl_c_ends_a_long_call(container):
    # Left alone, this call would take many minutes.
    code = f"""
import pyarrow as pa, textcleanse as tc
slow, column = tc.Pipeline(["sort_words"] * 1000), {container}(["b a c " * 5] * 3_000_000)
print(flush=True)
try:
    slow(column)
except KeyboardInterrupt:
    print(slow("b a"))
"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            time.sleep(0.3)
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=20)[0] == b"a b\n"
        finally:
            process.kill()


@pytest.mark.skipif(not os.path.exists("/proc/self/statm"), reason="it reads the resident size from /proc")
def test_a_million_calls_leak_nothing(python):
    code = """
import contextlib, pyarrow as pa, textcleanse as tc
pipeline = tc.Pipeline(["transliterate", "upper"], max_length=30)
values = ["жук", "PLAIN", ["é", None, 1.5], pa.array(["a long enough value"]), pa.chunked_array([["x"]]), "x" * 40]
def calls(count):
    for value in values * (count // len(values)):
        with contextlib.suppress(tc.CleanseError):
            pipeline(value)
    return int(open("/proc/self/statm").read().split()[1]) * 4096
before = calls(200_000)
print(calls(1_000_000) - before)
"""
    assert int(python(code)) < 1_000_000
