"""The options of a read or a write, which Spark hands over as text."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping

from nd4py._errors import ArgumentError
from nd4py.spark._store import Location

_SIZE = re.compile(r"([0-9]+) *([kmgt]?)b?")
_UNITS = {"": 1, "k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40}


class Options:
    """As everywhere in Spark, the case of a name does not matter."""

    def __init__(self, given: Mapping[str, str], defaults: Mapping[str, str]) -> None:
        self._texts = {name.lower(): text for name, text in [*defaults.items(), *given.items()]}

    def text(self, name: str) -> str | None:
        return self._texts.get(name.lower())

    def switch(self, name: str) -> bool:
        word = (self.text(name) or "false").strip().lower()
        if word not in ("true", "false"):
            raise self._refusal(name, "true or false")
        return word == "true"

    def count(self, name: str, default: int) -> int:
        digits = (self.text(name) or str(default)).strip()
        if not digits.isdecimal() or int(digits) == 0:
            raise self._refusal(name, "a whole number above 0")
        return int(digits)

    def size(self, name: str, default: int) -> int:
        """A number of bytes, such as `64m`."""
        match = _SIZE.fullmatch((self.text(name) or str(default)).strip().lower())
        if match is None or int(match[1]) == 0:
            raise self._refusal(name, "a size above 0, such as 64m")
        return int(match[1]) * _UNITS[match[2]]

    def locations(self) -> list[Location]:
        paths: list[str] = json.loads(self.text("paths") or "[]")
        if path := self.text("path"):
            paths.insert(0, path)
        if not paths:
            raise ArgumentError("the format dl4j needs a path")
        return [Location.of(path) for path in paths]

    def _refusal(self, name: str, expected: str) -> ArgumentError:
        return ArgumentError(f"the option {name} must be {expected}, not {self.text(name)!r}")
