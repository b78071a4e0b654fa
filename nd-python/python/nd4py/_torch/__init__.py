"""Models as PyTorch modules, and their weights back. Importing this package imports PyTorch.

`nd4py._native` describes a model's network with every difference between releases settled. Each family in `layers`
turns its part of that into modules without weights, and links each of their tensors to one of DL4J's parameters.
`weights` follows those links in both directions.
"""

from .convert import changed_params, to_torch

__all__ = ["changed_params", "to_torch"]
