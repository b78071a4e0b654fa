import copy
from typing import Any

import numpy as np
import pytest
import torch
from torch import nn

import nd4py
from golden import Fixture, entries_of
from torch_models import (
    RECORDED,
    activation,
    assert_predicts_alike,
    chain,
    inputs_of,
    layer,
    load,
    specimen,
    title,
    train,
)

IDENTITY: dict[str, Any] = {"nin": 50, "nout": 50, "hasBias": False}


def changed(model: nd4py.Model, before: nd4py.Model) -> set[str]:
    return {name for name, values in model.params.items() if values.tobytes() != before.params[name].tobytes()}


@pytest.mark.parametrize("file", RECORDED, ids=title)
def test_trained_weights_come_back(file: Fixture) -> None:
    model = load(file)
    inputs = inputs_of(file)
    module = model.to_torch()

    untouched = entries_of(model.to_bytes())
    model.update_from_torch(module)
    model.update_from_torch(copy.deepcopy(module).double())
    assert entries_of(model.to_bytes()) == untouched

    train(module, inputs)
    trainable = [parameter for parameter in module.parameters() if parameter.requires_grad]
    assert all(parameter.grad is not None and parameter.grad.isfinite().all() for parameter in trainable)
    model.update_from_torch(module)
    assert (entries_of(model.to_bytes()) != untouched) == bool(trainable)
    assert_predicts_alike(module, model, inputs)


def test_only_the_elements_that_changed_are_written() -> None:
    model = specimen("graves-lstm")[0].astype("float64")
    model.flat_params = model.flat_params / 3
    before = copy.copy(model)
    module = model.to_torch()

    # The output gate's peephole of the first unit.
    module.state_dict()["0.rnn.peepholes"][1, 0] = 7
    model.update_from_torch(module)
    assert model.params["0_RW"][0, -2] == 7
    assert np.count_nonzero(model.flat_params != before.flat_params) == 1


def test_the_two_biases_of_an_lstm_are_added() -> None:
    model, _ = specimen("lstm")
    before = model.params["0_b"].reshape(4, -1)
    module = model.to_torch()

    # PyTorch's first block is the input gate, which DL4J has last.
    module.state_dict()["0.rnn.bias_hh_l0"][: before.shape[1]] = 1
    model.update_from_torch(module)
    np.testing.assert_array_equal(
        model.params["0_b"].reshape(4, -1) - before, np.broadcast_to([[0], [0], [0], [1]], before.shape)
    )


@pytest.mark.parametrize(
    ("name", "key", "stored"), [("batch-norm", "1_log10stdev", 1), ("batch-norm-variance", "1_var", 100)]
)
def test_a_variance_is_stored_as_the_layer_has_it(name: str, key: str, stored: float) -> None:
    model, inputs = specimen(name)
    module = model.to_torch()
    module.state_dict()["1.running_var"][:2] = torch.tensor([100, 0])
    model.update_from_torch(module)
    assert model.params[key][0] == stored
    assert np.isfinite(model.params[key]).all()
    assert_predicts_alike(module, model, inputs)


def test_what_prediction_does_not_use_stays() -> None:
    model, inputs = specimen("vae")
    before = copy.copy(model)
    module = model.to_torch()
    train(module, inputs)
    model.update_from_torch(module)
    assert "0_pZXMeanW" in changed(model, before)
    assert not {"0_pZXLogStd2W", "0_d0W", "0_pXZW"} & changed(model, before)


@pytest.mark.parametrize("name", ["frozen", "frozen-with-backprop"])
def test_frozen_layers_stay_frozen(name: str) -> None:
    model, inputs = specimen(name)
    before = copy.copy(model)
    module = model.to_torch()
    train(module, inputs)
    model.update_from_torch(module)
    assert changed(model, before) == {"1_W", "1_b"}


def test_a_frozen_layer_keeps_its_statistics_and_drops_nothing() -> None:
    dense = layer("layers.DenseLayer", idropout=layer("dropout.Dropout", p=0.5), **IDENTITY)
    norm = layer("layers.BatchNormalization", nout=50, lockGammaBeta=True, useLogStd=False)
    frozen = [layer("layers.misc.FrozenLayer", layer=inner) for inner in (dense, norm)]
    module = chain(*frozen, _0_W=np.eye(50), _1_mean=np.ones(50), _1_var=np.ones(50)).to_torch()

    rows = torch.rand(8, 50)
    expected = module(rows)
    assert torch.equal(module.train()(rows), expected)
    assert torch.equal(module.eval()(rows), expected)


