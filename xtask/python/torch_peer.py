"""`Model.to_torch` and `Model.update_from_torch`, against real DL4J. Run it in an empty folder.

Takes `nd`, a step, the folder where DL4J left its models, and maybe a folder of real models. The step `train` compares
each module with what DL4J recorded, trains it, and saves the model for DL4J. `compare` judges what DL4J made of those.
"""

import json
import re
import subprocess
import sys
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import nd4py
import numpy as np
import torch
from torch import nn

from onnx_cases import Case, Floats, arrays, real_models, recorded_outputs, zoo

ND = sys.argv[1]
JUDGE = "1.0.0-M2.1"
BOUND = 1e-5
# Some of DL4J's test models give outputs in the thousands, where float32 is coarser than the bound.
LAST_BITS = 2 * float(np.finfo(np.float32).eps)
STEPS = 3
# Their flattening is missing or states wrong sides, so today's DL4J throws, trained or not. `predict` judges them.
BEYOND_THE_JUDGE = {f"{release}_ModelSerializer_Regression_CNN_1.zip" for release in ("050", "071", "080")}


def nd(*arguments: str | Path) -> str:
    return subprocess.run([ND, *arguments], capture_output=True, text=True, check=True).stdout


def composed(folder: Path) -> Iterator[Case]:
    """Without the runs that have NaN, for which PyTorch's own rules hold."""
    for name, report in json.loads((folder / "composed.json").read_text()).items():
        first = report["runs"][0]
        yield Case(folder / f"{name}.zip", [(arrays(first["inputs"]), arrays(first["outputs"]))])


def run(module: nn.Module, inputs: list[Floats]) -> list[torch.Tensor]:
    outputs = module(*map(torch.from_numpy, inputs))
    return list(outputs) if isinstance(outputs, tuple) else [outputs]


def predict(module: nn.Module, inputs: list[Floats]) -> list[Floats]:
    return [output.detach().numpy() for output in run(module, inputs)]


def compare(actual: list[Floats], expected: list[Floats]) -> None:
    for ours, theirs in zip(actual, expected, strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=LAST_BITS, atol=BOUND, strict=True)


def guess_inputs(model: nd4py.Model) -> list[Floats]:
    """Tries one side after another, since no model says how large its images are."""
    random = np.random.default_rng(1)
    for side in [*range(8, 0, -1), *range(9, 257)]:
        shapes = [[size or side for size in (declared.shape or (None, None))[1:]] for declared in model.inputs]
        inputs = [random.random([2, *shape], dtype=np.float32) for shape in shapes]
        try:
            model.predict(*inputs)
        except nd4py.MismatchError:
            continue
        return inputs
    raise AssertionError("no input fits")


def train(module: nn.Module, inputs: list[Floats]) -> None:
    """Some steps toward random targets."""
    torch.manual_seed(1)
    optimizer = torch.optim.Adam([{"params": list(module.parameters())}], lr=1e-3)
    # Batch normalization cannot be trained on one example.
    module.train(len(inputs[0]) > 1)
    for _ in range(STEPS):
        optimizer.zero_grad()
        losses = [(output - torch.rand_like(output)).square().mean() for output in run(module, inputs)]
        loss = torch.stack(losses).sum()
        if loss.requires_grad:
            torch.autograd.backward(loss)
            optimizer.step()
    module.eval()


def without_user_schedules(model: nd4py.Model) -> nd4py.Model:
    """DL4J cannot load a model without the Java class of its learning rate's schedule."""

    def cleaned(fields: dict[str, Any]) -> dict[str, Any]:
        schedule = fields.get("learningRateSchedule") or {}
        is_users = not schedule.get("@class", "org.nd4j.").startswith("org.nd4j.")
        return {**fields, "learningRateSchedule": None} if is_users else fields

    config = json.loads(json.dumps(model.config), object_hook=cleaned)
    return model if config == model.config else nd4py.Model(config, model.params)


def hand_in(model: nd4py.Model, module: nn.Module, inputs: list[Floats], path: Path) -> None:
    """Saves a model for DL4J, with its inputs and with what PyTorch gives for them."""
    without_user_schedules(model).save(path.with_suffix(".zip"), release=JUDGE)
    nd4py.MultiDataSet(inputs, inputs).save(path.with_suffix(".bin"))
    np.savez(path.with_suffix(".npz"), *predict(module, inputs))


def check(case: Case, path: Path) -> str:
    """A case without runs is a real model, for which DL4J is asked also before the training."""
    is_judges = case.model.is_relative_to(path.parents[1])
    model = nd4py.Model.load(case.model, written_by=JUDGE if is_judges else None)
    try:
        module = model.to_torch()
        for inputs, outputs in case.runs:
            compare(predict(module, inputs), outputs)
    except (nd4py.Error, RuntimeError):
        # Only what cannot be predicted either may be refused.
        try:
            model.predict(*(case.runs[-1][0] if case.runs else guess_inputs(model)))
        except nd4py.Error as refusal:
            if re.search(r"layer \S+ \(", str(refusal)):
                return "are refused by name"
        raise

    # DL4J's `output()` leaves the normalizer to its caller.
    module = model.to_torch(normalize=False)
    inputs = case.runs[-1][0] if case.runs else guess_inputs(model)
    has_judge = case.model.name not in BEYOND_THE_JUDGE
    if has_judge and not case.runs:
        hand_in(model, module, inputs, path.with_name(f"{path.name}-untrained"))
    train(module, inputs)
    model.update_from_torch(module)
    if not has_judge:
        compare(predict(module, inputs), [model.predict(*inputs)])
        return "are trained, with only `predict` to judge"
    hand_in(model, module, inputs, path)
    return "are trained"


def train_all(folder: Path) -> list[str]:
    groups = {"models of DL4J": list(zoo(folder)), "composed networks": list(composed(folder / "composed"))}
    for corpus in map(Path, sys.argv[4:]):
        groups["models with recorded outputs"] = list(recorded_outputs(corpus, nd))
        groups["real models"] = [Case(model, []) for model in real_models(corpus, ND)]

    (folder / "trained").mkdir()
    faults = []
    for group, cases in groups.items():
        outcomes: Counter[str] = Counter()
        for index, case in enumerate(cases):
            name = re.sub(r"\W", "-", f"{group} {index} {case.model.stem}")
            try:
                outcomes[check(case, folder / "trained" / name)] += 1
            except Exception as error:  # noqa: BLE001
                faults.append(f"{case.model}: {error!r}")
        print(f"PyTorch: of {len(cases)} {group},", "; ".join(f"{n} {what}" for what, n in outcomes.most_common()))
    return faults


def compare_all(folder: Path) -> list[str]:
    reruns = json.loads((folder / "trained/rerun.json").read_text())
    faults = []
    for path in sorted(folder.glob("trained/*.npz")):
        rerun = reruns[path.stem]
        try:
            if "error" in rerun:
                raise RuntimeError(rerun["error"])
            with np.load(path) as outputs:
                compare(list(outputs.values()), arrays(rerun))
        except (AssertionError, RuntimeError) as error:
            faults.append(f"{path.with_suffix('.zip')}: {error}")
    print(f"PyTorch: DL4J {JUDGE} gives its outputs for {len(reruns) - len(faults)} of {len(reruns)} models")
    return faults


def main() -> None:
    warnings.simplefilter("ignore", nd4py.NdWarning)
    np.set_printoptions(threshold=8)
    step = {"train": train_all, "compare": compare_all}[sys.argv[2]]
    if faults := step(Path(sys.argv[3])):
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
