"""nd4py's side of the benchmark. Takes one job and its files, and prints JSON.

A job on files takes the folder of inputs. `predict` takes a model, its input, and the seconds of a round.
"""

import json
import re
import sys
import time
import warnings
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
from nd4py import Embeddings, Model, NdWarning, Standardizer, load, save, validate

RUNS = 5
PATIENCE = 15


def memory(field: str) -> int:
    match = re.search(rf"{field}:\s*(\d+) kB", Path("/proc/self/status").read_text())
    assert match
    return int(match[1]) * 1024


# What Python and NumPy take by themselves is no cost of a call.
IDLE_BYTES = memory("VmRSS")


def report(seconds: float, peak: int, witness: Iterable[Any]) -> None:
    numbers = [float(number) for number in witness]
    print(json.dumps({"seconds": seconds, "peak_bytes": peak - IDLE_BYTES, "witness": numbers}))


def measure(run: Callable[[], Any], witness: Callable[[Any], Iterable[Any]], output: Path | None = None) -> None:
    """The method of the Rust side. `output` is removed after each run, outside the time."""
    times: list[float] = []
    while len(times) < RUNS and sum(times) < PATIENCE:
        start = time.perf_counter()
        result = run()
        times.append(time.perf_counter() - start)
        if len(times) == 1:
            peak = memory("VmHWM")
            numbers = list(witness(result))
        del result
        if output is not None:
            output.unlink()
    report(min(times), peak, numbers)


def of_model(model: Model) -> list[Any]:
    state = load(model.read_entry("updaterState.bin"))
    return [model.flat_params[-1], state.flat[-1]]


def of_vectors(words: Embeddings) -> list[Any]:
    last = words.vectors[-1].astype(np.float64)
    return [len(words), last[-1] / np.sqrt(np.cumsum(last * last)[-1])]


def time_arrays(job: str, path: Path, output: Path) -> None:
    if job == "read-array":
        measure(lambda: load(path), lambda array: [array[-1, -1]])
        return

    array = load(path)
    if job == "write-array":
        measure(lambda: save(output, array), lambda _: [zlib.crc32(output.read_bytes())], output)
    elif job == "fit":
        measure(lambda: Standardizer().fit(array), lambda fit: [row[0, -1] for row in fit.statistics.values()])
    else:
        normalizer = Standardizer().fit(array)
        measure(lambda: normalizer.transform(array, copy=False), lambda scaled: [scaled[-1, -1]])


def time_model(job: str, path: Path, output: Path) -> None:
    if job == "load-model":
        measure(lambda: Model.load(path), of_model)
    elif job == "validate-model":
        measure(lambda: validate(path), lambda checked: [] if checked["valid"] else [0])
    else:
        model = Model.load(path)
        measure(lambda: model.save(output), lambda _: of_model(Model.load(output)), output)


def time_vectors(job: str, path: Path) -> None:
    if job == "load-binary":
        measure(lambda: Embeddings.load(path), of_vectors)
    else:
        words = Embeddings.load(path)
        measure(lambda: words.nearest("w7"), lambda hits: [words.index(word) for word, _ in hits])


def time_prediction(path: Path, input_path: str, round_seconds: float) -> None:
    model = Model.load(path)
    inputs = load(input_path)
    last = model.predict(inputs).flat[-1]

    means = []
    for _ in range(RUNS):
        start = time.perf_counter()
        calls = 0
        while calls == 0 or time.perf_counter() - start < round_seconds:
            model.predict(inputs)
            calls += 1
        means.append((time.perf_counter() - start) / calls)
    report(min(means), memory("VmHWM"), [last])


def main(job: str, path: Path, more: list[str]) -> None:
    warnings.simplefilter("ignore", NdWarning)
    if job == "predict":
        time_prediction(path, more[0], float(more[1]))
    elif job.endswith("-model"):
        time_model(job, path / "model.zip", path / "output")
    elif job in ("load-binary", "nearest"):
        time_vectors(job, path / "vectors.bin")
    else:
        time_arrays(job, path / "array.bin", path / "output")


main(sys.argv[1], Path(sys.argv[2]), sys.argv[3:])
