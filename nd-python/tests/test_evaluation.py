import json
import pickle
import shutil
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import nd4py
from command import nd
from golden import LATEST, ROOT, fixture, fixtures_of

CLASSIFIER = LATEST / "scores/three-classes.zip"
EXAMPLES = fixture("scores", "three-classes.bin")


def test_scores_of_data_in_memory_are_those_of_dl4j() -> None:
    for name in ["three-classes", "two-classes", "masked-steps", "regression", "standardized-labels"]:
        file = fixture("scores", f"{name}.bin")
        evaluation = nd4py.load(file.path.with_name(file.report["model"])).evaluate(nd4py.load(file.path))

        (reported,) = file.report["computed"]["outputs"]
        for score in (
            ["accuracy", "precision", "recall", "f1", "confusion"] if "f1" in reported else ["mse", "mae", "rmse", "r2"]
        ):
            np.testing.assert_allclose(getattr(evaluation, score), reported[score], rtol=1e-5, atol=1e-6, err_msg=name)


def test_data_in_memory_is_scored_as_its_file_is() -> None:
    for file in fixtures_of("scores", LATEST.name):
        if "computed" in file.report and "nan-prediction" not in file.path.name:
            model = nd4py.load(file.path.with_name(file.report["model"]))
            assert model.evaluate(nd4py.load(file.path)) == model.evaluate(file.path), file.path


def test_the_mapping_is_the_json_of_the_command() -> None:
    model = LATEST / "scores/flowers.zip"
    table = ROOT / "nd-serde/examples/flowers.csv"
    evaluation = nd4py.load(model).evaluate(table, label_column="species")
    assert evaluation == json.loads(nd("evaluate", model, table, "--label-column", "species", "--json").stdout)
    assert repr(evaluation) == "<Evaluation of 9 examples: accuracy 0.8889, F1 0.8857>"
    assert nd4py.load(model).class_names == ["daisy", "iris", "poppy"]
    with pytest.raises(AttributeError, match="classification has no mse"):
        _ = evaluation.mse


def test_the_scores_are_the_same_however_the_data_comes() -> None:
    model = nd4py.load(CLASSIFIER)
    data = nd4py.load(EXAMPLES.path)
    data.save_batches("batches", 5)
    batches = nd4py.batches("batches")

    by_hand = model.start_evaluation()
    by_hand.add(data.labels[:5], model.predict(data.features[:5]))
    by_hand.merge(pickle.loads(pickle.dumps(model.evaluate(batches[1:]))))

    forms: list[Any] = [[data.features, data.labels], [data.features, data.labels.argmax(1)], ["batches"], [batches]]
    for evaluation in [by_hand, model.evaluate([data[:5], data[5:]]), *(model.evaluate(*form) for form in forms)]:
        assert evaluation.confusion.tolist() == EXAMPLES.report["computed"]["outputs"][0]["confusion"]


def test_the_task_and_the_names_can_be_given() -> None:
    model = nd4py.load(CLASSIFIER)
    assert model.evaluate(EXAMPLES.path, task="regression").mse.shape == (3,)

    Path("names.txt").write_text("a\nb\nc\n")
    for labels in [["a", "b", "c"], "names.txt"]:
        (scores,) = model.evaluate(EXAMPLES.path, labels=labels)["outputs"]
        assert [scored["name"] for scored in scores["classes"]] == ["a", "b", "c"]


def test_pictures_are_taken_as_the_command_takes_them() -> None:
    path = LATEST / "layers/convolution-flat-input.zip"
    picture = ROOT / "nd-tool/tests/integration/seven.png"
    for name in ["0", "1"]:
        Path("digits", name).mkdir(parents=True)
        shutil.copy(picture, Path("digits", name))
    nd("predict", path, picture, "--output", "expected.npy")

    model = nd4py.load(path)
    for source in [picture, picture.read_bytes()]:
        np.testing.assert_array_equal(model.predict(source), np.load("expected.npy"))
    for sources in ["digits", [picture, picture]]:
        np.testing.assert_allclose(model.predict(sources), np.load("expected.npy").repeat(2, axis=0), atol=1e-6)
    assert model.evaluate("digits") == json.loads(nd("evaluate", path, "digits", "--json").stdout)
