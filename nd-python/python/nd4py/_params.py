"""A model's parameters by name."""

from __future__ import annotations

from collections.abc import Callable, Collection, ItemsView, Iterable, Iterator, Mapping, ValuesView
from typing import Any

from numpy.typing import ArrayLike

from nd4py._arrays import Array, summarize


class Params(Mapping[str, Array]):
    """A model's parameters, under the names and in the shapes of DL4J's `paramTable()`, such as `0_W`.

    Looking one up copies nothing. The array is read-only, and keeps its values whatever happens to the model.
    To change a parameter, assign to its name: `model.params["0_W"] = 2 * model.params["0_W"]`.
    """

    def __init__(
        self, names: Collection[str], get: Callable[[str], Array], set: Callable[[Mapping[str, ArrayLike]], None]
    ) -> None:
        self._names = names
        self._get = get
        self._set = set

    def __getitem__(self, name: str) -> Array:
        if name not in self._names:
            raise KeyError(name)
        return self._get(name)

    def __setitem__(self, name: str, values: ArrayLike) -> None:
        self._set({name: values})

    def update(self, params: Mapping[str, ArrayLike] | Iterable[tuple[str, ArrayLike]]) -> None:
        """Replaces the named parameters, cast to the model's type. If one does not fit, none is changed."""
        self._set(dict(params))

    # A change copies the weights if an array still looks at them. With all arrays taken first, a loop copies once.
    def items(self) -> ItemsView[str, Array]:
        """The names and the arrays, as they are now."""
        return {name: self._get(name) for name in self._names}.items()

    def values(self) -> ValuesView[Array]:
        """The arrays, as they are now."""
        return dict(self.items()).values()

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (list(self.items()),)

    def __repr__(self) -> str:
        shapes = ", ".join(f"{name}: {summarize(array)}" for name, array in self.items())
        return f"<Params {shapes}>"
