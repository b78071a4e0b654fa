"""Exceptions, warnings, threads, signals and processes."""

import errno
import io
import multiprocessing
import os
import pickle
import random
import signal
import subprocess
import sys
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import nd4py
from golden import LATEST, fixture

MODEL = LATEST / "models/adam.zip"


def test_the_system_s_errors_stay_themselves() -> None:
    readers: list[Callable[[str], object]] = [nd4py.load, nd4py.Model.load, nd4py.tensors, nd4py.inspect]
    for load in readers:
        with pytest.raises(FileNotFoundError) as raised:
            load("nowhere.zip")
        assert (raised.value.errno, raised.value.filename) == (errno.ENOENT, "nowhere.zip")
    with pytest.raises(FileNotFoundError):
        nd4py.save("nowhere/a.npy", [1])
    with pytest.raises(FileNotFoundError):
        nd4py.batches("nowhere")


def test_an_error_has_a_code_and_a_path_and_pickles() -> None:
    Path("cut.npy").write_bytes((LATEST / "arrays/float32.npy").read_bytes()[:-1])
    with open("cut.npy", "rb") as file:
        sources: list[Any] = ["cut.npy", file]
        for source in sources:
            with pytest.raises(nd4py.MalformedError, match="^cut.npy") as raised:
                nd4py.load(source)
            error = pickle.loads(pickle.dumps(raised.value))
            assert (type(error), error.code, error.path) == (nd4py.MalformedError, "truncated", "cut.npy")


def test_hints_name_keyword_arguments() -> None:
    with pytest.raises(nd4py.LimitError, match='max={"rank": N} raises it'):
        nd4py.load(LATEST / "arrays/float32.npy", max={"rank": 1})
    with pytest.raises(nd4py.Error, match='delimiter="," reads two; decimal="comma" reads one'):
        nd4py.load(b"price\n1,5\n2,5\n")


def test_warnings_are_python_s_and_point_to_the_caller() -> None:
    with pytest.warns(nd4py.NdWarning, match="float16") as caught:
        nd4py.save("a.npy", [0.1], dtype="float16")
    assert [(warning.filename, getattr(warning.message, "code", None)) for warning in caught] == [(__file__, "lossy")]

    with warnings.catch_warnings():
        warnings.simplefilter("error")
        with pytest.raises(nd4py.NdWarning, match="no normalizer"):
            nd4py.load(MODEL).predict(np.ones((1, 4)))


def test_what_a_file_object_raises_comes_through() -> None:
    class Broken:
        def read(self, size: int) -> bytes:
            raise ZeroDivisionError

        def write(self, data: bytes) -> int:
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        nd4py.load(Broken())
    with pytest.raises(ZeroDivisionError):
        nd4py.load(MODEL).save(Broken())
    with pytest.raises(TypeError, match="binary mode"):
        nd4py.load(io.StringIO("1,2"))  # type: ignore[arg-type]


def test_an_unknown_keyword_argument_is_named() -> None:
    with pytest.raises(TypeError, match="unexpected keyword argument 'writen_by'"):
        nd4py.load(MODEL, writen_by="beta7")  # type: ignore[call-arg]


def test_any_argument_gives_a_result_or_an_ordinary_exception() -> None:
    model = nd4py.load(MODEL)
    data = nd4py.load(LATEST / "datasets/table.bin")
    words = nd4py.load(LATEST / "vectors/words-5.zip")
    normalizer = nd4py.Standardizer().fit(data)
    calls: list[Callable[[Any], object]] = [
        nd4py.load,
        nd4py.validate,
        nd4py.batches,
        nd4py.DataSet,
        model.predict,
        model.astype,
        model.evaluate,
        lambda value: model.evaluate(np.ones((1, 4)), value),
        lambda value: model.predict(np.ones((1, 4)), masks=value),
        lambda value: model.predict(np.ones((1, 4)), layers=value),
        lambda value: model.predict(np.ones((1, 4)), threads=value),
        lambda value: model.session().step(value),
        normalizer.transform,
        words.nearest,
        data.shuffled,
        lambda value: nd4py.diff(value, MODEL),
        lambda value: nd4py.save(io.BytesIO(), value),
        lambda value: nd4py.Model(model.config, value),
        lambda value: nd4py.Model(value, model.params),
        lambda value: nd4py.Embeddings(["a"], value),
        lambda value: nd4py.MinMaxScaler(value).fit(data),
        lambda value: nd4py.Standardizer().fit(value),
        lambda value: model.params.update({"0_W": value}),
        lambda value: setattr(model, "updater_state", value),
        lambda value: model.to_onnx(input_shape=value),
        lambda value: words.nearest("day", value),
        *(with_option(name) for name in ["max", "limit", "columns", "release", "dtype", "skip_rows", "batch_size"]),
    ]
    values: list[Any] = [None, -1, 0, 2**64, 2**62, float("nan"), "", "\0", "\ud800", b"", [], [[]], [[1], [1, 2]], {}]
    values += [{1: 2}, object(), np.float32(1), np.ones((0, 4)), np.ones((1, 0)), np.ones((1,) * 32), model, data]

    for call in calls:
        for value in values:
            try:
                call(value)
            except (nd4py.Error, OSError, TypeError, ValueError, KeyError, OverflowError, MemoryError) as error:
                assert "has a bug" not in str(error)


