"""Files on any store that `pyarrow.fs` reaches."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from pyarrow.fs import FileSelector, FileSystem, FileType, LocalFileSystem

from nd4py._errors import Error
from nd4py._values import File, Path

# Two letters at least, as one is a drive of Windows.
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+:/")
_HADOOP_S3 = re.compile(r"^s3[an]:")


@dataclass(frozen=True)
class Location:
    """A file or a folder, in a form that means the same on the driver and on every executor."""

    store: Any
    path: str
    prefix: str = ""
    """What a URI has before the path."""
    size: int = 0
    """In bytes, if it comes from a listing."""

    @classmethod
    def of(cls, path: Path) -> Location:
        text = os.fsdecode(path)
        if not _SCHEME.match(text):
            return cls(LocalFileSystem(), os.path.abspath(text).replace(os.sep, "/"))

        store, inner = FileSystem.from_uri(_HADOOP_S3.sub("s3:", text))
        # Neither credentials nor settings belong in messages and columns.
        scheme = "" if isinstance(store, LocalFileSystem) else text.partition(":")[0] + "://"
        return cls(store, inner.rstrip("/") or "/", scheme)

    def __str__(self) -> str:
        return self.prefix + self.path

    def __truediv__(self, name: str) -> Location:
        return Location(self.store, f"{self.path}/{name}", self.prefix)

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def extension(self) -> str:
        return os.path.splitext(self.name)[1].lower()

    def exists(self) -> bool:
        return bool(self.store.get_file_info(self.path).type != FileType.NotFound)

    def is_file(self) -> bool:
        return bool(self.store.get_file_info(self.path).type == FileType.File)

    def children(self) -> list[Location]:
        """All that lies right in this folder, hidden or not."""
        infos = self.store.get_file_info(FileSelector(self.path, allow_not_found=True))
        return [self._listed(info) for info in infos]

    def files(self) -> list[Location]:
        """This file, or those below this folder, with the numbers in their paths sorted by value."""
        info = self.store.get_file_info(self.path)
        if info.type == FileType.NotFound:
            advice = "; the option pathGlobFilter takes a pattern" if "*" in self.name else ""
            raise FileNotFoundError(f"{self}: there is no such file or folder{advice}")
        if info.type == FileType.File:
            return [self._listed(info)]

        below = self.store.get_file_info(FileSelector(self.path, recursive=True))
        files = [self._listed(info) for info in below if info.type == FileType.File]
        wanted = [file for file in files if not _is_bookkeeping(file.path.removeprefix(self.path))]
        return sorted(wanted, key=lambda file: _natural_order(file.path))

    @contextmanager
    def opened(self) -> Iterator[File]:
        """The file as `nd4py.load` takes it. Errors within the block name it."""
        if isinstance(self.store, LocalFileSystem):
            yield self.path
            return
        try:
            with self.store.open_input_file(self.path) as file:
                yield file
        except Error as error:
            raise type(error)(f"{self}: {error}", error.code, str(self)) from None

    def write(self, content: bytes) -> None:
        with self.store.open_output_stream(self.path, compression=None) as file:
            file.write(content)

    def move(self, target: Location) -> None:
        self.store.move(self.path, target.path)

    def remove(self) -> None:
        """Removes this file, or this folder with all that it holds, if it is there."""
        if self.is_file():
            self.store.delete_file(self.path)
        elif self.exists():
            self.store.delete_dir(self.path)

    def _listed(self, info: Any) -> Location:
        return Location(self.store, info.path, self.prefix, info.size or 0)


def _is_bookkeeping(relative: str) -> bool:
    """Hadoop hides what starts with a dot or an underscore, and DL4J's export lists its files in `paths`."""
    parts = relative.split("/")
    return "paths" in parts[:-1] or any(part.startswith((".", "_")) for part in parts)


def _natural_order(path: str) -> list[str | int]:
    # Splitting puts the digits at the odd places.
    return [int(run) if place % 2 else run for place, run in enumerate(re.split(r"([0-9]+)", path))]
