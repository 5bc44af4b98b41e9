"""What `karat run PORT.py` starts. The package lies beside it, or else is installed."""

import importlib
import sys
from pathlib import Path

# Python would follow Bazel's link, to a folder that lacks the built library.
sys.path[0] = str(Path(__file__).absolute().parent)
try:
    serving = importlib.import_module("karat._serving")
except ModuleNotFoundError as missing:
    sys.exit(f"{sys.executable} lacks {missing.name}: install it, or set KARAT_PYTHON")
serving.serve(Path(sys.argv[1]))
