"""Has PyTorch export networks as ONNX, each with inputs and with the outputs that it computes.

Usage: torch_exports.py ND small|torchvision|fixtures FOLDER
"""

import json
import logging
import sys
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from torch_networks import Case, Formula, all_cases


@dataclass(frozen=True)
class Style:
    """One way to call the exporter."""

    is_dynamo: bool
    opset: int
    # None for a symbolic batch.
    batch: int | None

    def __str__(self) -> str:
        exporter = "dynamo" if self.is_dynamo else "script"
        return f"{exporter}-{self.opset}-{self.batch or 'any'}"


SCRIPT_STYLES = [Style(False, 11, 1), Style(False, 13, 2), Style(False, 20, None)]
# This exporter takes seconds for a network, so the networks take turns with its styles.
DYNAMO_STYLES = [Style(True, 18, None), Style(True, 23, 1), Style(True, 20, 2)]
# It fails where all steps of a recurrent layer go on to a product, and on the final states of a stack.
BEYOND_DYNAMO = {"tagger", "simple-rnn", "convolution-and-lstm", "final-states"}
FIXTURES = {
    "classifier": Style(True, 23, None),
    "composed-activations": Style(False, 17, None),
    "lenet": Style(False, 11, 1),
    "padded": Style(False, 13, None),
    "decoder": Style(True, 18, 1),
    "text": Style(True, 20, 1),
    "final-states": Style(False, 17, None),
    "simple-rnn": Style(False, 14, 2),
    "towers": Style(True, 18, None),
}


def inputs_of(case: Case, batch: int, added_cells: int = 0) -> tuple[Tensor, ...]:
    inputs = []
    for example_shape in case.shapes:
        shape = list(example_shape)
        shape.insert(case.batch_axis, batch)
        for axis in case.open_axes:
            shape[axis] += added_cells
        is_index = case.vocabulary is not None
        inputs.append(torch.randint(case.vocabulary or 0, shape) if is_index else torch.randn(shape))
    return tuple(inputs)


def export(case: Case, style: Style, path: Path) -> None:
    names = [f"x{index}" for index in range(len(case.shapes))]
    axes = {case.batch_axis: "batch"} | {axis: f"side{axis}" for axis in case.open_axes}
    options: dict[str, object] = {}
    if style.batch is None and style.is_dynamo:
        # This exporter writes a recurrent layer only for the steps of its example.
        has_recurrence = any(isinstance(layer, nn.RNNBase) for layer in case.module.modules())
        open_axes = [case.batch_axis] if has_recurrence else list(axes)
        shapes = tuple(dict.fromkeys(open_axes, torch.export.Dim.DYNAMIC) for _ in names)
        options["dynamic_shapes"] = (shapes,) if isinstance(case.module, Formula) else shapes
    elif style.batch is None:
        options["dynamic_axes"] = dict.fromkeys(names, axes)
    torch.onnx.export(
        case.module,
        inputs_of(case, style.batch or 2),
        path,
        input_names=names,
        opset_version=style.opset,
        dynamo=style.is_dynamo,
        verbose=False,
        **options,
    )


def unsettle_statistics(module: nn.Module) -> None:
    """A fresh batch normalization does nothing, and would hide any fault."""
    for layer in module.modules():
        if isinstance(layer, nn.BatchNorm1d | nn.BatchNorm2d):
            layer.running_mean.uniform_(-0.2, 0.2)
            layer.running_var.uniform_(0.7, 1.3)
            layer.weight.uniform_(0.7, 1.3)
            layer.bias.uniform_(-0.2, 0.2)


def fit_statistics(case: Case) -> None:
    """Without statistics of its own activations, a deep network forgets its input."""
    for layer in case.module.modules():
        if isinstance(layer, nn.BatchNorm2d):
            layer.momentum = 1.0
    case.module.train()(*inputs_of(case, 2))


def record(case: Case, style: Style, folder: Path, batch: int = 3) -> dict[str, object]:
    """Writes the graph, and an npz with a run on other sizes than the export saw."""
    name = f"{case.name}-{style}"
    case.module.eval()
    export(case, style, folder / f"{name}.onnx")

    has_open_sides = style.batch is None and not style.is_dynamo
    inputs = inputs_of(case, batch, added_cells=3 if has_open_sides else 0)
    result = case.module(*inputs)
    outputs = result if isinstance(result, tuple) else (result,)
    arrays = {f"input_{index}": x.float().numpy() for index, x in enumerate(inputs)}
    arrays |= {f"output_{index}": y.detach().numpy() for index, y in enumerate(outputs)}
    np.savez(folder / f"{name}.npz", **arrays)
    return {"name": name, "is_chain": case.is_chain}


def small(folder: Path) -> list[dict[str, object]]:
    records = []
    for index, case in enumerate(seeded_cases()):
        styles = list(SCRIPT_STYLES)
        if case.name not in BEYOND_DYNAMO:
            styles.append(DYNAMO_STYLES[index % len(DYNAMO_STYLES)])
        for style in styles:
            # DL4J has other code for one example than for several.
            records.append(record(case, style, folder, batch=1 if style.batch == 2 else 3))
    return records


def torchvision_models(folder: Path) -> list[dict[str, object]]:
    from torchvision import models

    records = []
    for name, is_chain, style in [
        # onnxscript 0.5 gives one bias to two convolutions that read the same input.
        ("resnet18", False, Style(False, 20, None)),
        ("mobilenet_v2", False, Style(False, 17, None)),
        ("vgg11", True, Style(False, 17, 1)),
        ("squeezenet1_0", False, Style(True, 20, None)),
    ]:
        torch.manual_seed(1)
        case = Case(name, models.get_model(name), [(3, 224, 224)], is_chain)
        with torch.no_grad():
            unsettle_statistics(case.module)
            fit_statistics(case)
        records.append(record(case, style, folder, batch=1))
    return records


def fixtures(folder: Path) -> list[dict[str, object]]:
    cases = [case for case in seeded_cases() if case.name in FIXTURES]
    records = [record(case, FIXTURES[case.name], folder) for case in cases]

    refused = Formula(
        lambda m, x: m.block(m.second(m.first(x)[0])[0]),
        first=nn.GRU(2, 2, batch_first=True),
        second=nn.GRU(2, 2, batch_first=True),
        block=nn.TransformerEncoderLayer(2, 1, 2, batch_first=True),
    )
    export(Case("refused", refused.eval(), [(3, 2)]), Style(False, 17, 1), folder / "refused.onnx")

    # Dynamo notes the file and the line of each node's source.
    for path in folder.glob("*dynamo*.onnx"):
        model = onnx.load(path, load_external_data=False)
        for node in model.graph.node:
            node.ClearField("metadata_props")
        onnx.save(model, path)
        data = path.with_suffix(".onnx.data")
        if data.stat().st_size == 0:
            data.unlink()
    return records


def seeded_cases() -> list[Case]:
    cases = all_cases()
    with torch.no_grad():
        for case in cases:
            unsettle_statistics(case.module)
    return cases


def main() -> None:
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    _, _, group, folder = sys.argv
    write = {"small": small, "torchvision": torchvision_models, "fixtures": fixtures}[group]
    records = write(Path(folder))
    (Path(folder) / "cases.json").write_text(json.dumps(records, indent=1) + "\n")


if __name__ == "__main__":
    main()
