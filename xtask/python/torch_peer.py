"""The PyTorch recipe against what DL4J computed for the fixtures. Run it in an empty folder."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import torch

import recipes

FIXTURES = Path(__file__).parents[2] / "fixtures"
RECIPE = recipes.run("python.md", "PyTorch")


def tensor(report: dict[str, Any], part: str) -> torch.Tensor:
    (array,) = report[part]["tensors"].values()
    return torch.tensor(array["values"], dtype=torch.float32).reshape(array["shape"])


def forward(name: str, weights: Any, x: torch.Tensor) -> torch.Tensor:
    """The network of the fixture of this name."""
    dense = RECIPE["dense"]
    if name == "batch-norm":
        x = RECIPE["batch_norm"](weights, "1", torch.nn.BatchNorm1d, eps=0.01)(dense(weights, "0")(x).tanh())
    elif name == "convolution":
        x = RECIPE["convolution"](weights, "0", padding=(1, 0))(x).tanh()
        x = torch.nn.functional.max_pool2d(x, (2, 2), (2, 1)).flatten(1)
    else:
        x = RECIPE["lstm"](weights, "0")(x.permute(0, 2, 1))[0].amax(1)
    output: torch.Tensor = dense(weights, "2")(x).softmax(1)
    return output


def main() -> None:
    for release in ["1.0.0-M2.1", "1.0.0-beta3"]:
        reports = json.loads((FIXTURES / release / "layers.json").read_text())
        for name in ["batch-norm", "convolution", "lstm"]:
            model = FIXTURES / release / "layers" / f"{name}.zip"
            report = reports[f"{name}.zip"]
            subprocess.run([sys.argv[1], "convert", model, "weights.npz", "--force"], check=True)

            weights = recipes.run("python.md", "NumPy")["weights"]
            output = forward(name, weights, tensor(report, "inputs"))
            torch.testing.assert_close(output, tensor(report, "computed"), rtol=0, atol=1e-6, msg=f"{release} {name}")


if __name__ == "__main__":
    main()
