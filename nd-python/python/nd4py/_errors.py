"""The exceptions and the warning. The Rust module makes them through this one."""

from __future__ import annotations

import errno
import os
import sys
import warnings
from types import FrameType

_PACKAGE = os.path.dirname(__file__) + os.sep


class Error(Exception):
    """The base of nd4py's exceptions. What the operating system refuses is an `OSError` instead.

    Attributes:
        code: The cause, as a name that stays when the wording changes, such as `truncated`.
        path: The file that it is about, if there is one.
    """

    __module__ = "nd4py"

    def __init__(self, message: str, code: str | None = None, path: str | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.path = path


class MalformedError(Error, ValueError):
    """The input is damaged, or of no known format."""

    __module__ = "nd4py"


class MismatchError(Error, ValueError):
    """Two things that are sound on their own do not fit together, such as a model and its input."""

    __module__ = "nd4py"


class UnsupportedError(Error):
    """The input is sound, but what was asked cannot be done with it, or needs a further argument."""

    __module__ = "nd4py"


class LimitError(Error):
    """The input asks for more than a limit allows. The argument `max` raises it."""

    __module__ = "nd4py"


class ArgumentError(Error, ValueError):
    """An argument has the right type, but makes no sense."""

    __module__ = "nd4py"

    def __init__(self, message: str, code: str | None = "argument", path: str | None = None) -> None:
        super().__init__(message, code, path)


class NdWarning(UserWarning):
    """Something worth knowing that did not stop the work.

    Attributes:
        code: The cause, as a name that stays when the wording changes, such as `lossy`.
    """

    __module__ = "nd4py"

    def __init__(self, message: str, code: str | None = None) -> None:
        super().__init__(message)
        self.code = code


def os_error(message: str, code: str, path: str | None, number: int | None) -> OSError:
    """The subclass of `OSError` that Python's own functions would raise."""
    if code == "exists":
        return FileExistsError(errno.EEXIST, message, path)
    if number is None:
        return OSError(message if path is None else f"{path}: {message}")

    message = message.removesuffix(f" (os error {number})")
    if sys.platform == "win32":
        return OSError(None, message, path, number)
    return OSError(number, message) if path is None else OSError(number, message, path)


def warn(message: str, code: str) -> None:
    """Issues a warning from the first line outside this package."""
    level = 1
    frame: FrameType | None = sys._getframe()
    while frame is not None and frame.f_code.co_filename.startswith(_PACKAGE):
        frame = frame.f_back
        level += 1
    warnings.warn(NdWarning(message, code), stacklevel=level)
