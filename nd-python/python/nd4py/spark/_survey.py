"""What the driver learns of the files to read: their list, and the header of one."""

from __future__ import annotations

import logging
from collections import Counter
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from nd4py._errors import MalformedError, UnsupportedError
from nd4py._files import inspect
from nd4py.spark._layout import Layout
from nd4py.spark._options import Options
from nd4py.spark._store import Location

_LOG = logging.getLogger("nd4py.spark")

EMPTY = "empty"
"""The code of the error for a folder without rows."""
VECTORS = "word-vectors"
_KINDS_WITH_ROWS = ("dataset", "multi-dataset", VECTORS)
# People keep these beside their batches.
_KINDS_OF_STRAYS = ("model", "normalizer")


@dataclass(frozen=True)
class Policy:
    """Which of the files that give no rows are passed over, and which fail the job."""

    usual_extension: str
    ignores_corrupt: bool

    def judge_damaged(self, file: Location, error: MalformedError) -> None:
        """A damaged batch must not pass for a stray file, or its examples would go missing unseen."""
        is_stray = file.extension != self.usual_extension and error.code != "truncated"
        if not is_stray and not self.ignores_corrupt:
            raise error
        _LOG.warning("passed over %s", error)

    def judge_other(self, file: Location, kind: str, wanted: str) -> None:
        """For a sound file that holds something else."""
        message = f"{file}: it is of the kind {kind}, and holds no {wanted}"
        is_stray = file.extension != self.usual_extension or kind in _KINDS_OF_STRAYS
        if not is_stray and not self.ignores_corrupt:
            raise UnsupportedError(message, "unsupported", str(file))
        _LOG.warning("passed over %s", message)


@dataclass(frozen=True)
class Survey:
    files: list[Location]
    policy: Policy
    first: Location
    description: dict[str, Any]
    """What `inspect` says of the first file that has rows."""
    is_time_first: bool

    @classmethod
    def of(cls, options: Options) -> Survey:
        locations = options.locations()
        pattern = options.text("pathGlobFilter") or "*"
        files = [file for location in locations for file in location.files() if fnmatchcase(file.name, pattern)]
        place = ", ".join(map(str, locations))
        if not files:
            cause = "the folder is empty" if pattern == "*" else f"no file's name matches {pattern}"
            raise MalformedError(f"{place}: {cause}", EMPTY, place)

        for extension in _likely_extensions(files):
            policy = Policy(extension, options.switch("ignoreCorruptFiles"))
            for file in (file for file in files if file.extension == extension):
                if description := _describe(file, policy):
                    return cls(files, policy, file, description, options.switch("timeFirst"))
        raise MalformedError(f"{place}: there are no data sets or word vectors in it", EMPTY, place)

    def layout(self) -> Layout:
        return Layout.of(str(self.first), self.description["tensors"], self.is_time_first)


def _likely_extensions(files: list[Location]) -> list[str]:
    """DL4J's own comes first, since a folder of few batches may have more of anything else."""
    counts = Counter(file.extension for file in files)
    return sorted(counts, key=lambda extension: (extension != ".bin", -counts[extension]))


def _describe(file: Location, policy: Policy) -> dict[str, Any] | None:
    """`None` if the file has no rows."""
    try:
        with file.opened() as source:
            description = inspect(source)
    except MalformedError as error:
        policy.judge_damaged(file, error)
        return None

    if description["kind"] not in _KINDS_WITH_ROWS:
        policy.judge_other(file, description["kind"], "data set or word vectors")
        return None
    return description if description["tensors"] else None
