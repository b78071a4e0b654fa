import io
import json
import pickle
from typing import Any

import numpy as np
import pytest
import torch
from torch import Tensor, nn

import nd4py
from golden import FIXTURES, LATEST
from torch_models import as_tuple, assert_predicts_alike, specimen

EXPORTS = FIXTURES / "pytorch"


class Towers(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.words = nn.Embedding(10, 3)
        self.lstm = nn.LSTM(3, 4, batch_first=True)
        self.head = nn.Linear(6, 2)

    def forward(self, words: Tensor, facts: Tensor) -> tuple[Tensor, Tensor]:
        last = self.lstm(self.words(words))[0][:, -1]
        return self.head(torch.cat([last, facts], 1)).softmax(1), last


def images() -> nn.Module:
    layers = [nn.Conv2d(2, 3, 3), nn.BatchNorm2d(3), nn.ReLU(), nn.Dropout(), nn.Flatten(), nn.Linear(27, 2)]
    return nn.Sequential(*layers)


@pytest.mark.parametrize("name", [case["name"] for case in json.loads((EXPORTS / "cases.json").read_text())])
def test_a_graph_gives_what_pytorch_recorded(name: str) -> None:
    model = nd4py.Model.from_onnx(EXPORTS / f"{name}.onnx")
    recorded = nd4py.tensors(EXPORTS / f"{name}.npz")
    outputs = as_tuple(model.predict(*(recorded[f"input_{index}"] for index in range(len(model.inputs)))))
    for index, output in enumerate(outputs):
        np.testing.assert_allclose(output, recorded[f"output_{index}"], rtol=0, atol=2e-5, strict=True)


def test_a_graph_may_be_bytes_or_a_file_and_its_model_is_like_any_other() -> None:
    original, (rows,) = specimen("dense")
    graph = original.to_onnx()
    for source in (graph, io.BytesIO(graph)):
        model = pickle.loads(pickle.dumps(nd4py.Model.from_onnx(source)))
        assert_predicts_alike(original.to_torch(), model, [rows])

    with pytest.raises(nd4py.Error, match="shape"):
        nd4py.Model.from_onnx(graph, input_shape=(None, 5))


def test_what_is_no_graph_or_has_no_layers_is_refused() -> None:
    with pytest.raises(nd4py.MismatchError, match="expected an ONNX graph"):
        nd4py.Model.from_onnx(LATEST / "layers/dense.zip")
    with pytest.raises(nd4py.MalformedError):
        nd4py.Model.from_onnx((EXPORTS / "lenet-script-11-1.onnx").read_bytes()[:-50])
    with pytest.raises(nd4py.UnsupportedError, match="(?s)first.*GRU.*second.*GRU"):
        nd4py.Model.from_onnx(EXPORTS / "refused.onnx")


@pytest.mark.filterwarnings("error")
def test_a_module_is_taken_in_eval_mode_and_left_as_it_was() -> None:
    module = images()
    module(torch.rand(8, 2, 5, 5))
    module.get_submodule("3").eval()
    state = {name: tensor.clone() for name, tensor in module.state_dict().items()}

    nd4py.from_torch(module, torch.rand(1, 2, 5, 5)).save("for-java.zip")
    assert [member.training for member in module.children()] == [True, True, True, False, True, True]
    torch.testing.assert_close(dict(module.state_dict()), state, rtol=0, atol=0)

    model = nd4py.Model.load("for-java.zip")
    assert model.network == "MultiLayerNetwork"
    with pytest.warns(nd4py.NdWarning, match="no normalizer"):
        assert_predicts_alike(module.eval(), model, [torch.rand(3, 2, 5, 5)])


def test_several_inputs_and_outputs_keep_their_order() -> None:
    module = Towers()
    model = nd4py.from_torch(module, np.zeros((2, 5), np.int64), np.zeros((2, 2)))
    assert [declared.name for declared in model.inputs] == ["input_0", "input_1"]
    assert_predicts_alike(module, model, [torch.randint(10, (3, 7)), torch.rand(3, 2)])


def test_it_can_be_made_for_an_older_release() -> None:
    module = images().eval()
    x = torch.rand(2, 2, 5, 5)
    nd4py.from_torch(module, x, release="1.0.0-beta7").save("old.zip", release="1.0.0-beta7")
    assert_predicts_alike(module, nd4py.Model.load("old.zip", written_by="1.0.0-beta7"), [x])


@pytest.mark.parametrize("name", ["batch-norm", "convolution", "lstm", "graph"])
def test_a_model_survives_the_way_there_and_back(name: str) -> None:
    model, inputs = specimen(name)
    module = model.to_torch()
    assert_predicts_alike(module, nd4py.from_torch(module, *inputs), inputs)


def test_the_other_exporter_serves_where_tracing_fails(monkeypatch: pytest.MonkeyPatch) -> None:
    export = torch.onnx.export

    def without_tracing(*arguments: Any, dynamo: bool, **options: Any) -> Any:
        if not dynamo:
            raise NotImplementedError("no tracing")
        return export(*arguments, dynamo=dynamo, **options)

    monkeypatch.setattr(torch.onnx, "export", without_tracing)
    module = images().eval()
    x = torch.rand(2, 2, 5, 5)
    assert_predicts_alike(module, nd4py.from_torch(module, x), [x])

    monkeypatch.setattr(torch.onnx, "export", lambda *_, **__: without_tracing(dynamo=False))
    with pytest.raises(nd4py.UnsupportedError, match="PyTorch cannot export the module to ONNX: no tracing"):
        nd4py.from_torch(module, x)


def test_wrong_arguments_are_named() -> None:
    with pytest.raises(nd4py.UnsupportedError, match="GRU"):
        nd4py.from_torch(nn.GRU(2, 2), torch.rand(3, 1, 2))
    with pytest.raises(nd4py.ArgumentError, match="an example for each"):
        nd4py.from_torch(images())
    with pytest.raises(TypeError, match="not list"):
        nd4py.from_torch(images(), [1.0])  # type: ignore[arg-type]
    with pytest.raises(TypeError, match="not OrderedDict"):
        nd4py.from_torch(images().state_dict(), torch.rand(1))  # type: ignore[arg-type]

    module = images()
    with pytest.raises(RuntimeError, match="to have 2 channels"):
        nd4py.from_torch(module, torch.rand(1, 3, 5, 5))
    assert module.training
