"""onnxruntime's side of the benchmark of predictions. Takes the folder of cases, and prints JSON."""

import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

RUNS = 5
FOLDER = Path(sys.argv[1])


def best_time(job: Callable[[], Any], round_seconds: float) -> float:
    """Each run repeats the job for a round, and takes the mean."""
    means = []
    for _ in range(RUNS):
        start = time.perf_counter()
        calls = 0
        while calls == 0 or time.perf_counter() - start < round_seconds:
            job()
            calls += 1
        means.append((time.perf_counter() - start) / calls)
    return min(means)


def load(model: str) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = len(os.sched_getaffinity(0))
    return onnxruntime.InferenceSession(FOLDER / f"{model}.onnx", options)


def time_call(case: str, model: str, round_seconds: float) -> float:
    session = load(model)
    inputs = {session.get_inputs()[0].name: np.load(FOLDER / f"{case}.npy")}
    np.save(FOLDER / f"{case}.onnxruntime.npy", session.run(None, inputs)[0])
    return best_time(lambda: session.run(None, inputs), round_seconds)


def time_file(case: str, model: str, batch: int) -> float:
    def predict() -> None:
        session = load(model)
        name = session.get_inputs()[0].name
        examples = np.load(FOLDER / f"{case}.npy", mmap_mode="r")
        batches = [examples[start : start + batch] for start in range(0, len(examples), batch)]
        outputs = [session.run(None, {name: inputs})[0] for inputs in batches]
        np.save(FOLDER / f"{case}.onnxruntime.npy", np.concatenate(outputs))

    return best_time(predict, 0)


def main() -> None:
    times = {}
    for line in (FOLDER / "cases.tsv").read_text().splitlines():
        case, model, batch, round_seconds = line.split("\t")
        if "-call-" in case:
            times[case] = time_call(case, model, float(round_seconds))
        else:
            times[case] = time_file(case, model, int(batch))
    print(json.dumps(times))


main()