def with_option(name: str) -> Callable[[Any], object]:
    def convert(value: Any) -> object:
        options: dict[str, Any] = {name: value}
        return nd4py.convert(b"1,2\n3,4\n", io.BytesIO(), "npy", **options)

    return convert


@pytest.mark.parametrize(
    "name", ["models/adam.zip", "datasets/masked.bin", "normalizers/hybrid-float.bin", "vectors/table-5.txt"]
)
def test_a_damaged_file_is_loaded_or_refused(name: str) -> None:
    whole = (LATEST / name).read_bytes()
    seeded = random.Random(1)
    for _ in range(100):
        damaged = bytearray(whole[: seeded.choice([len(whole), seeded.randrange(1, len(whole))])])
        damaged[seeded.randrange(len(damaged))] = seeded.randrange(256)
        try:
            repr(nd4py.load(damaged))
        except nd4py.Error as error:
            assert error.code is not None


def test_other_threads_run_during_a_call() -> None:
    """Only another thread of Python's can take the bytes that the call is waiting to be rid of."""
    os.mkfifo("pipe")
    array = np.arange(1 << 18)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(nd4py.save, "pipe", array)
        np.testing.assert_array_equal(nd4py.load("pipe"), array)


def test_threads_predict_with_one_model_while_it_changes() -> None:
    model = nd4py.load(MODEL)
    rows = np.ones((50, 4))

    def predict_and_change(_: int) -> Any:
        model.params["0_b"] = model.params["0_b"].tolist()
        return model.predict(rows)

    with ThreadPoolExecutor(4) as pool:
        for output in pool.map(predict_and_change, range(40)):
            np.testing.assert_array_equal(output, model.predict(rows))


def test_ctrl_c_cancels_a_call() -> None:
    """The signal comes once the work has begun, which has more to write than it ever could."""

    class Bottomless:
        written = 0

        def write(self, data: bytes) -> int:
            if not self.written:
                signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
            self.written += len(data)
            return len(data)

    array = np.zeros(1 << 24, np.uint8)
    arrays = {str(index): array for index in range(10_000)}
    file = Bottomless()
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            nd4py.save(file, arrays, "safetensors")
    finally:
        signal.signal(signal.SIGINT, previous)
    assert file.written < len(arrays) * array.size / 2


def test_everything_works_in_the_child_of_a_fork() -> None:
    models = {name: nd4py.load(LATEST / "layers" / name) for name in ["dense.zip", "lstm.zip", "convolution.zip"]}
    inputs = {name: next(iter(fixture("layers", name).arrays("inputs").values())) for name in models}
    # Large enough for the threads of both the engine and the readers.
    table = np.ones((300_000, 4), np.float32)

    def work() -> list[Any]:
        results = [model.predict(inputs[name]) for name, model in models.items()]
        results += [nd4py.load(LATEST / "layers" / name).predict(inputs[name], threads=2) for name in models]
        results.append(models["dense.zip"].predict(table[:20_000]))
        results.append(nd4py.Standardizer().fit_transform(table))
        return results

    def check(generations: int) -> None:
        for result, before in zip(work(), expected, strict=True):
            np.testing.assert_array_equal(result, before)
        if generations > 1:
            in_child(lambda: check(generations - 1))

    expected = work()
    in_child(lambda: check(2))


def in_child(job: Callable[[], None]) -> None:
    child = multiprocessing.get_context("fork").Process(target=job)
    child.start()
    child.join(120)
    status = child.exitcode
    child.kill()
    assert status == 0


def test_only_numpy_is_imported() -> None:
    script = "import sys; from nd4py import *; print(sorted({'torch', 'sklearn', 'gensim'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b"[]"
