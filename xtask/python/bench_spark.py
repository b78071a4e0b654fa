"""Times nd4py.spark beside a pandas UDF over onnxruntime. Takes a model and a number of rows, and prints a table."""

import functools
import math
import os
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import nd4py
import nd4py.spark
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import DataFrame, SparkSession, functions
from pyspark.sql.pandas.functions import pandas_udf

MODEL = nd4py.Model.load(sys.argv[1])
ROWS = int(sys.argv[2])
WIDTH = 20
FILES_OF_PARQUET = 10
BATCHES_IN_A_TENTH = 500
RUNS = 2 if ROWS > 100_000 else 1


class Measurement(NamedTuple):
    seconds: float
    witness: float
    worker_bytes: int
    jvm_bytes: int


def write_inputs(name: str, rows: int) -> None:
    """The same rows as batch files and as Parquet."""
    features = np.random.default_rng(0).standard_normal((rows, WIDTH), np.float32)
    nd4py.DataSet(features).save_batches(f"{name}-batches", max(ROWS // 10 // BATCHES_IN_A_TENTH, 100))
    Path(f"{name}-parquet").mkdir()
    for index, part in enumerate(np.array_split(features, FILES_OF_PARQUET)):
        cells = pa.ListArray.from_arrays(np.arange(len(part) + 1, dtype=np.int32) * WIDTH, part.reshape(-1))
        pq.write_table(pa.table({"features": cells}), f"{name}-parquet/{index}.parquet", use_dictionary=False)


def with_onnxruntime(spark: SparkSession) -> Any:
    graph = spark.sparkContext.broadcast(MODEL.to_onnx())

    def predict(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        session = onnxruntime.InferenceSession(graph.value, options)
        for batch in batches:
            yield pd.Series(list(session.run(None, {"input": np.stack(batch.to_numpy())})[0]))

    udf: Any = pandas_udf
    return udf(predict, "array<float>")("features")


def descendants(process: Path) -> Iterator[Path]:
    for children in process.glob("task/*/children"):
        for child in children.read_text().split():
            yield Path("/proc", child)
            yield from descendants(Path("/proc", child))


def peak_bytes(role: str) -> int:
    """The largest peak among the processes whose command line has this word."""
    processes = [process for process in descendants(Path("/proc/self")) if role in (process / "cmdline").read_text()]
    lines = [line for process in processes for line in (process / "status").read_text().splitlines()]
    return max(int(line.split()[1]) << 10 for line in lines if line.startswith("VmHWM"))


def measure(job: Callable[[], DataFrame]) -> Measurement:
    best = math.inf
    for _ in range(RUNS):
        start = time.perf_counter()
        witness = job().agg(functions.avg(functions.col("output")[0])).collect()[0][0]
        best = min(best, time.perf_counter() - start)
    return Measurement(best, witness, peak_bytes("pyspark.daemon"), peak_bytes("CoarseGrainedExecutorBackend"))


def main() -> None:
    sizes = {"tenth": ROWS // 10, "whole": ROWS}
    for name, rows in sizes.items():
        write_inputs(name, rows)

    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    builder = SparkSession.builder.master("local-cluster[2,1,1024]")
    spark = builder.config("spark.ui.enabled", False).getOrCreate()
    nd4py.spark.register(spark)
    ours = nd4py.spark.predict(MODEL, "features")
    theirs = with_onnxruntime(spark)

    # The peer comes last, since a worker's peak of memory stays.
    jobs: dict[str, Callable[[str], DataFrame]] = {
        "`nd4py.spark.predict`, from Parquet": lambda size: parquet(size).withColumn("output", ours),
        "The same, from batch files": lambda size: batches(size).withColumn("output", ours),
        "A pandas UDF over onnxruntime, from Parquet": lambda size: parquet(size).withColumn("output", theirs),
    }

    def parquet(size: str) -> DataFrame:
        return spark.read.parquet(f"{size}-parquet")

    def batches(size: str) -> DataFrame:
        return spark.read.format("dl4j").load(f"{size}-batches")

    print(f"| Job | {sizes['tenth']:,} rows | {ROWS:,} rows | Peak of a Python worker | Peak of an executor's JVM |")
    print("| --- | --- | --- | --- | --- |")
    witnesses = []
    for title, job in jobs.items():
        job("tenth").agg(functions.count("output")).collect()
        tenth, whole = (measure(functools.partial(job, size)) for size in sizes)
        witnesses.append(whole.witness)
        workers = f"{tenth.worker_bytes / 1e6:.0f} MB; {whole.worker_bytes / 1e6:.0f} MB"
        jvms = f"{tenth.jvm_bytes / 1e6:.0f} MB; {whole.jvm_bytes / 1e6:.0f} MB"
        print(f"| {title} | {tenth.seconds:.2f} s | {whole.seconds:.2f} s | {workers} | {jvms} |")
    spark.stop()
    if max(witnesses) - min(witnesses) > 1e-6:
        sys.exit(f"the mean predictions differ: {witnesses}")


main()
