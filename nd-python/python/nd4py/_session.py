"""Running a model step by step."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from nd4py import _native
from nd4py._arrays import Array, summarize
from nd4py._errors import ArgumentError
from nd4py._inputs import gather
from nd4py._layers import Input

if TYPE_CHECKING:
    from typing_extensions import Self


class Session:
    """A model that carries the state of its recurrent layers from call to call, as DL4J's `rnnTimeStep` does.

    `Model.session` makes one. It keeps the weights that the model had then, and is for one thread at a time.
    A copy or a pickle goes on from the same state on its own.
    """

    def __init__(self, native: _native.Session, inputs: Sequence[Input], restart: Callable[[], Self]) -> None:
        self._native = native
        self._inputs = inputs
        self._restart = restart

    def step(self, *inputs: Any) -> Any:
        """Runs the next steps of each example, and gives the outputs for them, as `Model.predict` does.

        An input of sequences may have any number of steps, or be `[batch, features]` for one.
        """
        batch = gather(inputs, None, self._inputs)
        if any(mask is not None for mask in batch.features_masks or ()):
            raise ArgumentError("a session takes no masks; give it the features alone")
        return self._native.step(batch.inputs)

    @property
    def state(self) -> dict[str, Array]:
        """A copy of `LAYER_h` of each recurrent layer and `LAYER_c` of each LSTM. It can be assigned to.

        It is empty before the first step, which stands for zeros.
        """
        return self._native.state()

    @state.setter
    def state(self, state: Mapping[str, ArrayLike]) -> None:
        self._native.set_state(dict(state))

    def clear(self) -> None:
        """Forgets all steps, as `rnnClearPreviousState` does."""
        self.state = {}

    def __copy__(self) -> Self:
        return type(self)(self._native.copy(), self._inputs, self._restart)

    def __deepcopy__(self, memo: object) -> Self:
        return self.__copy__()

    def __reduce__(self) -> tuple[Any, ...]:
        return self._restart, (), self.state

    def __setstate__(self, state: dict[str, Array]) -> None:
        self.state = state

    def __repr__(self) -> str:
        state = ", ".join(f"{name}: {summarize(array)}" for name, array in self.state.items())
        return f"<Session {state or 'before its first step'}>"
