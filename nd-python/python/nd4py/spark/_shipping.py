"""A model on its way from the driver to the workers."""

from __future__ import annotations

import copy
import hashlib
import os
import pickle
from dataclasses import dataclass

from pyspark import TaskContext

from nd4py._model import Model
from nd4py._values import File
from nd4py.spark._store import Location

_MOST_KEPT = 4
_kept: dict[bytes, Model] = {}


@dataclass(frozen=True)
class Shipment:
    """Spark broadcasts a function that holds this, so each executor fetches it once."""

    content: bytes
    digest: bytes

    @classmethod
    def of(cls, model: Model) -> Shipment:
        lean = copy.copy(model)
        lean.updater_state = None
        content = pickle.dumps(lean)
        return cls(content, hashlib.sha256(content).digest())

    def model(self) -> Model:
        """Loads it once in each worker, whose later tasks find it ready to run."""
        if self.digest not in _kept:
            if len(_kept) >= _MOST_KEPT:
                del _kept[next(iter(_kept))]
            _kept[self.digest] = pickle.loads(self.content)
        return _kept[self.digest]


def model_of(source: Model | File, written_by: str | None) -> Model:
    if isinstance(source, Model):
        return source
    if not isinstance(source, str | os.PathLike):
        return Model.load(source, written_by, updater=False)
    with Location.of(source).opened() as file:
        return Model.load(file, written_by, updater=False)


def task_threads() -> int | None:
    context = TaskContext.get()
    return None if context is None else context.cpus()
