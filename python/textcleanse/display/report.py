"""What every report can do."""

from __future__ import annotations

from abc import ABC, abstractmethod

from textcleanse.display.blocks import Block


class Report(ABC):
    """Prints as text, and shows as HTML in a notebook."""

    title = ""

    @abstractmethod
    def blocks(self) -> list[Block]: ...

    def to_text(self, width: int = 80, *, colour: bool = False) -> str:
        from textcleanse.display.terminal import render

        return render(self.title, self.blocks(), width, colour)

    def to_html(self, *, page: bool = True) -> str:
        """A page that needs no network or, without `page`, a part of one."""
        from textcleanse.display.html import render

        return render(self.title, self.blocks(), page)

    def _repr_html_(self) -> str:
        return self.to_html(page=False)

    def __repr__(self) -> str:
        return self.to_text()
