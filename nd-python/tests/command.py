"""Running the `nd` command that the wheel has installed."""

import subprocess
import sysconfig
from pathlib import Path

ND = Path(sysconfig.get_path("scripts")) / "nd"


def nd(*arguments: str | Path, status: int = 0, input: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    done = subprocess.run([ND, *arguments], input=input, capture_output=True, check=False)
    assert done.returncode == status, done.stderr
    return done
