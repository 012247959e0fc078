"""Compression, pipes and outputs: nothing is lost, mislabelled or shown to more people."""

import bz2
import gzip
import io
import lzma
import os
import resource
import signal
import struct
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import textcleanse as tc

pytestmark = pytest.mark.usefixtures("in_a_folder")

TABLE, UPPERED = b"name,room\nlamp,hall\n", b"name,room\nLAMP,hall\n"
LONG = b"name,room\n" + b"LAMP,hall\n" * 800_000
RECIPE = {"fields": ["name"], "operations": ["upper"]}
UPPER = ["-f", "name", "--do", "upper", "-q"]
RUN = [sys.executable, "-m", "textcleanse", "run", "in.csv", *UPPER]
PACKERS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress}
PACKERS["zst"] = lambda data: pa.compress(data, "zstd", asbytes=True)


def zipped(**members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return out.getvalue()


@pytest.mark.parametrize("extension", PACKERS)
def test_compressed_streams_are_read_one_after_another(run, extension):
    pack = PACKERS[extension]
    content = pack(LONG) + pack(b"") + pack(b"desk,shed\n") + bytes(8)
    assert run(content, name=f"in.csv.{extension}", to="out.csv") == LONG + b"DESK,shed\n"


@pytest.mark.parametrize(("extension", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_an_output_is_compressed_as_its_name_says(run, extension, module):
    assert module.decompress(run(TABLE, to=f"out.csv.{extension}")) == UPPERED


@pytest.mark.parametrize("extension", PACKERS)
@pytest.mark.parametrize("damage", ["nothing", "one byte", "no end", "a bad second stream"])
def test_damaged_compression_is_an_error(run, extension, damage):
    whole = PACKERS[extension](b"lamp\n")
    contents = {"nothing": b"", "one byte": whole[:1], "no end": whole[:-2], "a bad second stream": whole + whole[1:]}
    with pytest.raises(tc.CleanseError, match="cut short or damaged"):
        run(contents[damage], [], f"in.log.{extension}")


def test_zstd_may_start_with_a_frame_to_skip(run):
    content = struct.pack("<III", 0x184D2A50, 4, 0) + PACKERS["zst"](TABLE)
    assert run(content, name="in.csv.zst", to="out.csv") == UPPERED


def test_the_one_table_in_a_zip_is_read(run):
    content = zipped(**{"README.txt": "hello", "__MACOSX/._a.csv": "", "data/a.csv.gz": gzip.compress(TABLE)})
    assert run(content, name="export.zip", to="out.csv") == UPPERED


def test_a_zip_of_several_tables_is_refused(run):
    with pytest.raises(tc.CleanseError, match=r"holds 2 files \('a.csv', 'b.csv'\)"):
        run(zipped(**{"a.csv": TABLE, "b.csv": TABLE}), name="export.zip", to="out.csv")


RECORDS = '{"name": "lamp"}\n'
PIPED = {
    "gzip": gzip.compress(RECORDS.encode()),
    "byte order mark": RECORDS.encode("utf-8-sig"),
    "UTF-16 in xz": lzma.compress(RECORDS.encode("utf-16")),
    "an array": b'[ {"name": "lamp"} ]',
    "zip": zipped(**{"a.jsonl": RECORDS}),
}


@pytest.mark.parametrize("data", PIPED.values(), ids=PIPED)
def test_the_format_of_standard_input_is_judged_once_it_is_unpacked(cli, data):
    assert cli("run", "-", *UPPER, "--output-format", "csv", stdin=data).stdout == b"name\nLAMP\n"


def test_parquet_on_standard_input(cli):
    pq.write_table(pa.table({"name": ["lamp"]}), "in.parquet")
    assert (
        cli("run", "-", *UPPER, "--output-format", "csv", stdin=Path("in.parquet").read_bytes()).stdout
        == b"name\nLAMP\n"
    )


@pytest.mark.parametrize("name", ["out.xls", "out.ods", "out.csv.zip", "out.feather", "out.csv.lz4", "folder/"])
def test_an_output_that_would_not_be_what_its_name_says_is_refused(name):
    Path("in.csv").write_bytes(TABLE)
    with pytest.raises(tc.ConfigError):
        tc.cleanse_file("in.csv", name, RECIPE)
    assert os.listdir() == ["in.csv"]


def test_the_output_format_cannot_contradict_the_name(run):
    with pytest.raises(tc.ConfigError, match="its name says parquet"):
        run(TABLE, to="out.parquet", output_format="csv")


@pytest.mark.parametrize("is_blocking", [True, False])
def test_short_writes_are_completed(is_blocking):
    Path("in.csv").write_bytes(LONG)
    reading, writing = os.pipe()
    os.set_blocking(writing, is_blocking)
    with subprocess.Popen(RUN, stdout=writing, env=os.environ | {"PYTHONUNBUFFERED": "1"}) as process:
        os.close(writing)
        with open(reading, "rb") as pipe:
            start = pipe.read(100_000)
            # A stop cuts short the write that waits for room.
            for number in (signal.SIGSTOP, signal.SIGCONT):
                time.sleep(0.1)
                process.send_signal(number)
            assert start + pipe.read() == LONG
    assert process.returncode == 0


def test_a_full_disk_under_standard_output_fails_the_run():
    Path("in.csv").write_bytes(LONG[:300_000])
    with open("out.csv", "wb") as out:
        done = subprocess.run(RUN, stdout=out, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999)))
    assert done.returncode == 1


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_a_run_whose_reader_has_paused(stop):
    Path("in.csv").write_bytes(LONG)
    with subprocess.Popen(
        RUN, stdout=subprocess.PIPE, preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL)
    ) as process:
        try:
            process.stdout.read(4_000_000)
            time.sleep(0.3)
            process.send_signal(stop)
            assert process.wait(20) == 128 + stop
        finally:
            process.kill()


