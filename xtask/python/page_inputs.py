"""Files of each kind for the pages to show, with known faults. They are made in the current folder."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]

HOSTILE = "</script><img src=x onerror=\"document.title='taken'\"><!--"
CLASSES = [30, 20, 10]
rng = np.random.default_rng(1)


def nd(*arguments: str | Path, statuses: tuple[int, ...] = (0,)) -> str:
    done = subprocess.run([sys.argv[1], *arguments], capture_output=True, text=True, check=False)
    assert done.returncode in statuses, (arguments, done.returncode, done.stderr)
    return done.stdout


def inspect(path: str | Path, *flags: str) -> Any:
    return json.loads(nd("inspect", path, "--json", *flags))


def save_arrays(name: str, arrays: Arrays) -> Path:
    path = Path(f"{name}.npz")
    np.savez(path, allow_pickle=False, **arrays)
    return path


def random_weights(configuration: Path) -> Arrays:
    shapes = {tensor["name"]: tensor["shape"] for tensor in inspect(configuration)["tensors"]}
    return {name: rng.normal(0, 0.1, shape).astype("float32") for name, shape in shapes.items()}


def pack(path: str | Path, configuration: Path, weights: Arrays, *flags: str | Path) -> None:
    nd("model", "pack", path, "--config", configuration, "--weights", save_arrays("weights", weights), *flags)


def make_resnets(configuration: Path) -> None:
    """`resnet.zip`, and `tuned.zip`, in which the last layer's weights have grown by a quarter."""
    weights = random_weights(configuration)
    pack("resnet.zip", configuration, weights)
    last = inspect(configuration)["outputs"][0]
    pack("tuned.zip", configuration, weights | {f"{last}_W": weights[f"{last}_W"] * 1.25})


def make_sick_model(fixtures: Path) -> None:
    """Layer 0 has a dead unit, layer 1 has NaN, and the normalizer's feature 2 never varied."""
    configuration = Path("dense.json")
    configuration.write_text(nd("inspect", fixtures / "models/with-normalizer.zip", "--config"))
    weights = random_weights(configuration)
    weights["0_W"][:, 1] = 0
    weights["1_W"][2, 0] = np.nan
    np.save("fitted.npy", np.array([[1, 2, 7, 4], [2, 4, 7, 1]], "float32"))
    nd("normalizer", "fit", "fitted.npy", "--kind", "standardize", "--output", "normalizer.bin")
    pack("sick.zip", configuration, weights, "--normalizer", "normalizer.bin")


def make_checkpoints(fixtures: Path) -> None:
    """Only layer 0 moves: it doubles from each checkpoint to the next."""
    configuration = Path("checkpoint.json")
    configuration.write_text(nd("inspect", fixtures / "layers/dense.zip", "--config"))
    weights = random_weights(configuration)
    folder = Path("checkpoints")
    folder.mkdir()

    lines = ["checkpointNum,timestamp,iteration,epoch,modelType,filename"]
    for number in range(4):
        name = f"checkpoint_{number}_MultiLayerNetwork.zip"
        pack(folder / name, configuration, weights | {key: weights[key] * 2**number for key in ["0_W", "0_b"]})
        lines.append(f"{number},{1000 * number},{100 * number},{number},MultiLayerNetwork,{name}")
    (folder / "checkpointInfo.txt").write_text("\n".join(lines) + "\n")


def make_data_sets() -> None:
    """Each has as many examples of each class as `CLASSES` says."""
    classes = rng.permutation(np.repeat(range(len(CLASSES)), CLASSES))
    labels = np.eye(len(CLASSES))[classes]
    count = len(classes)

    steps = np.arange(40)
    waves = np.sin(steps * (classes[:, None, None] + 1) / 6 + np.arange(3)[:, None])
    mask = steps < rng.integers(12, 41, count)[:, None]
    rows, columns = np.mgrid[-1:1:24j, -1:1:24j]
    rings = np.cos(np.hypot(rows, columns) * (classes[:, None, None, None] + 1) * 4 + np.arange(3)[:, None, None])

    data_sets: dict[str, Arrays] = {
        "rows": {"features": rng.normal(classes[:, None] * 2, 1, (count, 6)), "labels": labels},
        "sequences": {"features": waves * mask[:, None], "labels": labels, "features_mask": mask.astype(float)},
        "pictures": {"features": rings + rng.normal(0, 0.1, rings.shape), "labels": labels},
    }
    for name, arrays in data_sets.items():
        nd("convert", save_arrays(name, arrays), f"{name}.bin", "--to", "dataset")


def make_vectors(name: str, words: list[str]) -> None:
    """The words lie in five clusters."""
    centers = rng.normal(size=(5, 16))
    vectors = centers[np.arange(len(words)) % 5] + rng.normal(0, 0.6, (len(words), 16))
    nd("convert", save_arrays(name, {"vectors": vectors.astype("float32"), "words": np.array(words)}), f"{name}.zip")


def make_hostile(fixtures: Path) -> None:
    """A layer, a word, a column and a class that are all named as an attack."""
    graph = fixtures / "layers/graph.zip"
    name = json.dumps(inspect(graph)["layers"][0]["name"])
    configuration = Path("hostile.json")
    configuration.write_text(nd("inspect", graph, "--config").replace(name, json.dumps(HOSTILE)))
    pack("hostile-layer.zip", configuration, random_weights(configuration))

    make_vectors("hostile-word", [HOSTILE, "b", "c"])
    cell = '"{}"'.format(HOSTILE.replace('"', '""'))
    Path("hostile-column.csv").write_text(f"{cell},b,class\n1,2,{cell}\n3,4,other\n")
    nd("dataset", "pack", "hostile-column.csv", "hostile-class.bin", "--label-column", "class", "--one-hot")


def make_all(fixtures: Path, resnet: Path) -> None:
    make_resnets(resnet)
    make_sick_model(fixtures)
    make_checkpoints(fixtures)
    make_data_sets()
    make_vectors("words", [f"word{number}" for number in range(300)])
    make_hostile(fixtures)
    np.save("array.npy", np.sin(np.outer(np.linspace(0, 4, 300), np.linspace(-3, 3, 500))))
    Path("cut.zip").write_bytes((fixtures / "models/adam.zip").read_bytes()[:-400])
