"""NumPy, safetensors and scikit-learn against the nd command. Run it in an empty folder."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

import recipes

Array = NDArray[Any]
TYPES = ["bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]
TYPES += ["float16", "float32", "float64"]


def nd(*arguments: str) -> None:
    subprocess.run([sys.argv[1], *arguments, "--force"], check=True)


def extremes(dtype: np.dtype[Any]) -> Array:
    if dtype.kind == "b":
        return np.array([[True, False, False], [False, True, True]])
    if dtype.kind == "f":
        limits = np.finfo(dtype)
        return np.array([[np.nan, -0.0, -np.inf], [limits.smallest_subnormal, limits.max, 0.1]], dtype)
    ends = np.iinfo(dtype)
    return np.array([[ends.min, ends.min + 1, 1], [100, ends.max - 1, ends.max]], dtype)


def samples() -> Iterator[tuple[str, Array]]:
    for name in TYPES:
        yield name, extremes(np.dtype(name))
    yield "fortran", np.asfortranarray(np.arange(24, dtype="float32").reshape(2, 3, 4))
    yield "scalar", np.array(7.0)
    yield "one", np.array([7.0])
    yield "empty", np.zeros((0, 3), "int32")


def assert_same(what: str, actual: Array, expected: Array) -> None:
    described = [(array.dtype, array.shape, array.tobytes("C")) for array in (actual, expected)]
    assert described[0] == described[1], f"{what}: {actual!r} against {expected!r}"


def check_npy() -> None:
    """Every version and byte order goes through ND4J's format, and comes back as NumPy saves it."""
    for index, (name, array) in enumerate(samples()):
        with open("theirs.npy", "wb") as file:
            stored = array.astype(array.dtype.newbyteorder(">" if index % 2 else "<"))
            np.lib.format.write_array(file, stored, version=(1 + index % 3, 0))
        nd("convert", "theirs.npy", "array.bin")
        nd("convert", "array.bin", "ours.npy")
        np.save("plain.npy", array.copy(order="C"))
        assert Path("ours.npy").read_bytes() == Path("plain.npy").read_bytes(), name


def check_named() -> None:
    arrays = dict(samples())
    np.savez("stored.npz", allow_pickle=False, **arrays)
    np.savez_compressed("deflated.npz", allow_pickle=False, **arrays)
    packed = {name: array.copy(order="C") for name, array in arrays.items()}
    safetensors.numpy.save_file(packed, "theirs.safetensors", metadata={"by": "python"})
    for source in ["stored.npz", "deflated.npz", "theirs.safetensors"]:
        nd("convert", source, "ours.safetensors")
        nd("convert", "ours.safetensors", "ours.npz")
        nd("convert", "ours.safetensors", "small.npz", "--compress", "gzip")
        for actual in [safetensors.numpy.load_file("ours.safetensors"), np.load("ours.npz"), np.load("small.npz")]:
            assert sorted(actual) == sorted(arrays), source
            for name, array in arrays.items():
                assert_same(f"{source} {name}", actual[name], array)


def check_text() -> None:
    table = extremes(np.dtype("float64"))
    for delimiter in " ,\t;":
        np.savetxt("theirs.txt", table, delimiter=delimiter, header="a b c")
        nd("convert", "theirs.txt", "ours.csv")
        assert_same(repr(delimiter), np.loadtxt("ours.csv", delimiter=","), table)


def check_scikit_learn() -> None:
    """The recipe's two scalers treat data as nd does."""
    data = np.random.default_rng(1).normal(5, 3, (50, 4))
    np.save("data.npy", data)
    nd("normalizer", "fit", "data.npy", "--kind", "standardize", "--output", "normalizer.bin")
    nd("convert", "normalizer.bin", "statistics.npz")
    recipe = recipes.run("normalizers.md", "To and from scikit-learn")
    nd("convert", "fitted.npz", "fitted.bin")
    for file, scaler in [("normalizer.bin", recipe["scaler"]), ("fitted.bin", recipe["fitted"])]:
        nd("normalizer", "apply", file, "data.npy", "scaled.npy")
        np.testing.assert_allclose(np.load("scaled.npy"), scaler.transform(data), rtol=0, atol=1e-14)


if __name__ == "__main__":
    check_npy()
    check_named()
    check_text()
    check_scikit_learn()
