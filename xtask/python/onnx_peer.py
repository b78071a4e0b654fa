"""Our ONNX exports in onnxruntime, and `nd predict`, against what DL4J computed. Run it in an empty folder.

Takes `nd`, the folder where each release left its predictions, and maybe a folder of real models.
Prints the table of the classes that were tried.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime

import recipes
from onnx_cases import Case, Floats, real_models, recorded_outputs, zoo

ND = sys.argv[1]
BOUND = 1e-5


def nd(*arguments: str | Path) -> str:
    done = subprocess.run([ND, *arguments], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(done.stderr.strip())
    return done.stdout


def session(model: Path, graph: Path, options: list[str]) -> Any:
    nd("convert", model, graph, *options)
    onnx.checker.check_model(graph, full_check=True)
    return onnxruntime.InferenceSession(graph)


def run(engine: Any, inputs: list[Floats]) -> list[Floats]:
    names = [declared.name for declared in engine.get_inputs()]
    return list(engine.run(None, dict(zip(names, inputs, strict=True))))


def predict(model: Path, inputs: list[Floats], folder: Path, options: list[str]) -> list[Floats]:
    paths = [folder / f"{index}.npy" for index in range(len(inputs))]
    for path, x in zip(paths, inputs, strict=True):
        np.save(path, x)
    nd("predict", model, *paths, "--output", folder / "out.npz", "--force", *options)
    with np.load(folder / "out.npz") as outputs:
        return [outputs[f"output_{index}"] for index in range(len(outputs))]


def compare(actual: list[Floats], expected: list[Floats]) -> None:
    for ours, theirs in zip(actual, expected, strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=BOUND, strict=True)


def check(case: Case) -> str | None:
    """What went wrong, if anything."""
    with tempfile.TemporaryDirectory() as folder:
        stage = "onnxruntime"
        try:
            engine = session(case.model, Path(folder, "model.onnx"), case.options + case.export_options)
            for inputs, outputs in case.runs:
                compare(run(engine, inputs), outputs)
            stage = "nd predict"
            for inputs, outputs in case.runs:
                compare(predict(case.model, inputs, Path(folder), case.options), outputs)
        except Exception as error:  # noqa: BLE001
            return f"{case.model} in {stage}: {error}"
    return None


def guesses(engine: Any) -> Iterator[list[Floats]]:
    """Inputs of one side after another, since no model says how large its images are."""
    random = np.random.default_rng(1)
    for side in [*range(8, 257), *range(1, 8)]:
        declared_shapes = [declared.shape[1:] for declared in engine.get_inputs()]
        shapes = [[size if isinstance(size, int) else side for size in shape] for shape in declared_shapes]
        yield [random.random([2, *shape], dtype=np.float32) for shape in shapes]


def check_real(model: Path, refused: list[Path]) -> str | None:
    """Nobody recorded this model's outputs, so the two engines must agree with each other."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            engine = session(model, Path(folder, "model.onnx"), [])
            for inputs in guesses(engine):
                try:
                    outputs = run(engine, inputs)
                except Exception:  # noqa: BLE001, S112
                    continue
                for ours, theirs in zip(predict(model, inputs, Path(folder), []), outputs, strict=True):
                    np.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=BOUND, strict=True)
                return None
        except Exception as error:  # noqa: BLE001
            if not re.search("defined by Java code|without its statistics", str(error)):
                return f"{model}: {error}"
            refused.append(model)
            return None
    return f"{model}: no input runs"


def class_list(cases: list[Case]) -> str:
    """Every case has passed in both engines by now."""
    classes = set()
    for case in cases:
        for layer in json.loads(nd("inspect", case.model, "--json"))["layers"]:
            classes.update(re.findall(r"\w+", f"{layer['type']} {layer.get('preprocessor') or ''}"))
    kinds = {
        "Vertices": {name for name in classes if name.endswith("Vertex")},
        "Preprocessors": {name for name in classes if name.lower().endswith("preprocessor")},
    }
    kinds = {"Layers and wrappers": classes.difference(*kinds.values()), **kinds}
    rows = [f"| {kind} | {', '.join(f'`{name}`' for name in sorted(names))} |\n" for kind, names in kinds.items()]
    return "| Kind | Classes |\n| --- | --- |\n" + "".join(rows)


def check_recipe(case: Case) -> None:
    inputs, outputs = case.runs[0]
    (features,) = inputs
    (expected,) = outputs
    nd("convert", case.model, "model.onnx", "--external-data")
    np.save("features.npy", features)
    np.testing.assert_allclose(recipes.run("python.md", "onnxruntime")["predictions"], expected, rtol=0, atol=BOUND)


def main() -> None:
    onnxruntime.set_default_logger_severity(4)
    cases = list(zoo(Path(sys.argv[2])))
    recorded = [case for corpus in sys.argv[3:] for case in recorded_outputs(Path(corpus), nd)]
    models = [model for corpus in sys.argv[3:] for model in real_models(Path(corpus), ND)]
    refused: list[Path] = []
    with ThreadPoolExecutor(3) as pool:
        outcomes = [*pool.map(check, cases + recorded), *pool.map(lambda model: check_real(model, refused), models)]
    faults = [fault for fault in outcomes if fault]
    if faults:
        sys.exit("\n".join(faults))
    check_recipe(next(case for case in cases if case.model.name == "standardize.zip"))
    real = f"{len(models) - len(refused)} real models run and {len(refused)} cannot"
    print(f"{len(cases)} models of DL4J and {len(recorded)} recorded outputs agree; {real}")
    print(class_list(cases), end="")


if __name__ == "__main__":
    main()
