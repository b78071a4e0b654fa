"""SameDiff graphs, beside what DL4J computed from them."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import nd4py
from golden import fixture


@pytest.mark.parametrize("name", ["indexing", "reductions", "recurrent"])
def test_variables_have_the_values_and_types_that_dl4j_gave(name: str) -> None:
    file = fixture("graphs", f"{name}.fb")
    expected = file.arrays("computed")
    outputs = nd4py.load(file.path).predict(file.arrays("inputs"), layers=list(expected))
    for output, values in zip(outputs, expected.values(), strict=True):
        assert output.dtype == (np.float32 if values.dtype.kind == "f" else values.dtype)
        np.testing.assert_allclose(output, values, rtol=0, atol=1e-5)


def test_a_graph_is_used_as_a_model_is(tmp_path: Path) -> None:
    file = fixture("graphs", "classifier.fb")
    (x,), (expected,) = file.arrays("inputs").values(), file.arrays("computed").values()
    graph = nd4py.Graph(file.path)
    assert (graph.inputs, graph.outputs) == ((nd4py.Input("x_6x4", (None, 4)),), ("out",))
    assert graph.to_bytes() == file.path.read_bytes()

    exported = nd4py.load(graph.to_onnx())
    np.save(tmp_path / "x.npy", x)
    copies: list[Any] = [graph, nd4py.Model.load(file.path), pickle.loads(pickle.dumps(graph)), exported]
    for copy in copies:
        for given in [x, nd4py.DataSet(x), tmp_path / "x.npy"]:
            np.testing.assert_allclose(copy.predict(given), expected, rtol=0, atol=1e-5)
    assert graph.evaluate(x, expected.argmax(1)).accuracy == 1


def test_a_mask_is_the_last_input() -> None:
    file = fixture("graphs", "masked-mean.fb")
    given = file.arrays("inputs")
    output = nd4py.load(file.path).predict(given["x_2x3x4"], masks=given["mask_2x4"])
    np.testing.assert_allclose(output, file.arrays("computed")["out"], rtol=0, atol=1e-5)


def test_operations_that_we_lack_are_named() -> None:
    graph = nd4py.load(fixture("graphs", "loop.fb").path)
    with pytest.raises(nd4py.UnsupportedError, match=r"switch \(1\).*layers="):
        graph.predict(np.ones((3, 4)))
    assert graph.predict(-np.ones((3, 4)), layers="before").sum() == 12
