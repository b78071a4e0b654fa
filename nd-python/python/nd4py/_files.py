"""The functions that take a file of any format."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from numpy.typing import DTypeLike

from nd4py import _native
from nd4py._arrays import Array, prepare
from nd4py._datasets import wrap_examples
from nd4py._embeddings import Embeddings
from nd4py._graph import Graph
from nd4py._model import Model
from nd4py._normalizers import wrap_normalizer
from nd4py._values import Data, File, Saved, Source, Target, is_file, lend, save_source

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from nd4py._options import ConvertOptions, ReadOptions, SaveOptions


def load(source: File, **options: Unpack[ReadOptions]) -> Any:
    """Loads a path, bytes or a binary file. Its content decides the format, never its name.

    The result is an `ndarray`, a `Model`, a `Graph`, a `DataSet`, a `MultiDataSet`, a `Normalizer` or `Embeddings`. It
    is a dict of arrays for any other file of several, such as an npz, and for a selection by `tensor`. A folder of
    batches comes as one data set. Where the kind is known, the `load` of its class checks it.

    Args:
        written_by: The DL4J release that wrote the file, for the rare one that can be read in two ways.
        from_: The format to read it as, whatever it looks like.
        tensor: The names of the tensors to take, in which `*` stands for any text.
        max: Limits to raise or lower, such as `{"rank": 8}`.

    The other flags of `nd convert` for reading are keyword arguments too, such as `delimiter`, `columns` and `limit`.
    """
    loaded = _native.load(lend(source), None, dict(options))
    if isinstance(loaded, _native.Model):
        return Model._wrap(loaded, options)
    if isinstance(loaded, _native.Graph):
        return Graph._wrap(loaded, options)
    if isinstance(loaded, _native.LoadedExamples):
        return wrap_examples(loaded)
    if isinstance(loaded, _native.Normalizer):
        return wrap_normalizer(loaded, options.get("written_by"))
    if isinstance(loaded, _native.Embeddings):
        return Embeddings._wrap(loaded)
    return loaded


def save(path: Target, value: Data, format: str | None = None, **options: Unpack[SaveOptions]) -> Saved:
    """Writes what `load` returns, or anything array-like, to a path or a binary file.

    Without `format`, the extension chooses, as for `convert`. If it names none, the format is the one in which DL4J
    saves such a value. A file at the path is replaced, and only once the new one is whole.

    The options are those of `convert`, such as `release`, `dtype` and `compress`.
    """
    if is_file(value):
        raise TypeError(f"expected a value to save, not {type(value).__name__}; convert() takes a file")
    return save_source(lend(prepare(value) if isinstance(value, int | float) else value), path, format, options)


def tensors(source: Source, **options: Unpack[ReadOptions]) -> dict[str, Array]:
    """Loads the tensors of any file by their names, such as `0_W`, `features` or `vectors`.

    With `updater=True`, a model's updater state is among them. The other options are those of `load`.
    """
    return _native.tensors(lend(source), dict(options))


def inspect(
    path: Source, *, stats: bool = False, values: bool = False, **options: Unpack[ReadOptions]
) -> dict[str, Any]:
    """Says what a file is, which release wrote it and what is in it, as `nd inspect --json` does.

    Args:
        stats: Adds each tensor's range, mean, deviation and histogram, for which every value is read.
        values: Adds each tensor's values, as one list.
    """
    return _native.inspect(lend(path), {"stats": stats, "values": values, **options})


def validate(
    path: File,
    *,
    as_: str | None = None,
    dtype: DTypeLike | Iterable[DTypeLike] | None = None,
    deny: str | Iterable[str] | None = None,
    require_entry: str | Iterable[str] | None = None,
    **options: Unpack[ReadOptions],
) -> dict[str, Any]:
    """Reads every value and checksum of a file, and reports as `nd validate --json` does.

    A bad file raises nothing: `valid` is then `False`, or `None` if it could not be checked, and `issues` says why.

    Args:
        as_: The format that the file has to have.
        dtype: The element types that are allowed.
        deny: The codes of the warnings that count as errors, or `"warnings"` for all.
        require_entry: The entries that a zip has to have.
    """
    demands = {"as_": as_, "dtype": dtype, "deny": deny, "require_entry": require_entry}
    return _native.validate(lend(path), {**demands, **options})


def diff(
    a: Source, b: Source, tolerance: float = 0.0, *, relative: float = 0.0, **options: Unpack[ReadOptions]
) -> dict[str, Any]:
    """Compares two files or values of any formats, tensor by tensor, as `nd diff --json` does.

    Args:
        tolerance: How far apart values may be.
        relative: The share of the larger value by which they may be apart, too.
    """
    return _native.diff(lend(a), lend(b), tolerance, relative, dict(options))


def convert(
    source: Source,
    target: Target,
    to: str | None = None,
    release: str | None = None,
    force: bool = False,
    **options: Unpack[ConvertOptions],
) -> Saved:
    """Writes a file in another format, or for another release, without loading it whole.

    Args:
        to: The format to write. Without it the target's extension chooses: `.npy`, `.npz`, `.csv`, `.onnx` and
            `.safetensors` mean themselves, and `.bin`, `.txt` and `.zip` the form in which DL4J saves such data.
        release: The DL4J release to write for, such as `"1.0.0-beta7"`.
        force: Whether a file at the target is replaced.
        dtype: The type to cast the values to, with a warning if any changes.

    The other flags of `nd convert` are keyword arguments too, such as `part`, `compress` and `input_shape`.
    """
    return Saved(*_native.convert(lend(source), target, {"to": to, "release": release, "force": force, **options}))
