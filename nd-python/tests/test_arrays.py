"""Arrays on their way in and out."""

import gc
import io
import tracemalloc
from typing import Any

import numpy as np
import pytest

import nd4py
from golden import LATEST, fixture

DTYPES = ["bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "e", "f", "d", "longlong"]


def layouts(dtype: str) -> dict[str, Any]:
    cube = (np.arange(60).reshape(3, 4, 5) % 7).astype(dtype)
    records = np.zeros(cube.shape, [("pad", "u1"), ("value", dtype)])
    records["value"] = cube
    return {
        "c": cube,
        "fortran": np.asfortranarray(cube),
        "permuted": cube.transpose(1, 0, 2),
        "with gaps": cube[::2, 1:, ::3],
        "backwards": cube[::-1, :, ::-1],
        "one row backwards": cube[:1][::-1],
        "broadcast": np.broadcast_to(cube[0, 0], (2, 3, 5)),
        "swapped": cube.astype(cube.dtype.newbyteorder()),
        "unaligned": records["value"],
        "scalar": cube[1, 1, 1],
        "empty": cube[:0, ::-1],
    }


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("format", ["nd4j", "npy", "safetensors"])
def test_any_layout_is_saved_with_its_values(dtype: str, format: str) -> None:
    for name, array in layouts(dtype).items():
        file = io.BytesIO()
        nd4py.save(file, array, format)
        expected = np.array(array, dtype)
        np.testing.assert_array_equal(nd4py.tensors(file.getvalue())["array"], expected, name, strict=True)
        assert nd4py.diff(array, file.getvalue())["equal"], name
        if format == "npy":
            np.testing.assert_array_equal(np.load(io.BytesIO(file.getvalue())), expected, name, strict=True)


def test_a_boolean_of_any_byte_is_true() -> None:
    nd4py.save("a.npy", np.array([0, 1, 7], np.uint8).view(bool))
    assert np.load("a.npy").view(np.uint8).tolist() == [0, 1, 1]


@pytest.mark.parametrize("value", [[1j], ["a"], [None], np.array(["2020"], "datetime64[Y]"), object(), None])
def test_what_holds_no_real_numbers_is_a_type_error(value: Any) -> None:
    with pytest.raises(TypeError, match="expected"):
        nd4py.save("a.npy", value)


def test_masked_values_are_not_taken_for_numbers() -> None:
    with pytest.raises(nd4py.ArgumentError, match="masked"):
        nd4py.save("a.npy", np.ma.masked_equal([1, 2], 2))


def test_numpy_allocates_nothing_for_what_comes_and_goes() -> None:
    array = np.ones((1000, 1000))
    nd4py.save("warm.bin", [1.0])
    tracemalloc.start()
    try:
        nd4py.save("a.bin", array.T)
        loaded = nd4py.load("a.bin")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < array.nbytes / 10
    assert loaded.flags.writeable and loaded.flags.f_contiguous


def test_an_array_outlives_its_owner() -> None:
    weights = nd4py.load(LATEST / "models/adam.zip").params["0_W"]
    features = nd4py.load(LATEST / "datasets/table.bin").features
    vectors = nd4py.load(LATEST / "vectors/words-5.zip").vectors
    gc.collect()
    for _ in range(20):
        nd4py.load(LATEST / "models/sgd.zip")

    np.testing.assert_array_equal(weights, fixture("models", "adam.zip").arrays()["0_W"])
    np.testing.assert_array_equal(features, fixture("datasets", "table.bin").arrays()["features"])
    np.testing.assert_array_equal(vectors, fixture("vectors", "words-5.zip").arrays()["vectors"])
