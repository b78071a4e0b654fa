"""The save modes `errorifexists`, which is the default, and `ignore`.

Spark refuses both for every source that is written in Python, before that source is asked. So this wraps
`DataFrameWriter.save`, and acts only on that refusal for our format.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from pyspark.errors import AnalysisException

from nd4py.spark._store import Location

_REFUSAL = "UNSUPPORTED_DATA_SOURCE_SAVE_MODE"
_MARK = "_knows_dl4j"


def add_missing_modes(writer_class: Any, format: str) -> None:
    if not hasattr(writer_class.save, _MARK):
        writer_class.save = _with_missing_modes(writer_class.save, format)


def _with_missing_modes(plain_save: Callable[..., None], format: str) -> Callable[..., None]:
    @functools.wraps(plain_save)
    def save(writer: Any, path: str | None = None, *arguments: Any, **options: Any) -> None:
        try:
            return plain_save(writer, path, *arguments, **options)
        except AnalysisException as error:
            mode = _refused_mode(error, format)
            if mode is None or path is None:
                raise

        if not Location.of(path).exists():
            # The writer has kept the other arguments.
            try:
                plain_save(writer.mode("append"), path)
            finally:
                writer.mode(mode)
        elif mode != "ignore":
            advice = 'Set the mode to "overwrite" or "append".'
            raise AnalysisException(f"[PATH_ALREADY_EXISTS] Path {path} already exists. {advice}")
        return None

    setattr(save, _MARK, True)
    return save


def _refused_mode(error: AnalysisException, format: str) -> str | None:
    parameters = error.getMessageParameters() or {}
    if error.getCondition() != _REFUSAL or parameters.get("source", "").lower() != format:
        return None
    return parameters["createMode"].strip('"').lower()
