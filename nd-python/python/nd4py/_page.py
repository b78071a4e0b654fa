"""The page that shows a file or a value."""

from __future__ import annotations

from typing import TYPE_CHECKING

from nd4py import _native
from nd4py._values import Path, Source, lend

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from nd4py._options import ReadOptions


class Page:
    """One self-contained HTML page, as `view` makes it. A notebook shows it."""

    def __init__(self, native: _native.Page) -> None:
        self._native = native

    @property
    def html(self) -> str:
        """The whole document."""
        return self._native.html()

    def save(self, path: Path) -> None:
        """Saves it, in place of any file that is at the path."""
        self._native.save(path)

    def _repr_html_(self) -> str:
        return self._native.iframe()


def view(source: Source, other: Source | None = None, **options: Unpack[ReadOptions]) -> Page:
    """Makes the page that says what a file or a value is, and whether it is healthy, as `nd view` does.

    A damaged file raises nothing: its page has what is wrong, and what could be read.

    Args:
        other: A later file or value. The page is then of that, and shows what has changed since `source`.
    """
    return Page(_native.Page(lend(source), None if other is None else lend(other), dict(options)))
