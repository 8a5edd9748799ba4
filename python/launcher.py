#!python
"""pip puts a copy of this on the PATH for each program of the package, and it starts the one of its name."""

import importlib.util
import os
import signal
import sys

package = importlib.util.find_spec("gyrus")
if package is None or package.origin is None:
    sys.exit("the package gyrus is not installed for this Python")
program = os.path.join(os.path.dirname(package.origin), "bin", os.path.basename(os.path.realpath(__file__)))
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
os.execv(program, [program, *sys.argv[1:]])
