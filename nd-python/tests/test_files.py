"""Every format, through paths, bytes and file objects."""

import gzip
import io
import json
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import nd4py
from command import nd
from golden import LATEST, assert_same, fixture, fixtures_of

MODEL = LATEST / "models/adam.zip"
ARRAY_FORMATS = ["nd4j", "nd4j-text", "binary-serde", "aeron", "kryo", "base64", "json", "npy", "csv"]


def test_arrays_of_every_type_are_what_dl4j_reports() -> None:
    for file in fixtures_of("arrays", LATEST.name):
        # Text need not say which type or shape its numbers had.
        if file.report["format"] not in ("json", "nd4j-text"):
            assert_same({"array": nd4py.load(file.path)}, file.arrays())


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("arrays/float32.npy", np.ndarray),
        ("models/adam.zip", nd4py.Model),
        ("datasets/table.bin", nd4py.DataSet),
        ("datasets/table.ser", nd4py.DataSet),
        ("datasets/multi.bin", nd4py.MultiDataSet),
        ("normalizers/standardize-float-rank2.bin", nd4py.Standardizer),
        ("normalizers/multi-min-max-float.bin", nd4py.MinMaxScaler),
        ("normalizers/image-float-rank4.bin", nd4py.ImageScaler),
        ("normalizers/hybrid-float.bin", nd4py.Normalizer),
        ("vectors/words-5.zip", nd4py.Embeddings),
    ],
)
def test_the_content_decides_what_is_loaded(name: str, expected: Any) -> None:
    path = LATEST / name
    data = path.read_bytes()
    with path.open("rb") as file, gzip.open(io.BytesIO(gzip.compress(data))) as unpacking:
        sources: list[Any] = [path, str(path), data, bytearray(data), memoryview(data), file, unpacking]
        for source in sources:
            value = nd4py.load(source)
            assert type(value) is expected
            assert_same(nd4py.tensors(value), nd4py.tensors(path))


def test_files_of_several_arrays_and_selections_are_dicts() -> None:
    np.savez("two.npz", b=np.ones(2), a=np.zeros(3))
    assert list(nd4py.load("two.npz")) == ["b", "a"]
    assert list(nd4py.load(MODEL, tensor="0_*")) == ["0_W", "0_b"]
    for file in fixtures_of("samediff", LATEST.name):
        assert_same(nd4py.tensors(nd4py.load(file.path)), nd4py.tensors(file.path))


def test_a_class_refuses_another_kind() -> None:
    classes: list[Any] = [nd4py.Model, nd4py.DataSet, nd4py.MultiDataSet, nd4py.Normalizer, nd4py.Embeddings]
    for cls in classes:
        with pytest.raises(nd4py.UnsupportedError, match="float32.npy: expected"):
            cls.load(LATEST / "arrays/float32.npy")


@pytest.mark.parametrize("format", ARRAY_FORMATS)
def test_saving_an_array_gives_the_bytes_of_the_command(format: str) -> None:
    array = np.arange(6, dtype=np.float32).reshape(2, 3) / 7
    np.save("array.npy", array)
    nd("convert", "array.npy", "expected", "--to", format)

    file = io.BytesIO()
    saved = nd4py.save(file, array, format)
    assert file.getvalue() == Path("expected").read_bytes()
    assert saved.size == len(file.getvalue())


def test_the_extension_chooses_the_format_or_else_the_kind_does() -> None:
    model = nd4py.load(MODEL)
    cases: list[tuple[Any, str, str]] = [
        (np.eye(2), "a.npy", "npy"),
        (np.eye(2), "a.npy.gz", "npy"),
        (np.eye(2), "a.bin", "nd4j"),
        ([1.5, 2], "a", "nd4j"),
        (3.5, "a.dat", "nd4j"),
        ({"x": [1], "y": [2]}, "b.safetensors", "safetensors"),
        ({"x": [1], "y": [2]}, "b", "npz"),
        (model, "c.npz", "npz"),
        (model, "c.model", "model"),
    ]
    for value, name, format in cases:
        nd4py.save(name, value)
        assert nd4py.inspect(name)["format"] == format


