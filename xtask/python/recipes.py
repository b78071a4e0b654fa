"""Runs the Python blocks of a page of the docs, so that the pages cannot go stale."""

import re
from pathlib import Path
from typing import Any

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page: str) -> list[str]:
    """The code of each Python block of the page, in order."""
    text = (DOCS / page).read_text(encoding="utf-8")
    return re.findall(r"^```python\n(.*?)^```", text, flags=re.MULTILINE | re.DOTALL)


def run(page: str) -> dict[str, Any]:
    """Runs the blocks one after another, and returns the names that they define."""
    names: dict[str, Any] = {}
    for block in blocks(page):
        exec(block, names)  # noqa: S102
    return names
