"""What `karat run PORT.py` starts: worker.py [MODULE...] PORT.py, where the port needs the modules.

With --formulas in place of the port, it runs users' formulas for the driver.
The package lies beside it, or else is installed.
"""

import importlib.util
import sys
from pathlib import Path

# Python would follow Bazel's link, to a folder that lacks the built library.
sys.path[0] = str(Path(__file__).absolute().parent)
*modules, port = sys.argv[1:]
needed = dict.fromkeys([*modules, "numpy", "ml_dtypes", "safetensors"])
missing = " and ".join(name for name in needed if not importlib.util.find_spec(name))
if missing:
    sys.exit(f"{sys.executable} lacks {missing}: install it, or set KARAT_PYTHON")
if port == "--formulas":
    importlib.import_module("karat._user.server").serve()
else:
    importlib.import_module("karat._serving").serve(Path(port))
