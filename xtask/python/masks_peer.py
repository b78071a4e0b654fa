"""Masks, inner layers and steps, in `nd predict` and exported in onnxruntime, against what DL4J computed.

Takes `nd`, and the folder that has a folder for each release. Every chosen network must agree.
One that was composed at random may be refused by name instead.
"""

import json
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from composed_peer import export_options, is_refusal_by_name
from onnx_cases import Floats, arrays
from onnx_peer import compare, nd, session

Named = dict[str, Floats]

# Refusing is allowed, but refusing much would hide what this is here to find.
MOST_REFUSED = 0.15


def named(report: dict[str, Any]) -> Named:
    return dict(zip(report["tensors"], arrays(report), strict=True))


def with_prefix(given: Named, prefix: str) -> dict[int, Floats]:
    """The arrays named `prefix_0`, `prefix_1` and so on, by their number."""
    numbered = {}
    for name, values in given.items():
        start, _, number = name.rpartition("_")
        if start == prefix:
            numbered[int(number)] = values
    return numbered


@dataclass
class Subject:
    model: Path
    folder: Path
    options: list[str]

    def predict(self, given: Named, *options: str | Path) -> list[Floats]:
        """Labels masks can come only in a data set. Without them, each array has a file of its own."""
        files: list[str | Path] = []
        if with_prefix(given, "labels_mask"):
            files.append(self.save("data.npz", given))
        else:
            files += [self.save(f"{name}.npz", {"x": x}) for name, x in with_prefix(given, "features").items()]
            for number, mask in with_prefix(given, "features_mask").items():
                files += ["--mask", self.save(f"mask_{number}.npz", {f"features_mask_{number}": mask})]
        nd("predict", self.model, *files, "--output", self.folder / "out.npz", "--force", *self.options, *options)
        return list(self.load("out.npz").values())

    def export(self, given: Named, *options: str) -> Any:
        shapes = export_options(list(with_prefix(given, "features").values()))
        (self.folder / "model.onnx").unlink(missing_ok=True)
        return session(self.model, self.folder / "model.onnx", [*self.options, *shapes, *options])

    def save(self, name: str, values: dict[str, Any]) -> Path:
        np.savez(self.folder / name, **values)
        return self.folder / name

    def load(self, name: str) -> Named:
        with np.load(self.folder / name) as values:
            return dict(values)


def masked_feed(engine: Any, given: Named) -> Named:
    """An exported graph takes a mask for each sequence, so ones stand for one that is not given."""
    declared = [entry.name for entry in engine.get_inputs()]
    inputs = with_prefix(given, "features")
    masks = with_prefix(given, "features_mask")
    feed = {declared[number]: x for number, x in inputs.items()}
    for number, x in inputs.items():
        name = f"{declared[number]}_mask"
        if name in declared:
            feed[name] = masks.get(number, np.ones((x.shape[0], x.shape[-1]), np.float32))

    optional = [entry.name for entry in engine.get_overridable_initializers()]
    for number, mask in with_prefix(given, "labels_mask").items():
        name = f"{engine.get_outputs()[number].name}_mask"
        if name in optional:
            feed[name] = mask
    return feed


def fits(array: Floats, declared: list[int | str]) -> bool:
    sides = zip(array.shape, declared, strict=False)
    return array.ndim == len(declared) and all(isinstance(wanted, str) or side == wanted for side, wanted in sides)


def has_exported_form(engine: Any, given: Named) -> bool:
    """A graph takes each mask in one form: none for each cell of a sequence, or for rows beside sequences."""
    names = [entry.name for entry in engine.get_inputs()]
    shapes = {entry.name: entry.shape for entry in engine.get_inputs()}
    masks = with_prefix(given, "features_mask")
    takes_all = all(fits(mask, shapes.get(f"{names[number]}_mask", [])) for number, mask in masks.items())
    return takes_all and all(mask.ndim == 2 for mask in with_prefix(given, "labels_mask").values())


def check_calls(subject: Subject, calls: list[dict[str, Any]], *options: str) -> None:
    engine = subject.export(named(calls[0]["given"]), "--masks", *options)
    if subject.model.parent.name == "chosen":
        assert has_exported_form(engine, named(calls[0]["given"])), "the graph does not take the usual masks"
    for call in calls:
        given, expected = named(call["given"]), arrays(call["computed"])
        compare(subject.predict(given, *options), expected)
        if has_exported_form(engine, given):
            compare(engine.run(None, masked_feed(engine, given)), expected)


