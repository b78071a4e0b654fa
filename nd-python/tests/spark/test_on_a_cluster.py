"""On two executors that are processes of their own, with folders that DL4J's Spark module writes and reads."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from pyspark import TaskContext
from pyspark.errors import AnalysisException
from pyspark.ml.linalg import Vectors
from pyspark.sql import DataFrame, SparkSession, functions

import nd4py
import nd4py.spark
from golden import LATEST, ROOT

CLASSIFIER = LATEST / "models/with-normalizer.zip"
LSTM = LATEST / "layers/graves-lstm.zip"
EXAMPLES = 150


def judge(job: str, folder: Path) -> None:
    """`cargo xtask wheel` fetches DL4J, and sets the variable."""
    subprocess.run([*json.loads(os.environ["ND_SPARK_JUDGE"]), job, folder], cwd=folder, check=True)


@pytest.fixture(scope="module")
def exported(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("exported")
    judge("export", folder)
    return folder


@pytest.fixture(scope="module")
def home(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Where the session starts, and so where its relative paths do."""
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module")
def spark(home: Path) -> Iterator[SparkSession]:
    quick_start = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    settings: dict[str, Any] = {
        "spark.driver.extraJavaOptions": quick_start,
        "spark.executor.extraJavaOptions": quick_start,
        "spark.ui.enabled": False,
        "spark.task.maxFailures": 2,
        "spark.sql.shuffle.partitions": 2,
        "spark.sql.execution.arrow.maxRecordsPerBatch": 20,
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(home)
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        session = SparkSession.builder.master("local-cluster[2,1,1024]").config(map=settings).getOrCreate()
    nd4py.spark.register(session)
    yield session
    session.stop()


@pytest.fixture(scope="module")
def frames(spark: SparkSession, exported: Path) -> dict[str, DataFrame]:
    names = ["table", "sequences", "multi"]
    return {name: spark.read.format("dl4j").load(str(exported / name)).cache() for name in names}


def stacked(df: DataFrame, *columns: str) -> list[Any]:
    rows = df.select(*columns).collect()
    return [np.array([row[column] for row in rows], np.float32) for column in columns]


def sorted_rows(arrays: dict[str, Any]) -> list[tuple[float, ...]]:
    """Each example's values, in an order that does not depend on the files'."""
    flat = [arrays[name].reshape(len(arrays[name]), -1) for name in sorted(arrays)]
    return sorted(map(tuple, np.concatenate(flat, axis=1).tolist()))


def test_an_export_is_read_with_each_example_once(frames: dict[str, DataFrame], exported: Path) -> None:
    for name in "table", "multi":
        expected = nd4py.tensors(exported / f"{name}.bin")
        df = frames[name]
        assert df.columns == [*expected, "file"]
        assert sorted_rows(dict(zip(expected, stacked(df, *expected), strict=True))) == sorted_rows(expected)

    assert frames["multi"].schema["features_1"].metadata["shape"] == [2, 3, 3]
    assert frames["table"].rdd.getNumPartitions() == 2
    files = {row.file for row in frames["table"].select("file").collect()}
    assert files == {str(path) for path in (exported / "table").glob("*.bin")}


def test_dl4j_reads_and_trains_on_what_is_written(frames: dict[str, DataFrame], exported: Path, tmp_path: Path) -> None:
    for name, df in frames.items():
        df.repartition(2).write.format("dl4j").option("batchSize", 8).save(str(tmp_path / name))
    judge("read", tmp_path)

    for name in frames:
        read_back = nd4py.tensors(tmp_path / f"{name}.bin")
        assert sorted_rows(read_back) == sorted_rows(nd4py.tensors(exported / f"{name}.bin"))
    before, after = nd4py.load(tmp_path / "trained.bin")
    assert np.isfinite(after).all()
    assert (before != after).all()


def test_predictions_equal_those_of_one_machine(frames: dict[str, DataFrame]) -> None:
    scored = frames["table"].withColumn("output", nd4py.spark.predict(CLASSIFIER, "features"))
    features, output = stacked(scored, "features", "output")
    np.testing.assert_allclose(output, nd4py.load(CLASSIFIER).predict(features), atol=1e-6, rtol=0)


def test_sequences_of_any_length_are_predicted_with_their_masks(frames: dict[str, DataFrame]) -> None:
    model = nd4py.load(LSTM)
    both = nd4py.spark.predict(
        model, frames["sequences"].schema["features"], masks="features_mask", layers=["0", *model.outputs]
    )
    rows = frames["sequences"].repartition(2).withColumn("both", both).collect()

    assert len(rows) == EXAMPLES
    for row in rows:
        features = np.array(row.features, np.float32).reshape(1, 3, -1)
        expected = model.predict(features, masks=np.array([row.features_mask]), layers=["0", *model.outputs])
        for actual, output in zip(row.both, expected, strict=True):
            np.testing.assert_allclose(actual, output.reshape(-1), atol=1e-6, rtol=0)


def test_vectors_of_spark_ml_are_inputs(spark: SparkSession, tmp_path: Path) -> None:
    vectors = [Vectors.dense(1, 2, 3, 4), Vectors.sparse(4, {1: 5}), Vectors.sparse(4, {}), Vectors.dense(6, 0, 7, 0)]
    df = spark.createDataFrame([(vector, 1.0) for vector in vectors], ["features", "label"]).coalesce(1)
    dense = np.array([vector.toArray() for vector in vectors])

    [output] = stacked(df.select(nd4py.spark.predict(CLASSIFIER, "features")), "output")
    np.testing.assert_allclose(output, nd4py.load(CLASSIFIER).predict(dense), atol=1e-6, rtol=0)
    df.write.format("dl4j").save(str(tmp_path / "out"))
    np.testing.assert_array_equal(nd4py.load(tmp_path / "out").features, dense)


def test_merged_statistics_equal_those_of_one_machine(frames: dict[str, DataFrame], exported: Path) -> None:
    cases: list[tuple[str, Any, Any]] = [
        ("sequences", "standardize", nd4py.Standardizer(labels=True)),
        ("multi", "min-max", nd4py.MinMaxScaler(labels=True)),
    ]
    for name, kind, alone in cases:
        merged = nd4py.spark.fit_normalizer(frames[name], kind, labels=True)
        assert nd4py.diff(merged, alone.fit(exported / f"{name}.bin"), 1e-6)["equal"]


def test_merged_scores_equal_those_of_one_machine(frames: dict[str, DataFrame], exported: Path) -> None:
    merged = nd4py.spark.evaluate(CLASSIFIER, frames["table"].repartition(5))
    alone = nd4py.load(CLASSIFIER).evaluate(exported / "table.bin")
    assert merged.confusion.tolist() == alone.confusion.tolist()
    assert merged["examples"] == EXAMPLES
    assert merged.auc == pytest.approx(alone.auc, abs=1e-6)

    merged = nd4py.spark.evaluate(LSTM, frames["sequences"], task="regression")
    alone = nd4py.load(LSTM).evaluate(exported / "sequences.bin", task="regression")
    np.testing.assert_allclose([merged.mse, merged.r2], [alone.mse, alone.r2], atol=1e-6, rtol=0)


def test_a_task_that_fails_once_writes_each_row_once(spark: SparkSession, tmp_path: Path) -> None:
    mark = tmp_path / "failed"
    target = tmp_path / "out"

    def fail_once(batches: Any) -> Iterator[Any]:
        context = TaskContext.get()
        assert context is not None
        for index, batch in enumerate(batches):
            # By then the writer has put some files of this attempt away.
            if context.partitionId() == 1 and context.attemptNumber() == 0 and index == 400:
                mark.write_text(str(len(list(target.glob(".*/*/*")))))
                raise RuntimeError("on purpose")
            yield batch

    df = spark.range(0, 20_000, numPartitions=2).select(functions.array("id").alias("features"))
    df.mapInArrow(fail_once, df.schema).write.format("dl4j").option("batchSize", 300).save(str(target))

    assert mark.exists()
    assert nd4py.load(target).features.reshape(-1).tolist() == list(range(20_000))
    assert {path.name for path in target.iterdir()} == {f"dataset-{index}.bin" for index in range(68)}


def test_the_save_modes_mean_what_they_do_elsewhere(spark: SparkSession, tmp_path: Path) -> None:
    target = str(tmp_path / "out")

    def write(first: int, mode: str) -> list[int]:
        df = spark.range(first, first + 2, numPartitions=1).select(functions.array("id").alias("features"))
        df.write.format("dl4j").mode(mode).save(target)
        return list(nd4py.load(target).features.reshape(-1))

    assert write(0, "ignore") == [0, 1]
    assert write(2, "ignore") == [0, 1]
    with pytest.raises(AnalysisException, match="already exists"):
        write(2, "error")
    assert write(2, "append") == [0, 1, 2, 3]
    assert write(4, "overwrite") == [4, 5]

    nulls = spark.sql("select array(1L, null) as features")
    with pytest.raises(Exception, match="the column features has a null"):
        nulls.write.format("dl4j").mode("overwrite").save(target)
    assert os.listdir(target) == ["dataset-0.bin"]
    assert list(nd4py.load(target).features.reshape(-1)) == [4, 5]


def test_a_damaged_file_fails_the_job_or_is_skipped(spark: SparkSession, exported: Path, tmp_path: Path) -> None:
    folder = Path(shutil.copytree(exported / "table", tmp_path / "table"))
    cut = max(folder.glob("*_3.bin"))
    cut.write_bytes(cut.read_bytes()[:-5])

    with pytest.raises(Exception, match=re.escape(str(cut))):
        spark.read.format("dl4j").load(str(folder)).count()
    assert spark.read.format("dl4j").option("ignoreCorruptFiles", True).load(str(folder)).count() == EXAMPLES - 8

    reports = nd4py.spark.validate(spark, folder).collect()
    assert len(reports) == len(list(folder.glob("*.bin")))
    assert [(report.path, report.issues[0].code) for report in reports if not report.valid] == [(str(cut), "truncated")]


def test_word_vectors_are_rows(spark: SparkSession) -> None:
    path = LATEST / "vectors/words-5.zip"
    words = nd4py.load(path)
    rows = spark.read.format("dl4j").load(str(path)).collect()
    assert [(row.word, row.vector) for row in rows] == list(zip(words.words, words.vectors.tolist(), strict=True))


def test_the_manual_runs(spark: SparkSession, exported: Path, home: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(home)
    shutil.copytree(exported / "table", "batches")
    shutil.copy(CLASSIFIER, "model.zip")

    names: dict[str, Any] = {}
    page = (ROOT / "docs/spark.md").read_text(encoding="utf-8")
    for block in re.findall(r"^```python\n(.*?)^```", page, flags=re.MULTILINE | re.DOTALL):
        exec(compile(block, "docs/spark.md", "exec"), names)  # noqa: S102
    assert len(nd4py.load("training")) == EXAMPLES