@pytest.mark.parametrize("path", ["/dev/stdout", "/dev/fd/1"])
def test_a_descriptor_is_written_through(path):
    Path("in.csv").write_bytes(TABLE)
    Path("all.csv").write_bytes(b"earlier\n")
    with open("all.csv", "ab") as out:
        subprocess.run([*RUN, "-o", path], stdout=out, check=True)
    assert Path("all.csv").read_bytes() == b"earlier\n" + UPPERED


def test_rejects_cannot_be_the_file_that_standard_output_goes_to():
    Path("in.csv").write_bytes(TABLE)
    with open("both.txt", "wb") as out:
        done = subprocess.run([*RUN, "--rejects", "both.txt"], stdout=out, stderr=subprocess.PIPE)
    assert done.returncode == 2 and b"written twice" in done.stderr


def test_rejects_cannot_be_the_file_that_standard_input_comes_from():
    Path("in.csv").write_bytes(TABLE)
    call = [sys.executable, "-m", "textcleanse", "run", "-", *UPPER, "--rejects", "in.csv"]
    with open("in.csv", "rb") as table:
        done = subprocess.run(call, stdin=table, capture_output=True)
    assert (done.returncode, Path("in.csv").read_bytes()) == (2, TABLE)


def test_an_array_under_any_name_becomes_json_lines(run):
    assert run('[{"name": "a"},\n {"name": "b"}]', name="in.jsonl", to="out.ndjson").splitlines() == [
        b'{"name": "A"}',
        b'{"name": "B"}',
    ]


def test_appending_to_the_input_is_refused():
    Path("in.csv").write_bytes(TABLE)
    with open("in.csv", "ab") as out:
        assert subprocess.run(RUN, stdout=out).returncode == 2
    assert Path("in.csv").read_bytes() == TABLE


def once(action):
    """A `progress` that does something after the first chunk."""
    waiting = [action]
    return lambda *_: waiting and waiting.pop()()


def append_a_row():
    with open("in.csv", "ab") as file:
        file.write(b"late,row\n")


def test_an_input_that_shrinks_fails_the_run():
    Path("in.csv").write_bytes(LONG)
    with pytest.raises(tc.CleanseError, match="changed while it was being read"):
        tc.cleanse_file("in.csv", "out.csv", RECIPE, progress=once(lambda: os.truncate("in.csv", 10)))


def test_an_input_may_grow():
    Path("in.csv").write_bytes(LONG)
    tc.cleanse_file("in.csv", "out.csv", RECIPE, progress=once(append_a_row))
    assert Path("out.csv").read_bytes() == LONG + b"LATE,row\n"


@pytest.mark.parametrize("change", [append_a_row, lambda: os.replace("new.csv", "in.csv")], ids=["grown", "replaced"])
def test_an_input_that_changed_is_not_replaced_and_nor_are_the_rejects(change):
    Path("in.csv").write_bytes(LONG)
    Path("new.csv").write_bytes(b"name,room\nlate,row\n")
    Path("bad.jsonl").write_bytes(b"earlier")
    with pytest.raises(tc.CleanseError, match="has not been replaced"):
        tc.cleanse_file("in.csv", "in.csv", RECIPE, rejects="bad.jsonl", progress=once(change))
    assert Path("in.csv").read_bytes().endswith(b"late,row\n") and Path("bad.jsonl").read_bytes() == b"earlier"


@pytest.fixture
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


@pytest.mark.usefixtures("usual_umask")
@pytest.mark.parametrize("mode", [0o600, 0o640, 0o644])
@pytest.mark.parametrize(
    "call",
    [
        ["run", "in.csv", *UPPER, "-o", "new.parquet"],
        ["run", "in.csv", *UPPER, "--rejects", "new.jsonl"],
        ["profile", "in.csv", "--suggest", "new.yaml"],
        ["preview", "in.csv", *UPPER[:-1], "--html", "new.html"],
        ["join", "open.csv", "in.csv", "--on", "name", "-o", "new.csv"],
    ],
    ids=lambda call: call[-1],
)
def test_a_new_file_is_as_readable_as_its_input(cli, call, mode):
    for name in ("in.csv", "open.csv"):
        Path(name).write_bytes(TABLE)
    os.chmod("in.csv", mode)
    cli(*call)
    assert os.stat(call[-1]).st_mode & 0o777 == mode


ACCESS, DEFAULT = "system.posix_acl_access", "system.posix_acl_default"
# The owner and user 1234 may read; the owning group may not.
ENTRIES = [(1, 6, -1), (2, 4, 1234), (4, 0, -1), (16, 4, -1), (32, 0, -1)]
ACL = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in ENTRIES)


def set_acl(path, name):
    try:
        os.setxattr(path, name, ACL)
    except (AttributeError, OSError):
        pytest.skip("this file system has no POSIX ACLs")


def test_a_replaced_file_keeps_its_acl_and_a_new_one_does_not_let_the_group_in():
    Path("in.csv").write_bytes(TABLE)
    set_acl("in.csv", ACCESS)
    tc.cleanse_file("in.csv", "in.csv", RECIPE, rejects="bad.jsonl")
    assert os.getxattr("in.csv", ACCESS) == ACL and os.stat("bad.jsonl").st_mode & 0o077 == 0


def test_a_folders_default_acl_lets_no_one_new_in():
    Path("in.csv").write_bytes(TABLE)
    os.chmod("in.csv", 0o640)
    set_acl(".", DEFAULT)
    tc.cleanse_file("in.csv", "in.csv", RECIPE, rejects="bad.jsonl")
    assert ACCESS not in os.listxattr("in.csv") + os.listxattr("bad.jsonl")
