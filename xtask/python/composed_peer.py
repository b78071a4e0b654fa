"""Networks that DL4J composed at random, against `nd validate`, `nd predict`, the export and `--release`.

Takes `nd`, a step, and the folder that has a folder for each release. The step `check` compares the
predictions and converts each model for the other release, and `compare` judges what that release made of them.
"""

import json
import re
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from onnx_cases import Floats, arrays
from onnx_peer import compare, nd, predict, run, session

# Refusing is always allowed, but refusing much would hide what this is here to find.
MOST_REFUSED = 0.08
MOST_NOT_CONVERTED = 0.2


def is_refusal_by_name(error: Exception) -> bool:
    return isinstance(error, RuntimeError) and re.search(r"layer \S+ \(", str(error)) is not None


def options_for(model: Path, release: str, folder: Path) -> list[str]:
    """The writer is named only if nd asks, so that a silent guess shows as a difference."""
    try:
        nd("convert", model, folder / "probe.onnx")
    except RuntimeError as error:
        if "--written-by" in str(error):
            return ["--written-by", release]
    return []


def export_options(inputs: list[Floats]) -> list[str]:
    """Only the ranks are given, and every side stays symbolic."""
    return [word for x in inputs for word in ("--input-shape", ",".join("?" * x.ndim))]


def check_predictions(model: Path, release: str, report: dict[str, Any], folder: Path) -> None:
    runs = [(arrays(run["inputs"]), arrays(run["outputs"])) for run in report["runs"]]
    options = options_for(model, release, folder)
    for inputs, outputs in runs:
        compare(predict(model, inputs, folder, options), outputs)

    # ONNX leaves it to each engine what a maximum makes of NaN, so onnxruntime gets only the first run.
    inputs, outputs = runs[0]
    compare(run(session(model, folder / "model.onnx", options + export_options(inputs)), inputs), outputs)


def convert(model: Path, release: str, target: Path, folder: Path) -> None:
    options = options_for(model, release, folder)
    nd("convert", model, target / model.name, "--release", target.name, *options)
    shutil.copy(model.with_suffix(".bin"), target)


def check(model: Path, report: dict[str, Any], target: Path) -> list[str]:
    """The stages that one network passed. A fault starts with the model's path."""
    release = model.parent.name
    stages: dict[str, Callable[[Path], object]] = {
        "agree": lambda folder: check_predictions(model, release, report, folder),
        "valid": lambda _: nd("validate", model, "--written-by", release),
        "converted": lambda folder: convert(model, release, target, folder),
    }
    outcomes = []
    for stage, attempt in stages.items():
        with tempfile.TemporaryDirectory() as folder:
            try:
                attempt(Path(folder))
            except Exception as error:  # noqa: BLE001
                if stage == "valid" or not is_refusal_by_name(error):
                    outcomes.append(f"{model}: not {stage}: {error}")
                break
        outcomes.append(stage)
    return outcomes


def check_release(folder: Path, other: str) -> list[str]:
    reports = json.loads((folder / "composed.json").read_text())
    target = folder / other
    target.mkdir(exist_ok=True)
    with ThreadPoolExecutor(3) as pool:
        checked = pool.map(lambda name: check(folder / f"{name}.zip", reports[name], target), reports)
        counts = Counter(outcome for outcomes in checked for outcome in outcomes)

    total = len(reports)
    with_nan = sum(len(report["runs"]) > 1 for report in reports.values())
    print(f"{folder.name}: of {total} networks ({with_nan} also with NaN), {counts['agree']} agree", end="")
    print(f" and {counts['converted']} are converted for {other}; the rest are refused by name")
    faults = [outcome for outcome in counts if outcome.startswith(str(folder))]
    if counts["agree"] < (1 - MOST_REFUSED) * total or counts["converted"] < (1 - MOST_NOT_CONVERTED) * total:
        faults.append(f"{folder}: too many are refused")
    return faults


def compare_release(folder: Path, other: str) -> list[str]:
    reports = json.loads((folder / "composed.json").read_text())
    reruns = json.loads((folder / other / "rerun.json").read_text())
    faults = []
    for name, rerun in reruns.items():
        try:
            if "error" in rerun:
                raise RuntimeError(rerun["error"])
            compare(arrays(rerun), arrays(reports[name]["runs"][0]["outputs"]))
        except (AssertionError, RuntimeError) as error:
            faults.append(f"{folder / other / name}.zip: {error}")
    print(f"{other} computes the same from {len(reruns) - len(faults)} networks of {folder.name}")
    return faults


def main() -> None:
    onnxruntime.set_default_logger_severity(4)
    np.set_printoptions(threshold=8)
    step = {"check": check_release, "compare": compare_release}[sys.argv[2]]
    first, second = sorted(Path(sys.argv[3]).iterdir())
    faults = step(first, second.name) + step(second, first.name)
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
