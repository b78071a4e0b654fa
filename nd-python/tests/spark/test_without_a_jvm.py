"""The data source, driven as Spark drives it."""

import pickle
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa
import pytest
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType

import nd4py
from golden import LATEST, assert_same, fixtures_of
from nd4py.spark._source import Source
from nd4py.spark._store import Location


class PlainSource(Source):
    session_defaults: ClassVar[dict[str, str]] = {}


def read(path: Path | str, **options: str) -> tuple[StructType, list[Any]]:
    """The schema, and a table for each partition."""
    source = PlainSource({"path": str(path), **options})
    schema = source.schema()
    reader = source.reader(schema)
    on_executor = pickle.loads(pickle.dumps(reader))
    partitions = [list(on_executor.read(pickle.loads(pickle.dumps(files)))) for files in reader.partitions()]
    return schema, [pa.Table.from_batches(batches) for batches in partitions if batches]


def rows_of(path: Path | str, **options: str) -> Any:
    return pa.concat_tables(read(path, **options)[1])


def write(tables: list[Any], path: str, schema: StructType | None = None, **options: str) -> None:
    """Appends, with a task for each table."""
    writer = PlainSource({"path": path, **options}).writer(schema or from_arrow_schema(tables[0].schema), False)
    try:
        writer.commit([pickle.loads(pickle.dumps(writer.write(iter(table.to_batches())))) for table in tables])
    except nd4py.Error:
        writer.abort([])
        raise


def folder_of(*batches: Any) -> Path:
    folder = Path("batches").absolute()
    folder.mkdir()
    for index, batch in enumerate(batches):
        (batch if isinstance(batch, nd4py.DataSet) else nd4py.DataSet(batch)).save(folder / f"dataset-{index}.bin")
    return folder


def test_each_data_set_of_dl4j_comes_back_as_it_was() -> None:
    files = [fixture.path for fixture in fixtures_of("datasets") if fixture.path.is_file()]
    with_rows = [path for path in files if nd4py.inspect(path)["kind"].endswith("dataset") and nd4py.tensors(path)]
    assert len(with_rows) > 40
    for index, path in enumerate(with_rows):
        schema, tables = read(path)
        write(tables, f"out-{index}", schema)
        assert_same(nd4py.tensors(f"out-{index}/dataset-0.bin"), nd4py.tensors(path))


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int16", "uint32", "int64", "float16", "float64"])
def test_a_type_survives(dtype: str) -> None:
    features = np.asfortranarray(np.arange(24).reshape(2, 3, 2, 2).astype(dtype))
    schema, tables = read(folder_of(features))
    assert tables[0]["features"].to_pylist() == features.reshape(2, -1).tolist()
    write(tables, "out", schema)
    assert_same(nd4py.tensors("out"), {"features": features})


def test_files_are_grouped_by_size_and_keep_their_order() -> None:
    folder = folder_of(*(np.full((1, 1), index) for index in range(12)))
    assert len(read(folder)[1]) == 1
    assert [len(table) for table in read(folder, minPartitionNum="3")[1]] == [4, 4, 4]
    assert rows_of(folder, maxPartitionBytes="1k")["features"].to_pylist() == [[index] for index in range(12)]


def test_what_lies_beside_the_batches_is_passed_over(caplog: pytest.LogCaptureFixture) -> None:
    folder = folder_of(np.ones((2, 3)))
    (folder / "paths").mkdir()
    for name in "_SUCCESS", ".dataset-0.bin.crc", "paths/part-00000", "README.txt":
        (folder / name).write_text("These are batches.\n")
    nd4py.Standardizer().fit(np.eye(3)).save(folder / "a-normalizer.bin")

    assert len(rows_of(folder.as_uri())) == 2
    assert "README.txt" in caplog.text
    assert "a-normalizer.bin" in caplog.text


@pytest.mark.parametrize("content", [b"", b"no batch", nd4py.DataSet(np.ones((2, 3))).to_bytes()[:-1]])
@pytest.mark.parametrize("name", ["dataset-0.bin", "dataset-1.bin"])
def test_a_damaged_batch_is_named_or_logged(name: str, content: bytes, caplog: pytest.LogCaptureFixture) -> None:
    folder = folder_of(np.ones((2, 3)), np.ones((2, 3)))
    (folder / name).write_bytes(content)
    with pytest.raises(nd4py.Error, match=name):
        read(folder)
    assert len(rows_of(folder, IGNORECORRUPTFILES="True")) == 2
    assert name in caplog.text


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (np.ones((2, 4)), r"features of the shape \[4\], but .*dataset-0.bin has \[3\]"),
        (np.ones((2, 3), np.float32), "features of float32, but .*dataset-0.bin has float64"),
        (nd4py.DataSet(np.ones((2, 3)), np.ones((2, 1))), "features, labels, but .*dataset-0.bin has features$"),
    ],
)
def test_two_files_that_disagree_are_both_named(other: Any, cause: str) -> None:
    with pytest.raises(nd4py.MismatchError, match=f"dataset-1.bin has {cause}"):
        read(folder_of(np.ones((2, 3)), other), ignoreCorruptFiles="true")


def test_sequences_may_differ_in_length_with_the_channels_last() -> None:
    short, long = (nd4py.DataSet(np.ones((1, steps, 3)), None, np.ones((1, steps))) for steps in (2, 4))
    schema, tables = read(folder_of(short, long, short))
    assert schema["features"].metadata["time_axis"] == 0
    write(tables, "out", schema)
    assert nd4py.load("out").features.shape == (3, 4, 3)
    assert nd4py.load("out").features_mask.sum(axis=1).tolist() == [2, 4, 2]


