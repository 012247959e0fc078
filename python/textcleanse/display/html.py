"""Blocks as HTML, through a template that escapes everything."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

import jinja2

from textcleanse.display.blocks import Block
from textcleanse.display.values import visible


@cache
def template(name: str) -> jinja2.Template:
    loader = jinja2.PackageLoader("textcleanse", "display")
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"visible": visible, "kind": lambda value: type(value).__name__}
    return environment.get_template(name)


def render(title: str, blocks: Sequence[Block], page: bool) -> str:
    return template("report.html").render(title=title, blocks=blocks, page=page)
