"""The holosum command of a wheel. It lies outside the package, so that starting it imports nothing of that."""

import os
import signal
import sys


def main() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the program would inherit that.
    program = os.path.join(os.path.dirname(__file__), "holosum", "bin", "holosum")
    os.execv(program, ["holosum", *sys.argv[1:]])
