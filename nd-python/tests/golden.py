"""The files that real DL4J wrote, with the values that it reported for them."""

import io
import json
import zipfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "fixtures"
LATEST = FIXTURES / "1.0.0-M2.1"


class Fixture(NamedTuple):
    path: Path
    report: dict[str, Any]

    @property
    def release(self) -> str:
        return self.path.relative_to(FIXTURES).parts[0]

    def arrays(self, part: str | None = None) -> dict[str, NDArray[Any]]:
        """The tensors of the report, or of one of its parts."""
        tensors = (self.report if part is None else self.report[part])["tensors"]
        return {name: _array_of(**tensor) for name, tensor in tensors.items()}


def fixtures_of(family: str, release: str = "*") -> list[Fixture]:
    found = []
    for reports in sorted(FIXTURES.glob(f"{release}/{family}.json")):
        for name, report in json.loads(reports.read_text(encoding="utf-8")).items():
            found.append(Fixture(reports.with_suffix("") / name, report))
    assert found
    return found


def fixture(family: str, name: str) -> Fixture:
    (found,) = (fixture for fixture in fixtures_of(family, LATEST.name) if fixture.path.name == name)
    return found


def assert_same(actual: dict[str, NDArray[Any]], expected: dict[str, NDArray[Any]]) -> None:
    assert sorted(actual) == sorted(expected)
    for name, values in expected.items():
        np.testing.assert_array_equal(actual[name], values, err_msg=name, strict=True)


def entries_of(data: bytes) -> list[tuple[str, bytes]]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return [(name, archive.read(name)) for name in archive.namelist()]


def _array_of(dtype: str, shape: list[int], values: list[Any]) -> NDArray[Any]:
    numbers = [float(value) if isinstance(value, str) else value for value in values]
    return np.array(numbers, "float32" if dtype == "bfloat16" else dtype).reshape(shape)