def test_save_replaces_and_convert_only_with_force() -> None:
    nd4py.save("a.npy", [1.0])
    nd4py.save("a.npy", [2.0])
    with pytest.raises(FileExistsError, match="force=True replaces it") as raised:
        nd4py.convert(LATEST / "arrays/float32.npy", "a.npy")
    assert raised.value.filename == "a.npy"
    assert np.load("a.npy") == 2

    nd4py.convert(LATEST / "arrays/float32.npy", "a.npy", force=True)
    assert np.load("a.npy").shape == (2, 4)


def test_a_failed_save_leaves_the_old_file() -> None:
    nd4py.save("a.npy", [1.0])
    with pytest.raises(nd4py.UnsupportedError, match='tensor="x" picks one'):
        nd4py.save("a.npy", {"x": [1], "y": [2]})
    assert np.load("a.npy") == 1
    assert [path.name for path in Path().iterdir()] == ["a.npy"]


@pytest.mark.parametrize(
    ("name", "options", "flags"),
    [
        ("a.npz", {"updater": True, "dtype": np.float64}, ["--updater", "--dtype", "float64"]),
        ("a.npz", {"compress": "gzip", "tensor": ["0_W", "1_b"]}, ["--compress=gzip", "--tensor=0_W", "--tensor=1_b"]),
        ("a.npy", {"part": "weights"}, ["--part", "weights"]),
        ("a.zip", {"release": "1.0.0-beta7"}, ["--release", "1.0.0-beta7"]),
        ("a.onnx", {"input_shape": (7, 4), "normalize": False}, ["--input-shape", "7,4", "--no-normalizer"]),
        ("a.onnx", {"input_shape": [(None, 4)]}, ["--input-shape", "?,4"]),
    ],
)
def test_keyword_arguments_do_what_the_flags_do(name: str, options: dict[str, Any], flags: list[str]) -> None:
    nd("convert", MODEL, name, *flags)
    expected = Path(name).read_bytes()
    sources: list[Any] = [MODEL, MODEL.read_bytes(), nd4py.load(MODEL)]
    for source in sources:
        nd4py.convert(source, name, force=True, **options)
        assert Path(name).read_bytes() == expected


def test_a_conversion_says_what_it_left_out() -> None:
    assert nd4py.convert(MODEL, "a.npz").changes == ["left out the configuration", "left out the updater's state"]


def test_tables_take_the_options_of_the_command() -> None:
    text = "Prices\r\nname;low;high\r\nä;1,5;n.a.\r\nb;2,5;4\r\ntotal\r\n".encode("cp1252")
    table = nd4py.load(
        text,
        from_="csv",
        encoding="windows-1252",
        delimiter=";",
        decimal=",",
        header=True,
        skip_rows=1,
        skip_footer=1,
        columns=[1, "high"],
        missing_markers="n.a.",
        missing=0,
    )
    assert table.tolist() == [[1.5, 0], [2.5, 4]]


def test_inspect_validate_and_diff_give_the_json_of_the_command() -> None:
    other = LATEST / "models/sgd.zip"
    assert nd4py.inspect(MODEL, stats=True) == json.loads(nd("inspect", MODEL, "--stats", "--json").stdout)
    assert nd4py.validate(MODEL) == json.loads(nd("validate", MODEL, "--json").stdout)
    assert nd4py.diff(MODEL, other) == json.loads(nd("diff", MODEL, other, "--json", status=1).stdout)


def test_validate_reports_and_does_not_raise() -> None:
    data = MODEL.read_bytes()
    assert nd4py.validate(data)["valid"] is True
    assert nd4py.validate(io.BytesIO(data[:-100]))["valid"] is False
    assert nd4py.validate("nowhere")["valid"] is None

    assert nd4py.validate(data, as_="npy")["valid"] is False
    assert nd4py.validate(data, dtype=[np.float64, "float16"])["valid"] is False
    assert nd4py.validate(data, require_entry="normalizer.bin")["valid"] is False
    with_object = LATEST / "models/with-normalizer.zip"
    assert [nd4py.validate(with_object, deny=deny)["valid"] for deny in (None, "java-object", "warnings")] == [
        True,
        False,
        False,
    ]


def test_diff_takes_values_and_a_tolerance() -> None:
    weights = fixture("models", "adam.zip").arrays()
    assert nd4py.diff(MODEL, weights)["equal"]

    weights["0_b"] += 1e-3
    assert not nd4py.diff(nd4py.load(MODEL), weights)["equal"]
    assert nd4py.diff(MODEL, weights, tolerance=2e-3)["equal"]
