import copy
import io
import json
import pickle
import subprocess
import sys
from typing import Any

import numpy as np
import pytest
import torch
from torch import nn

import nd4py
from golden import FIXTURES, Fixture
from torch_models import (
    RECORDED,
    activation,
    as_tuple,
    assert_predicts_alike,
    chain,
    inputs_of,
    layer,
    load,
    specimen,
    title,
)

LATEST_MODELS = [file for file in RECORDED if file.release == "1.0.0-M2.1" and file.path.parent.name != "models"]


@pytest.mark.parametrize("file", RECORDED, ids=title)
def test_it_computes_what_dl4j_did(file: Fixture) -> None:
    # DL4J's `output()` leaves the normalizer to its caller.
    outputs = as_tuple(load(file).to_torch(normalize=False)(*inputs_of(file)))
    for output, computed in zip(outputs, file.arrays("computed").values(), strict=True):
        assert output.dtype == torch.float32
        np.testing.assert_allclose(output.detach().numpy(), computed.astype(np.float32), rtol=0, atol=1e-5, strict=True)


@pytest.mark.parametrize("file", LATEST_MODELS, ids=title)
def test_it_pickles_and_moves_like_any_module(file: Fixture) -> None:
    model = load(file)
    inputs = inputs_of(file)
    module = pickle.loads(pickle.dumps(model.to_torch()))
    assert not any(member.training for member in module.modules())
    assert_predicts_alike(module, model, inputs)

    wide = copy.deepcopy(module).double()
    assert all(output.dtype == torch.float64 for output in as_tuple(wide(*inputs)))
    assert_predicts_alike(wide, model, inputs)

    # As on a GPU, a tensor that stayed behind on the CPU would raise.
    moved = as_tuple(module.to("meta")(*(x.to("meta") for x in inputs)))
    assert [output.shape for output in moved] == [output.shape for output in as_tuple(wide(*inputs))]


@pytest.mark.parametrize(
    ("name", "kinds"),
    [
        ("convolution", {nn.Conv2d, nn.MaxPool2d, nn.Linear, nn.Softmax}),
        ("image-norms", {nn.BatchNorm2d, nn.LocalResponseNorm}),
        ("batch-norm", {nn.BatchNorm1d}),
        ("deconvolution", {nn.ConvTranspose2d}),
        ("lstm", {nn.LSTM}),
        ("bidirectional", {nn.LSTM}),
        ("simple-rnn", {nn.RNN}),
        ("embedding", {nn.Embedding}),
        ("layer-norm", {nn.LayerNorm}),
        ("prelu", {nn.PReLU}),
    ],
)
def test_it_is_made_of_pytorchs_modules(name: str, kinds: set[type]) -> None:
    model, _ = specimen(name)
    assert kinds <= {type(member) for member in model.to_torch().modules()}


def test_it_has_dl4js_names() -> None:
    model, _ = specimen("dense")
    module = model.to_torch()
    assert list(module.state_dict()) == ["0.linear.weight", "0.linear.bias", "1.linear.weight", "1.linear.bias"]
    assert "(0): Sequential(\n    (linear): Linear(in_features=4, out_features=3, bias=True)" in repr(module)

    graph, _ = specimen("graph")
    assert list(graph.to_torch()) == [layer.name for layer in graph.layers]


def test_names_that_pytorch_does_not_take_are_changed() -> None:
    names = ["a.b", "a_b", "forward", "training", ""]
    config = {
        "networkInputs": ["in"],
        "networkOutputs": ["", "a.b"],
        "vertices": {name: layer("graph.ScaleVertex", scaleFactor=2) for name in names},
        "vertexInputs": {name: [source] for name, source in zip(names, ["in", *names], strict=False)},
    }
    module = nd4py.Model(config, {}).to_torch()
    assert list(module) == ["a_b_", "a_b", "forward_", "training_", "_"]
    assert [output.item() for output in module(torch.ones(1, 1))] == [32, 2]


def test_a_state_dict_loads_into_another_module() -> None:
    model, inputs = specimen("with-normalizer", "models")
    saved = io.BytesIO()
    torch.save(model.to_torch(normalize=False).state_dict(), saved)
    saved.seek(0)

    blank = copy.copy(model)
    blank.flat_params = np.zeros_like(model.flat_params)
    module = blank.to_torch()
    module.load_state_dict(torch.load(saved, weights_only=True))
    assert_predicts_alike(module, model, inputs)


def test_it_shares_no_memory_with_the_model_and_draws_no_random_numbers() -> None:
    model, _ = specimen("lstm")
    before = model.flat_params.copy()
    random_state = torch.get_rng_state()
    for parameter in model.to_torch().parameters():
        parameter.detach().zero_()
    np.testing.assert_array_equal(model.flat_params, before)
    assert torch.equal(torch.get_rng_state(), random_state)


@pytest.mark.parametrize("normalizer", [nd4py.Standardizer(labels=True), nd4py.MinMaxScaler((-1, 2), labels=True)])
def test_the_normalizer_is_in_it_unless_it_is_left_out(normalizer: Any) -> None:
    model, inputs = specimen("dense-over-time")
    plain = model.predict(inputs[0].numpy())
    model.normalizer = normalizer.fit(nd4py.DataSet(3 * inputs[0].numpy() + 1, 5 * plain))

    assert_predicts_alike(model.to_torch(), model, inputs)
    assert not torch.allclose(model.to_torch()(*inputs), torch.from_numpy(plain), atol=0.01)
    torch.testing.assert_close(model.to_torch(normalize=False)(*inputs), torch.from_numpy(plain))
    with pytest.raises(nd4py.MismatchError, match="the normalizer has . features"):
        model.to_torch()(inputs[0][:, :1])


