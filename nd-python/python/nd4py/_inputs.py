"""The forms in which a model's inputs and masks may come, as one array for each input."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from nd4py._batches import Batches
from nd4py._datasets import DataSet, Examples, MultiDataSet
from nd4py._errors import MismatchError
from nd4py._layers import Input
from nd4py._values import is_file, lend


class Batch(NamedTuple):
    """The masks go by position."""

    inputs: Sequence[Any]
    features_masks: Sequence[Any] | None = None
    labels_masks: Sequence[Any] | None = None


def gather(arguments: Sequence[Any], masks: Any, wanted: Sequence[Input]) -> Batch:
    """`masks` replace those that a data set has for its features."""
    batch = _unpack(arguments[0], wanted) if len(arguments) == 1 else Batch(arguments)
    return batch if masks is None else batch._replace(features_masks=_place_masks(masks, wanted))


def has_files(batch: Batch) -> bool:
    return any(map(is_file, [*batch.inputs, *(batch.features_masks or ())]))


def lend_inputs(arguments: Sequence[Any], wanted: Sequence[Input]) -> list[object]:
    """The inputs for a run on files, in which a data set stays whole."""
    is_data_set = len(arguments) == 1 and isinstance(arguments[0], Examples)
    return [lend(source) for source in (arguments if is_data_set else gather(arguments, None, wanted).inputs)]


def lend_masks(masks: Any, wanted: Sequence[Input]) -> list[object]:
    """The masks for a run on files. One in memory goes by the name of its input."""
    placed = [] if masks is None else zip(wanted, _place_masks(masks, wanted), strict=True)
    return [lend(mask if is_file(mask) else {input.name: mask}) for input, mask in placed if mask is not None]


def lend_labelled(data: Any, labels: Any, wanted: Sequence[Input], outputs: int) -> list[object]:
    """The data that a model is scored on. With `labels`, `data` holds the inputs."""
    if labels is not None:
        inputs = gather([data], None, wanted).inputs
        return [lend(MultiDataSet(list(inputs), list(labels) if outputs > 1 else [labels]))]
    if isinstance(data, Batches):
        return [lend(source) for source in data._sources()]
    return [lend(source) for source in (data if isinstance(data, list | tuple) else [data])]


def _unpack(argument: Any, wanted: Sequence[Input]) -> Batch:
    if isinstance(argument, DataSet):
        features = [] if argument.features is None else [argument.features]
        return Batch(features, [argument.features_mask], [argument.labels_mask])
    if isinstance(argument, MultiDataSet):
        return Batch(argument.features, argument.features_masks, argument.labels_masks)
    if isinstance(argument, Mapping):
        names = [input.name for input in wanted]
        if set(argument) != set(names):
            raise MismatchError(f"the model's inputs are {names}, but got {list(argument)}", "mismatch")
        return Batch([argument[name] for name in names])
    return Batch(argument if _is_list_of_inputs(argument, wanted) else [argument])


def _is_list_of_inputs(argument: Any, wanted: Sequence[Input]) -> bool:
    """Otherwise a list holds the examples of the only input."""
    if not isinstance(argument, list | tuple):
        return False
    if argument and is_file(argument[0]):
        return True
    if len(argument) != len(wanted):
        return False
    if len(wanted) > 1:
        return True
    shape = wanted[0].shape
    rank: int = getattr(argument[0], "ndim", 0)
    return rank >= 2 if shape is None else rank == len(shape)


def _place_masks(masks: Any, wanted: Sequence[Input]) -> Sequence[Any]:
    names = [input.name for input in wanted]
    if isinstance(masks, Mapping):
        if not set(masks) <= set(names):
            raise MismatchError(f"the model's inputs are {names}, but there are masks for {list(masks)}", "mismatch")
        return [masks.get(name) for name in names]

    is_list = isinstance(masks, list | tuple) and len(masks) == len(wanted)
    if len(wanted) == 1:
        # A mask has two axes at least, and so its rows have fewer.
        is_list_of_masks = is_list and (masks[0] is None or getattr(masks[0], "ndim", 0) >= 2)
        return list(masks) if is_list_of_masks else [masks]
    if not is_list:
        raise MismatchError(f"expected a list with a mask or None for each of the inputs {names}", "mismatch")
    return list(masks)
