"""Models for the tests of PyTorch: DL4J's, and small ones of a few settings."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

import nd4py
from golden import Fixture, fixture, fixtures_of

# Those for which DL4J recorded an output.
RECORDED = [
    file
    for family in ("layers", "between-layers", "models")
    for file in fixtures_of(family)
    if file.report.get("computed", {}).get("tensors")
]


def title(file: Fixture) -> str:
    return f"{file.release}/{file.path.stem}"


def load(file: Fixture) -> nd4py.Model:
    return nd4py.Model.load(file.path, written_by=file.release)


def inputs_of(file: Fixture) -> list[Tensor]:
    return [torch.from_numpy(x) for x in file.arrays("inputs").values()]


def specimen(name: str, family: str = "layers") -> tuple[nd4py.Model, list[Tensor]]:
    file = fixture(family, f"{name}.zip")
    return load(file), inputs_of(file)


def as_tuple(outputs: Any) -> tuple[Any, ...]:
    return outputs if isinstance(outputs, tuple) else (outputs,)


def assert_predicts_alike(module: nn.Module, model: nd4py.Model, inputs: list[Tensor]) -> None:
    predictions = model.predict(*(x.numpy() for x in inputs))
    for output, prediction in zip(as_tuple(module(*inputs)), as_tuple(predictions), strict=True):
        np.testing.assert_allclose(output.detach().float().numpy(), prediction, rtol=1e-5, atol=1e-5, strict=True)


def train(module: nn.Module, inputs: list[Tensor]) -> None:
    """Two steps toward random targets. The module ends in eval mode."""
    torch.manual_seed(1)
    module.train()
    for rate in (0.02, 0.01):
        module.zero_grad()
        outputs = as_tuple(module(*inputs))
        loss = torch.stack([(output - torch.rand_like(output)).square().mean() for output in outputs]).sum()
        if loss.requires_grad:
            torch.autograd.backward(loss)
        with torch.no_grad():
            for parameter in module.parameters():
                if parameter.grad is not None:
                    parameter.sub_(rate * parameter.grad.sign())
    module.eval()


def layer(name: str, **settings: Any) -> dict[str, Any]:
    return {"@class": f"org.deeplearning4j.nn.conf.{name}", **settings}


def activation(name: str, **settings: Any) -> dict[str, Any]:
    return {"@class": f"org.nd4j.linalg.activations.impl.Activation{name}", **settings}


def chain(*layers: dict[str, Any], **params: Any) -> nd4py.Model:
    """A model of 1.0.0-M2.1. `_0_W` stands for the parameter `0_W`."""
    config = {"dataType": "FLOAT", "confs": [{"layer": settings} for settings in layers]}
    named = {name.removeprefix("_"): np.asarray(values, np.float32) for name, values in params.items()}
    return nd4py.Model(config, named, written_by="1.0.0-M2.1")