def test_it_casts_its_inputs_as_predict_does() -> None:
    model, (rows,) = specimen("dense")
    module = model.to_torch()
    for given in (rows.double(), rows.numpy(), rows.numpy().astype(">f8")[:, ::-1][:, ::-1]):
        assert torch.equal(module(given), module(rows))

    words = chain(layer("layers.EmbeddingLayer", nin=3000, nout=1, hasBias=False), _0_W=np.arange(3000)[:, None] % 2)
    assert words.to_torch(dtype=torch.bfloat16)(torch.tensor([[2049], [2050]])).tolist() == [[1], [0]]


def test_a_model_of_flat_rows_takes_images_too() -> None:
    model, (rows,) = specimen("convolution-flat-input")
    sides = model.config["inputPreProcessors"]["0"]
    images = rows.reshape(len(rows), sides["numChannels"], sides["inputHeight"], sides["inputWidth"])
    assert_predicts_alike(model.to_torch(), model, [images])


@pytest.mark.parametrize("shape", [(5, 2), (5, 3, 4, 2), (5, 2, 3, 3, 4)])
def test_a_model_that_shows_no_rank_takes_each(shape: tuple[int, ...]) -> None:
    norm = layer("layers.BatchNormalization", nout=2, cnn2DFormat="NHWC", useLogStd=False)
    model = chain(norm, _0_gamma=[1, 2], _0_beta=[3, 4], _0_mean=[5, 6], _0_var=[7, 8])
    assert_predicts_alike(model.to_torch(), model, [torch.rand(shape)])


@pytest.mark.parametrize("factor", [3, 25, 40, 41, 47])
def test_upsampling_repeats_each_cell_exactly(factor: int) -> None:
    x = torch.arange(500.0).reshape(1, 1, -1)
    module = chain(layer("layers.Upsampling1D", size=[factor])).to_torch()
    assert torch.equal(module(x), x.repeat_interleave(factor, 2))


def test_float64_is_rounded_with_a_warning_or_kept() -> None:
    model, _ = specimen("double", "models")
    with pytest.warns(nd4py.NdWarning, match="dtype=torch.float64 keeps them"):
        model.to_torch()
    weight = model.to_torch(dtype=torch.float64).state_dict()["0.linear.weight"]
    np.testing.assert_array_equal(weight.numpy().T, model.params["0_W"], strict=True)


def test_wrong_arguments_are_named() -> None:
    model, (rows,) = specimen("dense")
    module = model.to_torch()
    with pytest.raises(nd4py.MismatchError, match=r"one tensor for each of its inputs \(input\), but got 2"):
        module(rows, rows)
    with pytest.raises(nd4py.MismatchError, match=r"shape \[1, 2, 4\]: layer 0 \(DenseLayer\): it takes \[\?, 4\]"):
        module(rows[None])
    with pytest.raises(TypeError, match="expected a tensor for input, not str"):
        module("rows")
    with pytest.raises(nd4py.ArgumentError, match="float types"):
        model.to_torch(dtype=torch.int32)


def test_layers_without_a_form_are_refused_in_one_message() -> None:
    model = chain(
        {"@class": "com.example.Mine"},
        layer("layers.ActivationLayer", activationFn={"@class": "com.example.Wiggle"}),
        layer("layers.Upsampling1D", size=[2]),
        layer("layers.util.MaskZeroLayer", underlying=layer("layers.ActivationLayer", activationFn=activation("TanH"))),
    )
    with pytest.raises(nd4py.UnsupportedError) as refusal:
        model.to_torch()
    assert str(refusal.value) == (
        "the model has no form in PyTorch: layer 0 (Mine) is defined by Java code that is not in the file; "
        "layer 1 (ActivationLayer) has an activation that we cannot compute: Wiggle; "
        "layer 3 (MaskZeroLayer) masks a layer that is not recurrent"
    )


def test_what_dl4j_does_not_define_is_refused() -> None:
    norms = {"first": layer("graph.L2NormalizeVertex", dimension=[1])}
    config = {
        "networkInputs": ["in"],
        "networkOutputs": ["first"],
        "vertices": norms,
        "vertexInputs": {"first": ["in"]},
    }
    module = nd4py.Model(json.dumps(config), {}).to_torch()
    torch.testing.assert_close(module(torch.tensor([[3.0, 4.0]])), torch.tensor([[0.6, 0.8]]))
    with pytest.raises(nd4py.MismatchError, match="a norm over only some axes"):
        module(torch.ones(1, 2, 2))


def test_the_writer_must_be_named_where_it_matters() -> None:
    model = nd4py.Model.load(FIXTURES / "1.0.0-beta7/layers/convolution-1d.zip")
    with pytest.raises(nd4py.UnsupportedError, match="written_by"):
        model.to_torch()


def test_pytorch_is_imported_only_on_use() -> None:
    program = """
import sys, nd4py
model = nd4py.Model.load(sys.argv[1])
assert "torch" not in sys.modules
sys.modules["torch"] = None
model.to_torch()
"""
    path = FIXTURES / "1.0.0-M2.1/layers/dense.zip"
    done = subprocess.run([sys.executable, "-c", program, path], capture_output=True, text=True, check=False)
    assert "ModuleNotFoundError: import of torch halted" in done.stderr
