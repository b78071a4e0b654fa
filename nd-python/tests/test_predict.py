import copy
import pickle
from typing import Any

import numpy as np
import onnxruntime
import pytest

import nd4py
from golden import LATEST, assert_same, fixture, fixtures_of

ADAM = fixture("models", "adam.zip")
ROWS = ADAM.arrays("inputs")["input_0"]
LSTM = fixture("layers", "graves-lstm.zip")
SEQUENCES = LSTM.arrays("inputs")["input_0"]


def test_predictions_are_those_of_dl4j() -> None:
    for file in fixtures_of("layers", LATEST.name):
        if "computed" not in file.report:
            continue
        outputs = nd4py.Model.load(file.path).predict(*file.arrays("inputs").values())
        expected = list(file.arrays("computed").values())
        assert isinstance(outputs, tuple) == (len(expected) > 1)
        for output, reported in zip(outputs if isinstance(outputs, tuple) else [outputs], expected, strict=True):
            np.testing.assert_allclose(output, reported, rtol=1e-5, atol=1e-5, err_msg=str(file.path), strict=True)


def test_inputs_may_have_any_layout_and_type() -> None:
    model = nd4py.load(ADAM.path)
    expected = model.predict(ROWS)
    for rows in [ROWS.tolist(), np.asfortranarray(ROWS), ROWS.astype(">f8"), np.repeat(ROWS, 2, axis=1)[:, ::2]]:
        np.testing.assert_array_equal(model.predict(rows), expected)
    np.testing.assert_array_equal(model.predict(ROWS[::-1]), expected[::-1])


def test_an_input_that_does_not_fit_names_its_shape() -> None:
    model = nd4py.load(ADAM.path)
    with pytest.raises(nd4py.MismatchError, match=r"\[2, 3\]"):
        model.predict(ROWS[:, :3])
    with pytest.raises(nd4py.MismatchError, match="takes 1 input"):
        model.predict(ROWS, ROWS)


def test_inputs_come_side_by_side_in_a_list_by_name_in_a_data_set_or_in_files() -> None:
    for file in [fixture("layers", "graph.zip"), ADAM]:
        model = nd4py.load(file.path)
        arrays = list(file.arrays("inputs").values())
        named = {input.name: array for input, array in zip(model.inputs, arrays, strict=True)}
        for name, array in named.items():
            np.save(name, array)

        paths = [f"{name}.npy" for name in named]
        for inputs in [arrays, tuple(arrays), dict(reversed(named.items())), nd4py.MultiDataSet(arrays), paths]:
            np.testing.assert_equal(model.predict(inputs), model.predict(*arrays))


def test_a_table_is_read_with_its_options() -> None:
    table = b"id;a;b;c;d\n7;1,5;2;3;4\n"
    model = nd4py.load(ADAM.path)
    np.testing.assert_array_equal(model.predict(table, exclude_columns="id"), model.predict([[1.5, 2, 3, 4]]))


def test_a_mask_makes_padding_count_for_nothing() -> None:
    model = nd4py.load(LATEST / "layers/lstm.zip")
    mask = np.zeros((len(SEQUENCES), SEQUENCES.shape[2]), bool)
    mask[:, :2] = True
    expected = model.predict(SEQUENCES[:, :, :2])
    assert not np.allclose(model.predict(SEQUENCES), expected)

    np.save("padded.npy", SEQUENCES)
    forms: list[Any] = [mask, [mask], mask.tolist(), {"input": mask}]
    outputs = [model.predict(inputs, masks=masks) for masks in forms for inputs in (SEQUENCES, "padded.npy")]
    for output in [*outputs, model.predict(nd4py.DataSet(SEQUENCES, features_mask=mask))]:
        np.testing.assert_allclose(output, expected, atol=1e-6)
    with pytest.raises(nd4py.MismatchError, match="mask"):
        model.predict(SEQUENCES, masks=mask[:, 1:])


def test_inner_layers_come_in_the_order_that_is_asked_for() -> None:
    model = nd4py.load(ADAM.path)
    hidden = np.tanh(ROWS @ model.params["0_W"] + model.params["0_b"])
    np.testing.assert_allclose(model.predict(ROWS, layers="0"), hidden, atol=1e-6)

    last, first = model.predict(ROWS, layers=[1, 0])
    np.testing.assert_allclose(first, hidden, atol=1e-6)
    np.testing.assert_allclose(last, model.predict(ROWS), atol=1e-6)
    (exported,) = onnxruntime.InferenceSession(model.to_onnx(layers="0")).run(None, {"input": ROWS})
    np.testing.assert_allclose(exported, hidden, atol=1e-6)
    with pytest.raises(nd4py.ArgumentError, match="hidden"):
        model.predict(ROWS, layers="hidden")


def test_a_normalizer_may_be_given_beside_the_model() -> None:
    model = nd4py.load(ADAM.path)
    normalizer = nd4py.Standardizer().fit(ROWS)
    normalizer.save("normalizer.bin")
    expected = model.predict(normalizer.transform(ROWS))
    for given in [normalizer, "normalizer.bin"]:
        np.testing.assert_allclose(model.predict(ROWS, normalizer=given), expected, atol=1e-6)
        np.testing.assert_allclose(nd4py.load(model.to_bytes(normalizer=given)).predict(ROWS), expected, atol=1e-6)


def test_a_large_batch_gives_what_its_rows_do() -> None:
    model = nd4py.load(ADAM.path)
    many = np.tile(ROWS, (140_000, 1))
    np.testing.assert_allclose(model.predict(many), np.tile(model.predict(ROWS), (140_000, 1)), atol=1e-6)


def test_steps_give_what_dl4j_does_for_the_whole_sequence() -> None:
    session = nd4py.load(LSTM.path).session()
    steps = [session.step(SEQUENCES[:, :, time]) for time in range(SEQUENCES.shape[2])]
    np.testing.assert_allclose(np.stack(steps, axis=2), LSTM.arrays("computed")["output_0"], atol=1e-5)

    session.clear()
    assert repr(session) == "<Session before its first step>"
    np.testing.assert_array_equal(session.step(SEQUENCES[:, :, 0]), steps[0])


def test_the_state_can_be_copied_pickled_and_set() -> None:
    model = nd4py.load(LSTM.path)
    session = model.session()
    session.step(SEQUENCES)
    state = session.state
    restored = model.session()
    restored.state = state
    model.flat_params = 0 * model.flat_params

    twins = [copy.copy(session), pickle.loads(pickle.dumps(session)), restored]
    expected = session.step(SEQUENCES)
    for twin in twins:
        assert_same(twin.state, state)
        np.testing.assert_array_equal(twin.step(SEQUENCES), expected)


def test_a_bidirectional_layer_cannot_go_step_by_step() -> None:
    with pytest.raises(nd4py.UnsupportedError, match="(?i)bidirectional"):
        nd4py.load(LATEST / "layers/bidirectional.zip").session()
