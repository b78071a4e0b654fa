"""Models with inputs, and the outputs that DL4J gave for them."""

import json
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


@dataclass
class Case:
    model: Path
    runs: list[tuple[list[Floats], list[Floats]]]
    options: list[str] = field(default_factory=list)
    export_options: list[str] = field(default_factory=list)


def arrays(report: dict[str, Any]) -> list[Floats]:
    tensors = report["tensors"].values()
    return [np.array(tensor["values"], np.float32).reshape(tensor["shape"]) for tensor in tensors]


def zoo(folder: Path) -> Iterator[Case]:
    for index in sorted(folder.glob("*/models.json")):
        for name, report in json.loads(index.read_text()).items():
            runs = [(arrays(run["inputs"]), arrays(run["outputs"])) for run in report["runs"]]
            yield Case(index.with_suffix("") / name, runs, ["--written-by", index.parent.name])


def real_models(corpus: Path, nd: str) -> list[Path]:
    inspection = subprocess.run([nd, "inspect", corpus, "--json"], capture_output=True, text=True, check=False)
    descriptions = [json.loads(line) for line in inspection.stdout.splitlines()]
    return [Path(description["path"]) for description in descriptions if description.get("format") == "model"]


def recorded_outputs(corpus: Path, nd: Callable[..., str]) -> Iterator[Case]:
    """The outputs that DL4J's own regression and integration tests keep."""

    def load(path: Path) -> Floats:
        nd("convert", path, "recorded.npy", "--dtype", "float32", "--force")
        return np.asarray(np.load("recorded.npy"), np.float32)

    (regression,) = corpus.glob("**/regression_testing")
    for model in sorted(regression.glob("*/Synthetic*_100b[46].bin")):
        if "put_" not in model.name:
            x, y = (load(model.with_name(model.name.replace("_", f"_{part}_"))) for part in ["Input", "Output"])
            yield Case(model, [([x], [y])])
    upsampling = regression / "100a/upsampling"
    yield Case(upsampling / "net.bin", [([load(upsampling / "in.bin")], [load(upsampling / "out.bin")])])

    (tests,) = corpus.glob("**/dl4j-integration-tests")
    moon = np.loadtxt(tests / "data/moon_data_eval.csv", delimiter=",")[:, 1:3]
    series = np.stack([np.loadtxt(tests / f"data/uci_seq/train/features/{i}.csv") for i in range(10)])[:, None]
    known: list[tuple[str, list[Any]]] = [
        ("MLPMoon", [moon[:1], moon[:10]]),
        ("RnnCsvSequenceClassification1", [(series - 28.97978) / 10.49871]),
        ("RnnCsvSequenceClassification2", [(series + 5.11493) / 65.23715]),
        ("Cnn3dSynthetic", [uniform(2 * 3 * 8**3).reshape(2, 3, 8, 8, 8)]),
    ]
    for name, inputs in known:
        outputs = [load(tests / name / f"predictions/output_{index}_0.bin") for index in range(len(inputs))]
        runs = [([x.astype(np.float32)], [y]) for x, y in zip(inputs, outputs, strict=True)]
        yield Case(tests / name / "Model_RANDOM_INIT_UNTRAINED.zip", runs)


def uniform(count: int) -> Floats:
    """ND4J's random numbers for the seed 12345."""
    seed, values = 12345 ^ 0xFFFFFFFFDEADBEEF, []
    for index in range(2, count + 2):
        a = 12345 | index * (seed + 24243287)
        b = seed ^ index * (a + 723829)
        mixed = (a ^ b) * 0x9E3779BB % 2**32
        values.append((mixed << 5 | mixed >> 27) * 5 % 2**32 / (2**32 - 1))
    return np.array(values, np.float32)
