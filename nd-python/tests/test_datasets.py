import io
import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import nd4py
from command import nd
from golden import LATEST, assert_same, fixture, fixtures_of

TABLE = LATEST / "datasets/table.bin"


def counting(count: int) -> nd4py.DataSet:
    rows = np.arange(count, dtype=np.float32)[:, None]
    return nd4py.DataSet(np.hstack([rows, rows]), -rows, label_names=["value"])


def test_parts_are_what_dl4j_reports_and_an_untouched_file_keeps_its_bytes() -> None:
    for file in fixtures_of("datasets"):
        data = nd4py.load(file.path)
        assert_same(nd4py.tensors(data), file.arrays())
        assert_same(nd4py.tensors(pickle.loads(pickle.dumps(data))), file.arrays())
        if file.path.suffix == ".bin":
            assert data.to_bytes() == file.path.read_bytes(), file.path


def test_the_attributes_are_the_parts() -> None:
    masked = fixture("datasets", "masked.bin")
    data = nd4py.DataSet.load(masked.path)
    assert_same({name: getattr(data, name) for name in masked.arrays()}, masked.arrays())
    assert (
        nd4py.load(LATEST / "datasets/names.bin").label_names == fixture("datasets", "names.bin").report["label_names"]
    )
    assert repr(nd4py.load(TABLE)) == "<DataSet features: float32[4, 3], labels: float32[4, 2]>"

    autoencoder = nd4py.load(LATEST / "datasets/autoencoder.bin")
    assert autoencoder.labels is autoencoder.features


@pytest.mark.parametrize("options", [{}, {"compress": "gzip"}, {"dtype": "bfloat16"}, {"release": "0.9.1"}])
def test_a_change_in_place_is_saved_however_the_file_stored_the_values(options: dict[str, Any]) -> None:
    nd4py.convert(TABLE, "stored.bin", **options)
    data = nd4py.load("stored.bin")
    assert data.to_bytes() == Path("stored.bin").read_bytes()

    data.features[0, 0] = 42
    assert nd4py.load(data.to_bytes()).features[0, 0] == 42


def test_replaced_parts_are_saved_and_the_metadata_stays() -> None:
    data = nd4py.load(LATEST / "datasets/metadata-and-names.bin")
    data.features = data.features[:, ::-1]
    data.labels = None
    data.label_names = ["other"]
    again = nd4py.load(data.to_bytes())
    np.testing.assert_array_equal(again.features, data.features)
    assert (again.labels, again.label_names, again.metadata) == (None, ["other"], data.metadata)


@pytest.mark.parametrize("name", ["table.bin", "masked.bin", "names.bin", "autoencoder.bin", "unlabelled.bin"])
def test_a_new_data_set_has_the_bytes_that_dl4j_writes(name: str) -> None:
    path = LATEST / "datasets" / name
    data = nd4py.load(path)
    new = nd4py.DataSet(data.features, data.labels, data.features_mask, data.labels_mask, data.label_names)
    assert new.features is data.features
    assert new.to_bytes() == path.read_bytes()


def test_a_multi_data_set_has_a_place_for_each_mask() -> None:
    path = LATEST / "datasets/multi-gaps.bin"
    data = nd4py.MultiDataSet.load(path)
    assert any(mask is None for mask in data.features_masks)
    new = nd4py.MultiDataSet(data.features, data.labels, data.features_masks, data.labels_masks)
    assert nd4py.diff(new.to_bytes(), path)["equal"]


def test_parts_that_count_other_examples_are_refused() -> None:
    with pytest.raises(nd4py.MismatchError, match="axis 0"):
        nd4py.DataSet(np.ones((3, 2)), np.ones((4, 1)))

    data = counting(3)
    data.labels = np.ones((4, 1))
    with pytest.raises(nd4py.Error, match="axis 0"):
        data.save(io.BytesIO())


def test_examples_are_taken_shuffled_and_joined() -> None:
    data = counting(5)
    assert [len(batch) for batch in data.batches(2)] == [2, 2, 1]
    assert_same(nd4py.tensors(data[-1]), nd4py.tensors(data[[4]]))

    joined = nd4py.DataSet.join(data.batches(2))
    assert joined.to_bytes() == data.to_bytes()

    shuffled = nd4py.tensors(data.shuffled(1))
    assert sorted(shuffled["features"][:, 0]) == [0, 1, 2, 3, 4] != list(shuffled["features"][:, 0])
    np.testing.assert_array_equal(shuffled["labels"], -shuffled["features"][:, :1])


def test_batches_come_in_the_order_of_their_numbers_and_only_on_demand() -> None:
    counting(23).save_batches("batches", 2)
    nd("validate", "batches")
    batches = nd4py.batches("batches")
    Path("batches/dataset-11.bin").write_bytes(b"")

    assert len(batches) == 12
    assert [batch.features[0, 0] for batch in batches[8:11]] == [16, 18, 20]
    assert pickle.loads(pickle.dumps(nd4py.batches(LATEST / "datasets/pairs")[-1:]))[0].labels is not None
    with pytest.raises(nd4py.MalformedError, match="dataset-11.bin"):
        batches[-1]
    with pytest.raises(IndexError):
        batches[12]


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_the_workers_of_a_data_loader_give_each_batch_once(start: str) -> None:
    from torch.utils.data import DataLoader

    counting(23).save_batches("batches", 2)
    batches: Any = nd4py.batches("batches")
    loader = DataLoader(batches, batch_size=None, shuffle=True, num_workers=2, multiprocessing_context=start)
    assert sorted(np.concatenate([batch.features[:, 0] for batch in loader])) == list(range(23))
