"""The manual's Python runs, on the files that its commands run on."""

import os
import re
import subprocess
from pathlib import Path
from typing import Any

import pytest

from command import ND
from golden import ROOT

PAGES = [ROOT / "README.md", ROOT / "nd-python/README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks_of(page: Path) -> list[str]:
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), flags=re.MULTILINE | re.DOTALL)


def is_about_the_package(page: Path) -> bool:
    return any(re.search(r"^import nd4py$", block, flags=re.MULTILINE) for block in blocks_of(page))


@pytest.mark.parametrize("name", [str(page.relative_to(ROOT)) for page in PAGES if is_about_the_package(page)])
def test_the_examples_run_one_after_the_other(name: str) -> None:
    environment = {**os.environ, "PATH": f"{ND.parent}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run(["sh", ROOT / "nd-tool/tests/integration/manual-files.sh", ROOT], env=environment, check=True)

    names: dict[str, Any] = {}
    for block in blocks_of(ROOT / name):
        exec(compile(block, name, "exec"), names)  # noqa: S102
