from __future__ import annotations

from pathlib import Path

import corpora
import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--data", type=Path, help="a folder of NAME.txt files, one value a line; default: generated text")
    parser.addoption("--mb", type=float, default=10, help="megabytes of text in each column")


def pytest_configure(config: pytest.Config) -> None:
    config.option.benchmark_columns = ["min", "median", "rounds"]
    config.option.benchmark_name = "short"
    config.option.benchmark_time_unit = "ms"


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "corpus" in metafunc.fixturenames:
        metafunc.parametrize("corpus", corpora.names(metafunc.config.getoption("data")), scope="session")


@pytest.fixture(scope="session")
def rows(corpus: str, pytestconfig: pytest.Config) -> list[str]:
    return corpora.draw(corpus, pytestconfig.getoption("data"), pytestconfig.getoption("mb"))
