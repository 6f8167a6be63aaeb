"""Print the interpreter's real path, and the variables that a wrapper may have set for it."""
import os
import sys

NAMES = "PYTHONHOME", "PYTHONPATH", "LD_LIBRARY_PATH"
settings = [name + "=" + os.environ[name] for name in NAMES if name in os.environ]
print("python", sys.executable, *settings, sep="\n", end="")
