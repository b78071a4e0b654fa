"""Between DL4J's parameters and a module's tensors, in both directions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from nd4py._arrays import Array
from nd4py._errors import MismatchError, warn

Transform = Callable[[Array], Array]

# How many faults or names a message lists.
_LISTED = 8


def as_it_is(values: Array) -> Array:
    return values


def transposed(values: Array) -> Array:
    return values.T


def to_tensor(values: Array) -> Tensor:
    """A copy. PyTorch takes no array that is read-only, has a negative stride or is in the other byte order."""
    return torch.from_numpy(values.astype(values.dtype.newbyteorder("="), order="C"))


def unset(*shape: int) -> nn.Parameter:
    """Holds the place of a parameter, without memory or random numbers."""
    return nn.Parameter(torch.empty(shape, device="meta"))


@dataclass(frozen=True)
class Coding:
    """How stored numbers differ from those that PyTorch computes with. Both directions work in float64."""

    decode: Transform
    encode: Transform


@dataclass(frozen=True)
class Link:
    """Where one tensor of a module comes from."""

    module: nn.Module
    tensor: str
    parameter: str
    # It only picks and moves elements. So when it is applied to their positions, it also shows the way back.
    arrange: Transform
    is_frozen: bool
    coding: Coding | None
    # A second tensor that the module adds to the first. It starts at zero.
    addend: str | None


def load(link: Link, stored: Array, dtype: torch.dtype) -> None:
    """Gives the module its tensor."""
    values = _arranged(link, stored).to(dtype)
    _assign(link, link.tensor, values)
    if link.addend:
        _assign(link, link.addend, torch.zeros_like(values))


def changes(
    blank: nn.Module, links: Sequence[Link], trained: nn.Module, params: Mapping[str, Array]
) -> dict[str, Array]:
    """The parameters that differ in `trained`, which must have the tensors of `blank`, to which the links lead."""
    state = trained.state_dict()
    _check_tensors(state, blank.state_dict())
    paths = {module: path for path, module in blank.named_modules()}

    changed: dict[str, Array] = {}
    for link in links:
        values = state[f"{paths[link.module]}.{link.tensor}"].cpu()
        if link.addend:
            values = values + state[f"{paths[link.module]}.{link.addend}"].cpu()

        is_new = _differences(values, _arranged(link, params[link.parameter]))
        if is_new.any():
            so_far = changed.get(link.parameter, params[link.parameter])
            changed[link.parameter] = _merged(link, so_far, values, is_new.numpy())

    diverged = [name for name, values in changed.items() if not np.isfinite(values).all()]
    if diverged:
        warn(f"the module has NaN or infinite values for {_abridged(diverged)}", "non-finite")
    return changed


def _arranged(link: Link, stored: Array) -> Tensor:
    values = link.arrange(stored)
    if link.coding:
        values = link.coding.decode(values.astype(np.float64))
    return to_tensor(values)


def _assign(link: Link, name: str, values: Tensor) -> None:
    if isinstance(getattr(link.module, name), nn.Parameter):
        values = nn.Parameter(values, requires_grad=not link.is_frozen)
    setattr(link.module, name, values)


def _differences(values: Tensor, original: Tensor) -> Tensor:
    """Which elements have changed. Rounding to the module's type, or to float32 on the way there, is no change."""
    is_same = values == original.to(values.dtype)
    if torch.float64 in (values.dtype, original.dtype):
        is_same |= values == original.float().to(values.dtype)
    is_same |= values.isnan() & original.isnan()
    return ~is_same


def _merged(link: Link, stored: Array, values: Tensor, is_new: Array) -> Array:
    """A copy of the parameter with the new elements. The others keep their bits."""
    new_values = values.to(torch.promote_types(values.dtype, torch.float32)).numpy()[is_new]
    merged = stored.astype(np.promote_types(stored.dtype, new_values.dtype), order="C")
    if link.coding:
        new_values = link.coding.encode(new_values.astype(np.float64))

    positions = np.arange(stored.size, dtype=np.min_scalar_type(stored.size)).reshape(stored.shape)
    merged.reshape(-1)[link.arrange(positions)[is_new]] = new_values
    return merged


def _check_tensors(given: Mapping[str, Any], wanted: Mapping[str, Tensor]) -> None:
    faults = [f"the model has no place for {name}" for name in given if name not in wanted]
    for name, tensor in wanted.items():
        if name not in given:
            faults.append(f"{name} is missing")
        elif given[name].shape != tensor.shape:
            faults.append(f"{name} should have the shape {list(tensor.shape)}, not {list(given[name].shape)}")
        elif given[name].is_meta or given[name].is_floating_point() != tensor.is_floating_point():
            faults.append(f"{name} holds no real numbers")
    if faults:
        raise MismatchError(f"the module does not have this model's layers: {_abridged(faults)}", "mismatch")


def _abridged(items: Sequence[str]) -> str:
    rest = f", and {len(items) - _LISTED} more" if len(items) > _LISTED else ""
    return ", ".join(items[:_LISTED]) + rest
