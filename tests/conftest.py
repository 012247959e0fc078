import os
import subprocess
import sys

import pytest
import textcleanse as tc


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