def test_an_empty_or_missing_folder_says_so() -> None:
    with pytest.raises(nd4py.Error, match="batches: the folder is empty"):
        read(folder_of())
    with pytest.raises(FileNotFoundError, match="elsewhere"):
        read("elsewhere")
    with pytest.raises(nd4py.Error, match="no data sets or word vectors"):
        read(LATEST / "models/adam.zip")


@pytest.mark.parametrize(
    ("partitions", "cause"),
    [
        ([[[1.0], None]], "labels has a null"),
        ([[[1.0], [None]]], "labels has a null"),
        ([[[1.0], [1.0, 2.0]]], "labels is ragged"),
        ([[[1.0], [1.0], [1.0, 2.0]]], "labels is ragged"),
        ([[[1.0]], [[1.0, 2.0]]], "labels is ragged"),
        ([[[[1.0], [1.0, 2.0]]]], "labels is ragged"),
        ([["cat"]], "labels holds string"),
    ],
)
def test_cells_are_refused_by_column_and_leave_no_file(partitions: list[list[Any]], cause: str) -> None:
    tables = [pa.table({"features": [[0.0]] * len(labels), "labels": labels}) for labels in partitions]
    with pytest.raises(nd4py.MismatchError, match=f"the column {cause}"):
        write(tables, "out", batchSize="2")
    assert not Path("out").exists()


@pytest.mark.parametrize("shape", [[-1], [-1, 1], [1, -1]])
@pytest.mark.parametrize("has_mask", [False, True])
def test_a_side_that_varies_is_padded_and_masked(shape: list[int], has_mask: bool) -> None:
    cells = [[1.0, 2.0], [3.0, 4.0], [5.0, 6.0, 7.0], [8.0], [9.0, 10.0, 11.0]]
    masks = {"features_mask": [[1.0] * len(cell) for cell in cells]} if has_mask else {}
    table = pa.table({"features": cells, **masks})
    schema = from_arrow_schema(table.schema)
    schema["features"].metadata = {"shape": shape}
    write([table], "out", schema, batchSize="2")

    rows = rows_of("out")
    assert rows["features"].to_pylist() == [*cells[:3], [8.0, 0.0, 0.0], cells[4]]
    assert [sum(mask) for mask in rows["features_mask"].to_pylist()] == [2, 2, 3, 1, 3]


def test_time_comes_first_on_request() -> None:
    folder = folder_of(np.ones((1, 2)), np.ones((1, 3)))
    assert rows_of(folder, timeFirst="true")["features_mask"].to_pylist() == [[1, 1], [1, 1, 1]]


def test_batches_of_any_extension_are_found_beside_a_normalizer() -> None:
    folder = folder_of(np.ones((2, 3)))
    (folder / "dataset-0.bin").rename(folder / "0.ds")
    nd4py.Standardizer().fit(np.eye(3)).save(folder / "normalizer.bin")
    assert len(rows_of(folder)) == 2


def test_an_overwrite_that_fails_at_its_end_keeps_the_old_files(monkeypatch: pytest.MonkeyPatch) -> None:
    folder = folder_of(np.ones((1, 1)), np.ones((1, 1)), np.ones((1, 1)))
    table = pa.table({"features": [[5.0], [6.0]]})
    writer = PlainSource({"path": str(folder), "batchSize": "1"}).writer(from_arrow_schema(table.schema), True)
    message = writer.write(iter(table.to_batches()))
    move = Location.move

    def refuse_the_second(source: Location, target: Location) -> None:
        if source.name == "1":
            raise OSError("on purpose")
        move(source, target)

    monkeypatch.setattr(Location, "move", refuse_the_second)
    with pytest.raises(OSError, match="on purpose"):
        writer.commit([message])
    writer.abort([message])
    assert rows_of(folder)["features"].to_pylist() == [[1.0]] * 3


def test_nested_arrays_have_their_own_shape() -> None:
    features = np.arange(24.0).reshape(2, 2, 3, 2)
    write([pa.table({"Features": features.tolist(), "label": [0, 1], "id": ["a", "b"]})], "out", dtype="float32")
    assert_same(nd4py.tensors("out"), {"features": np.array(features, "f4"), "labels": np.array([[0], [1]], "f4")})


def test_rows_that_do_not_fit_are_not_appended() -> None:
    folder = folder_of(np.ones((2, 3)))
    (folder / "dataset-0.bin").rename(folder / "dataset_0ab_0.bin")
    with pytest.raises(nd4py.MismatchError, match=r"the data frame has features of the shape \[1\]"):
        write([pa.table({"features": [[1.0]]})], str(folder))
    assert [path.name for path in folder.iterdir()] == ["dataset_0ab_0.bin"]


@pytest.mark.parametrize("option", [{"batchSize": "0"}, {"batchSize": "many"}, {"release": "2.0"}, {"dtype": "x"}])
def test_a_wrong_option_is_refused_before_any_task(option: dict[str, str]) -> None:
    schema = from_arrow_schema(pa.schema({"features": pa.float32()}))
    with pytest.raises((nd4py.ArgumentError, TypeError)):
        PlainSource({"path": "out", **option}).writer(schema, False)
