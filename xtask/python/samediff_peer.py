"""SameDiff graphs in `nd predict`, and their exports in onnxruntime, against what DL4J computed.

Takes `nd`, the folder that has a folder for each release, and the page that lists the supported operations.
"""

import json
import re
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from onnx_peer import BOUND, nd, predict, session

Arrays = dict[str, NDArray[Any]]

# DL4J saves this one, but cannot run it.
UNJUDGED = {"dropout_inverted"}


def arrays(report: dict[str, Any]) -> Arrays:
    return {
        name: np.array(tensor["values"], np.float64).astype(tensor["dtype"]).reshape(tensor["shape"])
        for name, tensor in report["tensors"].items()
    }


def compare(actual: list[NDArray[Any]], expected: list[NDArray[Any]]) -> None:
    for ours, theirs in zip(actual, expected, strict=True):
        if theirs.dtype.kind == "f":
            np.testing.assert_allclose(ours, theirs.astype(np.float32), rtol=0, atol=BOUND, strict=True)
        else:
            np.testing.assert_array_equal(ours, theirs, strict=True)


def run_both(graph: Path, inputs: Arrays | None, outputs: list[str]) -> list[list[NDArray[Any]]]:
    """What `nd predict` gives, and what onnxruntime does. Without `inputs`, it takes ones."""
    layers = [f"--layer={name}" for name in outputs]
    with tempfile.TemporaryDirectory() as folder:
        engine = session(graph, Path(folder, "graph.onnx"), layers)
        given = {port.name: inputs[port.name] if inputs else ones(port) for port in engine.get_inputs()}
        return [predict(graph, list(given.values()), Path(folder), layers), engine.run(None, given)]


def ones(port: Any) -> NDArray[Any]:
    return np.ones([side if isinstance(side, int) else 3 for side in port.shape], np.float32)


def check_built(graph: str, run: dict[str, Any]) -> str:
    """The outcome, which starts with the graph's path if it is a fault."""
    expected = arrays(run["computed"])
    stage = "running"
    try:
        results = run_both(Path(graph), arrays(run["inputs"]), list(expected))
        for stage, actual in zip(["nd predict", "onnxruntime"], results, strict=True):
            compare(actual, list(expected.values()))
    except Exception as error:  # noqa: BLE001
        return f"{graph} in {stage}: {error}"
    return "agree with DL4J"


def check_real(graph: str, run: dict[str, Any]) -> str:
    try:
        with tempfile.TemporaryDirectory() as folder:
            nd("convert", graph, Path(folder, "graph.onnx"))
    except RuntimeError as error:
        is_named = re.search(r"operations that nd lacks: \w+ \(\d+\)", str(error))
        return "are refused with their operations named" if is_named else f"{graph}: {error}"
    if "error" not in run:
        return check_built(graph, run)

    try:
        compare(*run_both(Path(graph), None, []))
    except Exception as error:  # noqa: BLE001
        return f"{graph}: {error}"
    return "run, though DL4J fails on them"


def operations_in(folder: Path) -> set[str]:
    descriptions = nd("inspect", *folder.glob("*/*.fb"), "--json").splitlines()
    return {operation["type"] for line in descriptions for operation in json.loads(line)["operations"]}


def documented_operations(page: Path) -> set[str]:
    section = page.read_text().split("\n## Supported operations\n")[1].split("\n## ")[0]
    return {name for row in section.splitlines() if row.startswith("|") for name in re.findall("`(.+?)`", row)}


def main() -> None:
    onnxruntime.set_default_logger_severity(4)
    np.set_printoptions(threshold=8)
    folder = Path(sys.argv[2])
    faults = []
    for release in sorted(folder.iterdir()):
        for kind, check in [("built", check_built), ("real", check_real)]:
            runs = json.loads((release / f"{kind}.json").read_text())
            with ThreadPoolExecutor(3) as pool:
                outcomes = list(pool.map(check, runs, runs.values()))
            faults += [outcome for graph, outcome in zip(runs, outcomes, strict=True) if outcome.startswith(graph)]
            counts = Counter(outcome for outcome in outcomes if outcome not in faults)
            if runs:
                summary = ", ".join(f"{count} {outcome}" for outcome, count in counts.items())
                print(f"SameDiff {release.name}: of {len(runs)} {kind} graphs, {summary}")

    if untried := documented_operations(Path(sys.argv[3])) - operations_in(folder) - UNJUDGED:
        faults.append(f"no graph has {sorted(untried)}")
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
