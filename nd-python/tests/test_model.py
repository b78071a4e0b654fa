import copy
import pickle
import zipfile
from typing import Any

import numpy as np
import onnxruntime
import pytest

import nd4py
from golden import LATEST, assert_same, entries_of, fixture, fixtures_of

ADAM = fixture("models", "adam.zip")
ROWS = ADAM.arrays("inputs")["input_0"]


def test_it_tells_what_it_is() -> None:
    model = nd4py.Model.load(ADAM.path)
    assert model.inputs == (nd4py.Input("input", (None, 4)),)
    assert model.outputs == ("1",)
    assert model.layers[0] == nd4py.Layer(
        "0", "DenseLayer", ("input",), "tanh", (None, 3), ("0_W", "0_b"), False, "layer0"
    )
    assert model.config["confs"][1]["layer"]["nout"] == 2
    assert repr(model) == (
        "<Model MultiLayerNetwork: input[None, 4] -> 2 layers, 23 float32 parameters, "
        "written by DL4J 1.0.0-M2 to 1.0.0-M2.1>"
    )


def test_parameters_and_updater_state_are_what_dl4j_reports() -> None:
    for file in fixtures_of("models", LATEST.name):
        model = nd4py.Model.load(file.path)
        assert_same(dict(model.params), file.arrays())
        assert_same(nd4py.tensors(file.path), file.arrays())
        if file.report.get("updater", {}).get("tensors"):
            assert model.updater_state is not None
            assert_same(model.updater_state, file.arrays("updater"))


def test_an_untouched_model_keeps_its_entries() -> None:
    for file in fixtures_of("models"):
        if zipfile.is_zipfile(file.path):
            assert entries_of(nd4py.load(file.path).to_bytes()) == entries_of(file.path.read_bytes()), file.path


def test_the_normalizer_is_applied_unless_it_is_turned_off() -> None:
    model = nd4py.load(LATEST / "models/with-normalizer.zip")
    scaled = model.normalizer.transform(ROWS)
    np.testing.assert_allclose(model.predict(ROWS), model.predict(scaled, normalize=False), atol=1e-6)

    plain = model.predict(ROWS, normalize=False)
    model.normalizer = None
    np.testing.assert_array_equal(model.predict(ROWS), plain)
    model.normalizer = nd4py.MinMaxScaler().fit(ROWS)
    assert nd4py.inspect(model.to_bytes())["normalizer"]["kind"] == "min-max"


def test_assigning_a_parameter_changes_predictions_and_the_file_but_no_earlier_array() -> None:
    model = nd4py.load(ADAM.path)
    model.predict(ROWS)
    before = model.params["1_W"]
    model.params.update({"1_W": np.zeros((3, 2)), "1_b": [0, np.log(3)]})

    np.testing.assert_allclose(model.predict(ROWS), [[0.25, 0.75]] * 2, atol=1e-6)
    assert not nd4py.tensors(model.to_bytes())["1_W"].any()
    np.testing.assert_array_equal(before, ADAM.arrays()["1_W"])


def test_a_parameter_may_be_assigned_a_view_of_the_model() -> None:
    model = nd4py.load(ADAM.path)
    model.params["0_W"] = model.params["0_W"][::-1]
    np.testing.assert_array_equal(model.params["0_W"], ADAM.arrays()["0_W"][::-1])


def test_parameters_are_read_only_views_of_the_flat_vector() -> None:
    model = nd4py.load(ADAM.path)
    assert np.shares_memory(model.params["0_W"], model.flat_params)
    with pytest.raises(ValueError, match="read-only"):
        model.params["0_W"][0, 0] = 1
    with pytest.raises(ValueError, match="WRITEABLE"):
        model.flat_params.flags.writeable = True


def test_a_bad_assignment_changes_nothing() -> None:
    model = nd4py.load(ADAM.path)
    bad: list[dict[str, Any]] = [{"1_W": np.zeros((2, 3))}, {"9_W": [0]}]
    for params in bad:
        with pytest.raises(nd4py.Error, match=next(iter(params))):
            model.params.update({"0_b": np.ones(3), **params})
    with pytest.raises(KeyError):
        model.params["9_W"]
    assert_same(dict(model.params), ADAM.arrays())


def test_the_updater_state_can_be_set_and_removed() -> None:
    model = nd4py.load(ADAM.path)
    doubled = {name: 2 * part for name, part in model.updater_state.items()}
    model.updater_state = doubled
    assert_same(nd4py.load(model.to_bytes()).updater_state, doubled)

    model.updater_state = None
    assert model.updater_state is None
    assert model.entries == ["configuration.json", "coefficients.bin"]


def test_the_updater_state_can_be_left_in_the_file() -> None:
    model = nd4py.Model.load(ADAM.path, updater=False)
    assert model.updater_state is None
    assert_same(dict(model.params), ADAM.arrays())


def test_entries_can_be_read_and_removed() -> None:
    path = LATEST / "models/with-normalizer.zip"
    model = nd4py.load(path)
    assert model.read_entry("objects/labels") == dict(entries_of(path.read_bytes()))["objects/labels"]
    model.remove_entry("objects/labels")
    with pytest.raises(nd4py.ArgumentError, match="no entry"):
        model.read_entry("objects/labels")


def test_a_model_is_made_of_a_configuration_and_parameters() -> None:
    loaded = nd4py.load(ADAM.path)
    for params in [loaded.params, loaded.flat_params]:
        np.testing.assert_array_equal(nd4py.Model(loaded.config, params).predict(ROWS), loaded.predict(ROWS))


def test_astype_gives_a_copy_of_another_type() -> None:
    model = nd4py.load(ADAM.path)
    wide = model.astype(np.float64)
    assert (model.dtype, wide.dtype, wide.params["0_W"].dtype) == ("float32", "float64", np.float64)
    assert model.astype("bfloat16").params["0_W"].dtype == np.float32


def test_onnxruntime_runs_the_export() -> None:
    session = onnxruntime.InferenceSession(nd4py.load(ADAM.path).to_onnx())
    (output,) = session.run(None, {"input": ROWS})
    np.testing.assert_allclose(output, ADAM.arrays("computed")["output_0"], atol=1e-6)


def test_copies_and_pickles_are_equal_and_independent() -> None:
    model = nd4py.load(ADAM.path)
    model.predict(ROWS)
    for twin in [copy.copy(model), copy.deepcopy(model), pickle.loads(pickle.dumps(model))]:
        assert entries_of(twin.to_bytes()) == entries_of(ADAM.path.read_bytes())
        twin.params["0_b"] = np.ones(3)
    assert_same(dict(model.params), ADAM.arrays())


def test_a_pickle_remembers_who_wrote_the_model() -> None:
    (file,) = (file for file in fixtures_of("layers", "1.0.0-beta3") if file.path.name == "convolution-1d.zip")
    (inputs,) = file.arrays("inputs").values()
    model = pickle.loads(pickle.dumps(nd4py.Model.load(file.path, written_by=file.release)))
    assert model.written_by == file.release
    np.testing.assert_allclose(model.predict(inputs), file.arrays("computed")["output_0"], atol=1e-5)
