"""A model from a PyTorch module."""

from __future__ import annotations

from typing import TYPE_CHECKING

from nd4py._arrays import Array
from nd4py._model import Model

if TYPE_CHECKING:
    import torch


def from_torch(module: torch.nn.Module, *example_inputs: torch.Tensor | Array, release: str | None = None) -> Model:
    """A model of DL4J's built-in layers that computes what the module does in eval mode, for any size of batch.

    PyTorch exports it to ONNX, for which it needs the package `onnx`, and `Model.from_onnx` takes that graph.
    The module is left as it was.

    Args:
        example_inputs: A batch for each argument of `forward`. Only the path that they take through it is converted.
        release: The DL4J release that `save` will be given, if it is not the newest.

    Raises:
        UnsupportedError: If PyTorch cannot export the module, or with every node that DL4J's layers cannot express.
    """
    from nd4py._torch.exporting import to_onnx

    return Model.from_onnx(to_onnx(module, example_inputs), release=release)
