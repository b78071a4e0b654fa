"""The wheel's `nd` behaves as the program does."""

import io
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np

from command import ND, nd
from golden import LATEST

MODEL = LATEST / "models/adam.zip"


def test_the_exit_status_tells_whose_fault_it_is() -> None:
    assert b"MultiLayerNetwork" in nd("inspect", MODEL).stdout
    nd("validate", "-", input=MODEL.read_bytes()[:-100], status=1)
    assert b"Usage: nd inspect" in nd("inspect", status=2).stderr
    nd("inspect", "nowhere", status=3)


def test_binary_output_is_whole() -> None:
    written = nd("convert", "-", "-", "--to", "npy", input=b"1,2\n3,4\n").stdout
    assert np.load(io.BytesIO(written)).tolist() == [[1, 2], [3, 4]]


def test_a_name_need_not_be_utf_8() -> None:
    name = os.fsdecode(b"caf\xe9.npz")
    nd("convert", MODEL, name)
    assert Path(name).exists()


def test_it_starts_without_numpy() -> None:
    script = "import sys, nd4py.__main__; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b"False"


def test_ctrl_c_ends_a_wait_for_input() -> None:
    os.mkfifo("pipe")
    with subprocess.Popen([ND, "inspect", "pipe"], stderr=subprocess.PIPE, preexec_fn=hear_ctrl_c) as command:  # noqa: PLW1509
        # Opening returns once the command has the other end.
        with open("pipe", "wb"):
            command.send_signal(signal.SIGINT)
            assert command.wait(timeout=60) == -signal.SIGINT
        assert command.communicate()[1] == b""


def test_a_signal_cancels_a_save_and_then_ends_the_command() -> None:
    def allow_small_files() -> None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    done = subprocess.run([ND, "convert", MODEL, "a.npz"], preexec_fn=allow_small_files, check=False)
    assert done.returncode == -signal.SIGXFSZ
    assert not list(Path().iterdir())


def hear_ctrl_c() -> None:
    """A shell has its jobs in the background ignore the signal."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
