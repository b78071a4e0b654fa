"""The `nd` command. It imports little, so that it starts fast."""

import signal
import sys

from nd4py._native import run_command


def main() -> int:
    # The command handles these itself, and finds them as they were before Python started.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    if sys.platform != "win32":
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    return run_command(["nd", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
