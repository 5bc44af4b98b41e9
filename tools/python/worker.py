"""What `karat run PORT.py` starts: worker.py [MODULE...] PORT.py, where the port needs the modules.

The package lies beside it, or else is installed.
"""

import importlib.util
import sys
from pathlib import Path

# Python would follow Bazel's link, to a folder that lacks the built library.
sys.path[0] = str(Path(__file__).absolute().parent)
*modules, port = sys.argv[1:]
missing = [name for name in modules if not importlib.util.find_spec(name)]
try:
    serving = importlib.import_module("karat._serving")
except ModuleNotFoundError as fault:
    missing.append(str(fault.name))
if missing:
    names = " and ".join(dict.fromkeys(missing))
    sys.exit(f"{sys.executable} lacks {names}: install it, or set KARAT_PYTHON")
serving.serve(Path(port))
