"""The manual's examples run, and its generated parts are current."""

import doctest
import json
import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest
import textcleanse as tc

ROOT = Path(__file__).parents[1]
PAGES = [
    page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if "```pycon" in page.read_text("utf-8")
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_python_examples(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    source = "\n".join(re.findall(r"```pycon\n(.*?)```", page.read_text("utf-8"), re.DOTALL))
    examples = doctest.DocTestParser().get_doctest(source, {"tc": tc}, page.name, None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(examples)
    assert attempted and not failed


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_commands_recipes_and_links(page, cli, tmp_path):
    text = page.read_text("utf-8")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for command in re.findall(r"^textcleanse (.*)", text, re.MULTILINE):
        cli(*shlex.split(command, comments=True))
    for recipe in re.findall(r"```yaml\n(.*?)```", text, re.DOTALL):
        (tmp_path / "examples/recipe.yaml").write_text(recipe)
        tc.Recipe.load(tmp_path / "examples/recipe.yaml")
    for operation in re.findall(r'\| `(\{"kind".*?\})` \|', text):
        tc.Pipeline([json.loads(operation)])
    assert all((page.parent / link).exists() for link in re.findall(r"\]\((?!http)([^)#]+)", text))


@pytest.mark.parametrize("name", ["actions", "Dictionary", "detect_ids", "Recipe", "cleanse"])
def test_docstring_examples(name):
    known = {public: getattr(tc, public) for public in tc.__all__}
    failed, attempted = doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest(known[name].__doc__, known, name, None, 0)
    )
    assert attempted and not failed


def test_generated_files_are_current():
    for path, text in runpy.run_path(str(ROOT / "docs/generate.py"))["generated"]().items():
        assert path.read_text("utf-8") == text, "run `make docs`"


def test_the_design_names_files_that_exist():
    paths = re.findall(r"`([\w/]+/(?:\w+\.(?:py|rs))?)`", (ROOT / "docs/design.md").read_text("utf-8"))
    missing = [
        path for path in paths if not any((base / path).exists() for base in (ROOT, ROOT / "python/textcleanse"))
    ]
    assert paths and not missing