def test_statistics_follow_the_layers_decay() -> None:
    norm = layer("layers.BatchNormalization", nout=1, lockGammaBeta=True, useLogStd=False, decay=0.75)
    model = chain(norm, _0_mean=[0], _0_var=[1])
    module = model.to_torch().train()
    module(torch.tensor([[3.0], [5.0]]))
    model.update_from_torch(module)
    assert model.params["0_mean"] == [1]


@pytest.mark.parametrize(
    ("dropout", "zeros", "deviation"),
    [
        (layer("dropout.Dropout", p=0.8), 0.2, 0.5),
        (layer("dropout.SpatialDropout", p=0.8), 0.2, 0.5),
        (layer("dropout.GaussianDropout", rate=0.2), 0, 0.5),
        (layer("dropout.GaussianNoise", stddev=0.3), 0, 0.3),
    ],
)
def test_dropout_acts_only_in_training(dropout: dict[str, Any], zeros: float, deviation: float) -> None:
    module = chain(layer("layers.DropoutLayer", idropout=dropout)).to_torch()
    ones = torch.ones(200, 100, 2)
    assert torch.equal(module(ones), ones)

    torch.manual_seed(1)
    noisy = module.train()(ones)
    assert noisy.mean().item() == pytest.approx(1, abs=0.02)
    assert noisy.std().item() == pytest.approx(deviation, abs=0.02)
    assert (noisy == 0).float().mean().item() == pytest.approx(zeros, abs=0.02)


def test_dropout_comes_before_its_layer() -> None:
    dense = layer("layers.DenseLayer", idropout=layer("dropout.AlphaDropout", p=0.8), **IDENTITY)
    module = chain(dense, _0_W=np.eye(50)).to_torch()
    assert [repr(step).split(",")[0] for step in module["0"].children()] == [
        "AlphaDropout(p=0.2",
        "Linear(in_features=50",
    ]


@pytest.mark.parametrize(
    ("settings", "gradient"),
    [
        (layer("layers.SubsamplingLayer", poolingType="PNORM", pnorm=2, kernelSize=[2, 2]), 0),
        (layer("layers.GlobalPoolingLayer", poolingType="PNORM", pnorm=3), 0),
        (layer("layers.ActivationLayer", activationFn=activation("RationalTanh")), 1.7159 * 2 / 3),
    ],
)
def test_zeros_have_a_gradient(settings: dict[str, Any], gradient: float) -> None:
    zeros = torch.zeros(1, 1, 2, 2, requires_grad=True)
    chain(settings).to_torch()(zeros).sum().backward()
    torch.testing.assert_close(zeros.grad, torch.full_like(zeros, gradient))


def test_a_wrapped_module_is_looked_through() -> None:
    model, inputs = specimen("dense")
    module = model.to_torch()
    train(module, inputs)
    model.update_from_torch(nn.Sequential(module, nn.Identity()))
    assert_predicts_alike(module, model, inputs)


def test_another_module_is_refused_and_nothing_changes() -> None:
    model, inputs = specimen("dense")
    before = copy.copy(model)
    module = model.to_torch()
    train(module, inputs)

    with pytest.raises(nd4py.MismatchError, match="no place for 1.weight"):
        model.update_from_torch(nn.Sequential(module, nn.Linear(2, 2)))
    with pytest.raises(nd4py.MismatchError, match="0.linear.weight holds no real numbers"):
        model.update_from_torch(copy.deepcopy(module).to("meta"))
    with pytest.raises(TypeError, match="not OrderedDict"):
        model.update_from_torch(module.state_dict())  # type: ignore[arg-type]

    module["1"].linear = nn.Linear(3, 5, bias=False)
    with pytest.raises(nd4py.MismatchError) as refusal:
        model.update_from_torch(module)
    assert str(refusal.value) == (
        "the module does not have this model's layers: "
        "1.linear.weight should have the shape [2, 3], not [5, 3], 1.linear.bias is missing"
    )
    assert not changed(model, before)


def test_weights_that_diverged_come_with_a_warning() -> None:
    model, _ = specimen("dense")
    module = model.to_torch()
    module.state_dict()["1.linear.bias"][0] = torch.nan
    with pytest.warns(nd4py.NdWarning, match="NaN or infinite values for 1_b"):
        model.update_from_torch(module)
    assert np.isnan(model.params["1_b"][0])
