import pickle
from typing import Any

import numpy as np
import pytest
from sklearn import preprocessing
from sklearn.base import clone
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import nd4py
from golden import LATEST, assert_same, fixtures_of

X = np.random.default_rng(1).normal(5, 3, (40, 3))
Y = X @ [1, 2, 3]


def data_set_of(arrays: dict[str, Any]) -> Any:
    nd4py.save("data.npz", arrays)
    return (nd4py.DataSet if "features" in arrays else nd4py.MultiDataSet).load("data.npz")


def test_results_equal_those_of_dl4j_bit_for_bit() -> None:
    for file in fixtures_of("normalizers", LATEST.name):
        if file.path.suffix == ".bin":
            normalizer = pickle.loads(pickle.dumps(nd4py.load(file.path)))
            assert normalizer.to_bytes() == file.path.read_bytes()
            assert_same(normalizer.statistics, file.arrays())

            data = data_set_of(file.arrays("data"))
            transformed = normalizer.transform(data)
            assert_same(nd4py.tensors(data), file.arrays("data"))
            assert_same(nd4py.tensors(transformed), file.arrays("transformed"))
            assert_same(nd4py.tensors(normalizer.inverse_transform(transformed)), file.arrays("reverted"))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (nd4py.Standardizer(), preprocessing.StandardScaler()),
        (nd4py.MinMaxScaler((-1, 1)), preprocessing.MinMaxScaler((-1, 1))),
    ],
)
def test_a_fit_agrees_with_scikit_learn(ours: nd4py.Normalizer, theirs: Any) -> None:
    scaled = ours.fit_transform(X)
    np.testing.assert_allclose(scaled, theirs.fit_transform(X), atol=1e-12)
    np.testing.assert_allclose(ours.inverse_transform(scaled), X, atol=1e-12)


def test_a_fit_is_the_same_however_the_data_comes() -> None:
    expected = nd4py.Standardizer().fit(X).statistics
    nd4py.DataSet(X).save_batches("batches", 7)
    nd4py.save("data.csv", X)

    in_parts = pickle.loads(pickle.dumps(nd4py.Standardizer().partial_fit(X[:9]))).partial_fit(X[9:])
    merged = nd4py.Standardizer().merge(nd4py.Standardizer().fit(X[:9])).merge(nd4py.Standardizer().fit(X[9:]))
    sources: list[Any] = [nd4py.DataSet(X), "batches", nd4py.batches("batches"), "data.csv", X.tolist()]
    for fit in [in_parts, merged, *(nd4py.Standardizer().fit(X + 1).fit(source) for source in sources)]:
        for name, values in expected.items():
            np.testing.assert_allclose(fit.statistics[name], values, rtol=1e-15)


def test_labels_are_fitted_only_on_request() -> None:
    with pytest.raises(nd4py.UnsupportedError, match="not fitted on labels"):
        nd4py.Standardizer().fit(X, Y).transform(Y, labels=True)

    normalizer = nd4py.Standardizer(labels=True).fit(X, Y)
    scaled = normalizer.transform(Y, labels=True)
    np.testing.assert_allclose(scaled, (Y - Y.mean()) / Y.std(), atol=1e-12)
    np.testing.assert_allclose(normalizer.inverse_transform(scaled, labels=True), Y)


def test_it_is_a_step_of_a_pipeline() -> None:
    pipeline = make_pipeline(nd4py.MinMaxScaler(), nd4py.Standardizer(), LinearRegression())
    search = GridSearchCV(pipeline, {"minmaxscaler__range": [(0, 1), (-1, 1)]}, cv=2, error_score="raise").fit(X, Y)
    np.testing.assert_allclose(search.predict(X), Y)

    alone = make_pipeline(nd4py.Standardizer()).fit(X)
    np.testing.assert_allclose(alone.inverse_transform(alone.transform(X)), X)
    assert list(alone.get_feature_names_out()) == ["x0", "x1", "x2"]
    assert not hasattr(clone(alone[0]), "n_features_in_")


def test_without_a_copy_the_array_itself_changes_where_it_can() -> None:
    normalizer = nd4py.Standardizer().fit(X)
    expected = normalizer.transform(X)
    own = X.copy()
    assert normalizer.transform(own, copy=False) is own
    np.testing.assert_array_equal(own, expected)

    locked = X.copy()
    locked.flags.writeable = False
    np.testing.assert_array_equal(normalizer.transform(locked, copy=False), expected)
    np.testing.assert_array_equal(locked, X)


def test_pixels_need_no_fit() -> None:
    scaled = nd4py.ImageScaler((-1, 1)).transform(np.array([[0, 255]], np.uint8))
    np.testing.assert_array_equal(scaled, np.array([[-1, 1]], np.float32), strict=True)


def test_known_statistics_make_a_normalizer() -> None:
    normalizer = nd4py.Normalizer.from_statistics({"features_min": [0.0, 1.0], "features_max": [2.0, 5.0]}, (0, 8))
    assert repr(normalizer) == "MinMaxScaler(range=(0.0, 8.0), labels=False, dtype=None)"
    assert normalizer.transform([[1, 2]]).tolist() == [[4, 2]]


def test_a_pickle_keeps_the_arithmetic_of_an_old_release() -> None:
    constant = nd4py.Standardizer().fit(np.ones((3, 1), np.float32)).to_bytes()
    old = nd4py.load(constant, written_by="1.0.0-beta7")
    assert pickle.loads(pickle.dumps(old)).transform([[2.0]]) == old.transform([[2.0]]) > 1000


def test_misuse_is_explained_and_leaves_the_fit() -> None:
    with pytest.raises(nd4py.ArgumentError, match="not fitted yet"):
        nd4py.Standardizer().transform(X)

    normalizer = nd4py.Standardizer().fit(X)
    before = normalizer.statistics
    with pytest.raises(nd4py.MismatchError):
        normalizer.partial_fit(X[:, :2])
    assert_same(normalizer.statistics, before)
    with pytest.raises(nd4py.UnsupportedError, match="was loaded"):
        nd4py.load(normalizer.to_bytes()).partial_fit(X)