def check_inner_layers(subject: Subject, call: dict[str, Any]) -> None:
    check_calls(subject, [call], *(word for layer in call["layers"] for word in ("--layer", layer)))


def compare_states(ours: Named, theirs: Named) -> None:
    assert ours.keys() == theirs.keys(), f"the state has {list(ours)}, and not {list(theirs)}"
    compare([ours[name] for name in theirs], list(theirs.values()))


def without_single_axes(outputs: list[Floats]) -> list[Floats]:
    return [output.squeeze() for output in outputs]


def check_steps(subject: Subject, calls: list[dict[str, Any]]) -> None:
    engine = subject.export(named(calls[0]["given"]), "--state")
    declared = engine.get_inputs()
    examples = {name: state.shape[0] for name, state in named(calls[0]["computed"]["state"]).items()}
    state = {e.name: np.zeros((examples[e.name], e.shape[1]), np.float32) for e in declared if e.name in examples}

    file = subject.folder / "state.npz"
    for call in calls:
        given = named(call["given"])
        expected, expected_state = arrays(call["computed"]["outputs"]), named(call["computed"]["state"])
        resuming: list[str | Path] = ["--state-in", file] if file.exists() else []
        compare(subject.predict(given, "--state-out", file, *resuming), expected)
        compare_states(subject.load(file.name), expected_state)

        # In a graph, a single step has its axis too.
        steps = zip(declared, given.values(), strict=False)
        feed = {entry.name: np.atleast_3d(x) if len(entry.shape) == 3 else x for entry, x in steps} | state
        compare(without_single_axes(engine.run(None, feed)[: len(expected)]), without_single_axes(expected))
        state = dict(zip(state, engine.run([f"{name}_next" for name in state], feed), strict=True))
        compare_states(state, expected_state)


def is_refusal(error: Exception) -> bool:
    """DL4J reads past a mask that does not fit its input, where nd names both shapes."""
    return is_refusal_by_name(error) or (isinstance(error, RuntimeError) and "the mask of" in str(error))


def check(model: Path, report: dict[str, Any]) -> list[str]:
    """The parts of the report that agree. A fault starts with the model's path."""
    is_chosen = model.parent.name == "chosen"
    checks: dict[str, Callable[[Subject], None]] = {
        "masked": lambda subject: check_calls(subject, report["masked"]),
        "inner": lambda subject: check_inner_layers(subject, report["inner"]),
        "steps": lambda subject: check_steps(subject, report["steps"]),
    }
    outcomes = []
    for part in (part for part in checks if part in report):
        with tempfile.TemporaryDirectory() as folder:
            try:
                checks[part](Subject(model, Path(folder), ["--written-by", model.parents[1].name]))
                outcomes.append(part)
            except Exception as error:  # noqa: BLE001
                is_allowed = not is_chosen and is_refusal(error)
                outcomes.append(f"{part} refused" if is_allowed else f"{model}: {part}: {error}")
    return outcomes


def check_group(index: Path) -> list[str]:
    reports = json.loads(index.read_text())
    with ThreadPoolExecutor(3) as pool:
        checked = pool.map(lambda name: check(index.with_suffix("") / name, reports[name]), reports)
        counts = Counter(outcome for outcomes in checked for outcome in outcomes)

    faults = [outcome for outcome in counts if outcome.startswith(str(index.parent))]
    summaries = []
    for part, wording in [("masked", "with masks"), ("inner", "at inner layers"), ("steps", "step by step")]:
        total = sum(part in report for report in reports.values())
        summaries.append(f"{counts[part]} of {total} {wording}")
        if counts[part] == 0 or counts[f"{part} refused"] > MOST_REFUSED * total:
            faults.append(f"{index}: too few agree {wording}")
    print(f"{index.parent.name}, {index.stem} networks: {', '.join(summaries)} agree")
    return faults


def main() -> None:
    onnxruntime.set_default_logger_severity(4)
    np.set_printoptions(threshold=8)
    releases = sorted(Path(sys.argv[2]).iterdir())
    groups = [release / f"{group}.json" for release in releases for group in ["chosen", "composed"]]
    faults = [fault for index in groups for fault in check_group(index)]
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
