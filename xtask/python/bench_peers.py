"""The side of NumPy, scikit-learn and gensim in the benchmark. Takes the folder of inputs, and prints JSON."""

import json
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from sklearn.preprocessing import StandardScaler

RUNS = 5
PATIENCE = 15
COLUMNS = 100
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


arrays()
vectors()
print(json.dumps(results))
