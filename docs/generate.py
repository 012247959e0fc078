"""Writes the files that follow from the definitions in the source. A test checks that they are current."""

from __future__ import annotations

import inspect
import json
from pathlib import Path

from textcleanse.ops.base import KINDS, Operation
from textcleanse.ops.options import REQUIRED
from textcleanse.recipe.schema import json_schema

ROOT = Path(__file__).parents[1]
MARKER = "<!-- The rest is written by `make docs`, from python/textcleanse/ops/. -->\n"


def _section(cls: type[Operation]) -> str:
    prose, _, example = inspect.cleandoc(cls.__doc__ or "").partition(">>>")
    options = [
        f"`{name}` (required)"
        if kind.default is REQUIRED
        else f"`{name}`"
        if kind.default is None
        else f"`` {name}={kind.default!r} ``"
        for name, kind in cls.options.items()
    ]
    listed = f"Options: {', '.join(options)}.\n\n" if options else ""
    return f"\n### {cls.kind}\n\n{prose}{listed}```pycon\n>>>{example.replace('Pipeline(', 'tc.Pipeline(')}\n```\n"


def generated() -> dict[Path, str]:
    page = ROOT / "docs/operations.md"
    introduction = page.read_text("utf-8").partition(MARKER)[0]
    return {
        page: introduction + MARKER + "".join(map(_section, KINDS.values())),
        ROOT / "python/textcleanse/recipe.schema.json": json.dumps(json_schema(), indent=1, ensure_ascii=False) + "\n",
    }


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, "utf-8")
