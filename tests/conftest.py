import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import textcleanse as tc
from textcleanse.formats.io.input import Input


@pytest.fixture(params=[tc.Pipeline, tc.pure.Pipeline], ids=["default", "pure"])
def Pipeline(request):
    """Each engine's pipeline class in turn."""
    return request.param


@pytest.fixture
def python():
    """Runs code in a new interpreter, with these environment variables, and returns what it prints."""

    def run(code, **environment):
        done = subprocess.run(
            [sys.executable, "-c", code], capture_output=True, text=True, env=os.environ | environment
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    return run


@pytest.fixture
def cli(tmp_path):
    """Runs the command in a folder of its own. It never shows a traceback."""

    def run(*arguments, stdin=b"", status=0, **environment):
        command = [sys.executable, "-m", "textcleanse", *map(str, arguments)]
        done = subprocess.run(command, input=stdin, capture_output=True, cwd=tmp_path, env=os.environ | environment)
        done.stderr = done.stderr.decode()
        assert "Traceback" not in done.stderr and done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(tmp_path):
    """Cleanses a file of this content, and returns the output's bytes. By default `name` goes to capitals."""

    def run(content, recipe=None, name="in.csv", to=None, **options):
        recipe = {"fields": ["name"], "operations": ["upper"]} if recipe is None else recipe
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        run.counts = tc.cleanse_file(tmp_path / name, output := tmp_path / (to or f"out_{name}"), recipe, **options)
        return output.read_bytes()

    return run


@pytest.fixture
def read(run):
    """As `run`, but returns the rows as records."""

    def read(content, recipe=(), name="in.csv", **options):
        output = run(content, list(recipe) if recipe == () else recipe, name, "out.jsonl", **options)
        return [json.loads(line) for line in output.split(b"\n")[:-1]]

    return read


@pytest.fixture
def small_chunks(monkeypatch):
    """Reads of a few bytes, so that quotes, line ends and characters fall across their edges."""
    rng, read = random.Random(0), Input.read
    monkeypatch.setattr(Input, "read", lambda self, size: read(self, min(size, rng.randint(4, 90))))


@pytest.fixture(scope="session")
def spark_session():
    from pyspark.sql import SparkSession

    os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    settings = {"spark.ui.enabled": "false", "spark.sql.shuffle.partitions": "2", "spark.driver.host": "127.0.0.1"}
    session = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
    session.sparkContext.setLogLevel("OFF")
    yield session
    session.stop()


@pytest.fixture(scope="session")
def libreoffice(tmp_path_factory):
    """Opens a file in LibreOffice, and saves it with another extension into the folder `saved`."""
    if not (program := shutil.which("soffice")):
        pytest.skip("this test of workbooks needs LibreOffice")
    profile = f"-env:UserInstallation={tmp_path_factory.mktemp('libreoffice').as_uri()}"

    def save_as(path, extension):
        subprocess.run(
            [program, profile, "--headless", "--convert-to", extension, "--outdir", "saved", path], check=True
        )
        return Path("saved", path).with_suffix(f".{extension}")

    return save_as
