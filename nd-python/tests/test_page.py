"""The pages that a notebook shows."""

import html
import json
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import nd4py
from command import nd
from golden import LATEST

MODEL = LATEST / "models/with-normalizer.zip"


def digest_in(frame: str | None) -> Any:
    assert frame is not None and frame.startswith("<iframe ") and 'sandbox="allow-scripts"' in frame
    page = html.unescape(frame.split('srcdoc="')[1].split('"')[0])
    return json.loads(page.split('id="digest">')[1].split("</script>")[0])


@pytest.mark.parametrize(
    "name",
    ["models/with-normalizer.zip", "datasets/masked.bin", "normalizers/min-max-float-rank2.bin", "vectors/words-1.zip"],
)
def test_a_value_shows_what_its_file_does(name: str) -> None:
    of_value = digest_in(nd4py.load(LATEST / name)._repr_html_())
    of_file = digest_in(nd4py.view(LATEST / name)._repr_html_())
    assert of_value["tensors"]
    for key in ["tensors", "graph", "data", "words"]:
        assert of_value[key] == of_file[key], key


def test_a_model_shows_its_weights_as_they_are_now() -> None:
    model = nd4py.Model.load(MODEL)
    model.params["1_W"] = np.full((3, 2), np.nan, "float32")
    assert "non-finite" in [finding["code"] for finding in digest_in(model._repr_html_())["findings"]]

    changes = digest_in(nd4py.view(MODEL, model)._repr_html_())["changes"]["tensors"]
    assert [tensor["name"] for tensor in changes if tensor["change"]["kind"] != "same"] == ["1_W"]


def test_a_normalizer_that_is_not_fitted_falls_back_on_its_text() -> None:
    assert nd4py.Standardizer()._repr_html_() is None


def test_a_saved_page_is_the_commands(tmp_path: Path) -> None:
    page = nd4py.view(LATEST / "layers/dense.zip")
    page.save(tmp_path / "ours.html")
    nd("view", LATEST / "layers/dense.zip", "--output", tmp_path / "command.html")
    assert (tmp_path / "ours.html").read_text("utf-8") == (tmp_path / "command.html").read_text("utf-8") == page.html
