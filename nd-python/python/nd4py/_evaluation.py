"""A model's scores."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from nd4py import _native
from nd4py._arrays import Array

if TYPE_CHECKING:
    from typing_extensions import Self

Task: TypeAlias = Literal["classification", "regression"]
Tasks: TypeAlias = Task | Iterable[Task]


class Evaluation(Mapping[str, Any]):
    """The scores of each output of a model, over all the data that has been added.

    `Model.evaluate` gives one, and `Model.start_evaluation` an empty one. As a mapping it is the object that
    `nd evaluate --json` prints: `evaluation["outputs"][0]["accuracy"]`. The attributes are for a model of one output.
    """

    def __init__(self, native: _native.Evaluation) -> None:
        self._native = native
        self._json: dict[str, Any] | None = None

    def add(self, labels: ArrayLike, predictions: ArrayLike, mask: ArrayLike | None = None, *, output: int = 0) -> None:
        """Adds a batch of one output. If it does not fit, nothing changes.

        Args:
            labels: They have the shape of the predictions, or for a classifier may be the numbers of the classes.
            mask: A 1 or a 0 for each example, for each step or pixel, or for each prediction.
        """
        self._native.add(output, labels, predictions, mask)
        self._json = None

    def merge(self, shard: Self) -> Self:
        """Adds all that another evaluation of the same model has seen. Counts stay exact."""
        if not isinstance(shard, Evaluation):
            raise TypeError(f"expected an Evaluation, not {type(shard).__name__}")
        self._native.merge(shard._native.copy() if shard is self else shard._native)
        self._json = None
        return self

    @property
    def accuracy(self) -> float:
        """The share of the examples whose class was predicted."""
        return float(self._score("accuracy"))

    @property
    def precision(self) -> float:
        """The precision, averaged over the classes as DL4J's `Evaluation` does."""
        return float(self._score("precision"))

    @property
    def recall(self) -> float:
        """The recall, averaged in the same way."""
        return float(self._score("recall"))

    @property
    def f1(self) -> float:
        """The F1 score, averaged in the same way."""
        return float(self._score("f1"))

    @property
    def auc(self) -> float:
        """The area under the ROC curve, for two classes."""
        return float(self._score("auc"))

    @property
    def confusion(self) -> Array:
        """The counts, with a row for each true class and a column for each predicted one."""
        return np.array(self._score("confusion"), np.int64)

    @property
    def mse(self) -> Array:
        """The mean squared error of each column."""
        return self._by_column("mse")

    @property
    def mae(self) -> Array:
        """The mean absolute error of each column."""
        return self._by_column("mae")

    @property
    def rmse(self) -> Array:
        """The root of the mean squared error of each column."""
        return self._by_column("rmse")

    @property
    def r2(self) -> Array:
        """The coefficient of determination of each column."""
        return self._by_column("r2")

    def _by_column(self, name: str) -> Array:
        # JSON spells what is not finite as text.
        return np.array([float(score) for score in self._score(name)])

    def _score(self, name: str) -> Any:
        outputs = self["outputs"]
        if len(outputs) != 1:
            raise AttributeError(f'the model has {len(outputs)} outputs, whose scores are in ["outputs"]')
        if outputs[0].get(name) is None:
            raise AttributeError(f"this {outputs[0]['task']} has no {name}")
        return outputs[0][name]

    def _scores(self) -> dict[str, Any]:
        if self._json is None:
            self._json = self._native.scores()
        return self._json

    def __getitem__(self, key: str) -> Any:
        return self._scores()[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._scores())

    def __len__(self) -> int:
        return len(self._scores())

    def __getstate__(self) -> dict[str, Array]:
        return self._native.state()

    def __setstate__(self, state: dict[str, Array]) -> None:
        self._native = _native.Evaluation.of_state(state)
        self._json = None

    def __repr__(self) -> str:
        return f"<Evaluation of {self['examples']:,} examples: {'; '.join(map(_summarize, self['outputs']))}>"


def _summarize(output: dict[str, Any]) -> str:
    if "accuracy" in output:
        return f"accuracy {float(output['accuracy']):.4f}, F1 {float(output['f1']):.4f}"
    return "RMSE " + ", ".join(f"{float(score):.4g}" for score in output["rmse"])
