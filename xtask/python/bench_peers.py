"""The side of the peers in Python in the benchmark. Takes the folder of inputs, and prints JSON."""

import json
import os
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import pyarrow.csv
from gensim.models import KeyedVectors
from sklearn.preprocessing import StandardScaler

RUNS = 5
PATIENCE = 15
COLUMNS = 100
QUERIES = 1000
NEIGHBORS = 10
PICTURE_SIDE = 224
FOLDER = Path(sys.argv[1])

results: dict[str, dict[str, Any]] = defaultdict(dict)


def measure(job: str, peer: str, run: Callable[[], Any], witness: Callable[[Any], list[Any]]) -> None:
    times: list[float] = []
    while len(times) < RUNS and sum(times) < PATIENCE:
        start = time.perf_counter()
        result = run()
        times.append(time.perf_counter() - start)
        if len(times) == 1:
            numbers = [float(number) for number in witness(result)]
        del result
    results[job][peer] = {"seconds": min(times), "witness": numbers}


def arrays() -> None:
    path = FOLDER / "array.bin"
    with path.open("rb") as file:
        start = file.read(256).index(b"FLOAT") + len(b"FLOAT")

    def read() -> Any:
        return np.fromfile(path, np.float32, offset=start).byteswap(inplace=True).reshape(-1, COLUMNS)

    measure("read-array", "NumPy", read, lambda array: [array[-1, -1]])
    array = read()
    measure("fit", "scikit-learn", lambda: StandardScaler().fit(array), lambda fit: [fit.mean_[-1], fit.scale_[-1]])
    scaler = StandardScaler(copy=False).fit(array)
    measure("transform", "scikit-learn", lambda: scaler.transform(array), lambda array: [array[-1, -1]])


def vectors() -> None:
    def load(name: str) -> Any:
        return KeyedVectors.load_word2vec_format(FOLDER / name, binary=name.endswith(".bin"))

    def of_vectors(words: Any) -> list[Any]:
        return [len(words), words.vectors[-1, -1] / np.linalg.norm(words.vectors[-1])]

    def of_hits(hits: Any) -> list[Any]:
        return [word[1:] for word, _ in hits]

    measure("load-binary", "gensim", lambda: load("vectors.bin"), of_vectors)
    measure("load-text", "gensim", lambda: load("vectors.txt"), of_vectors)
    measure("nearest-command", "gensim", lambda: load("vectors.bin").most_similar("w7"), of_hits)
    words = load("vectors.bin")
    measure("nearest", "gensim", lambda: words.most_similar("w7"), of_hits)
    many_queries(words.get_normed_vectors())


def many_queries(unit_vectors: Any) -> None:
    rows = np.arange(min(QUERIES, len(unit_vectors)))

    def search() -> Any:
        cosines = unit_vectors[rows] @ unit_vectors.T
        cosines[rows, rows] = -np.inf
        best = np.argpartition(cosines, -NEIGHBORS)[:, -NEIGHBORS:]
        return np.take_along_axis(best, np.argsort(-np.take_along_axis(cosines, best, 1)), 1)

    measure("many-queries", "NumPy", search, lambda best: list(best[:, 0]))


def tables() -> None:
    def read(path: Path) -> Any:
        return pyarrow.csv.read_csv(path, pyarrow.csv.ReadOptions(autogenerate_column_names=True))

    def of_table(table: Any) -> list[Any]:
        return [table.num_rows * table.num_columns, table.columns[-1][-1].as_py()]

    measure("read-table", "pyarrow", lambda: read(FOLDER / "table.csv"), of_table)

    table = read(FOLDER / "table.csv")
    output = FOLDER / "pyarrow.csv"
    options = pyarrow.csv.WriteOptions(include_header=False)
    measure(
        "write-table",
        "pyarrow",
        lambda: pyarrow.csv.write_csv(table, output, options),
        lambda _: of_table(read(output)),
    )
    output.unlink()


def pictures() -> None:
    def load(path: Path) -> Any:
        pixels: Any = cv2.imread(str(path))
        resized = cv2.resize(pixels, (PICTURE_SIDE, PICTURE_SIDE))
        return np.ascontiguousarray(resized.transpose(2, 0, 1), np.float32)

    def load_all(keep: Callable[[Any], Any]) -> list[Any]:
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as threads:
            return list(threads.map(lambda path: keep(load(path)), (FOLDER / "pictures").glob("*/*.jpg")))

    cv2.setNumThreads(1)
    measure("pictures", "OpenCV", lambda: load_all(len), lambda _: [np.mean(load_all(np.mean), dtype=np.float64)])


arrays()
vectors()
tables()
pictures()
print(json.dumps(results))
