"""Imports a user's file, and finds its kernels."""

import importlib.util
import sys
import traceback
from pathlib import Path
from types import ModuleType

from karat._kernels import DECLARATIONS, Declaration
from karat._ops import OPS
from karat._user.operation import Operation

# A function with one of these names is a kernel as it stands. Any later operation needs
# @karat.kernel, or a new one would take over a port's helper or import of the same name.
BOUND_BY_NAME = [name for name, op in OPS.items() if op.number <= OPS["winograd_conv2d"].number]


def import_file(path: Path) -> ModuleType:
    # Not under its own name: a port may be called after the library that it imports. For the same
    # reason its folder is searched last.
    spec = importlib.util.spec_from_file_location("karat_port", path)
    if not spec or not spec.loader:
        raise ValueError("its name does not end in .py")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    sys.path.append(str(path.absolute().parent))
    spec.loader.exec_module(module)
    return module


def trouble_with(path: Path, fault: BaseException) -> str:
    """Why a file could not be loaded."""
    frames = traceback.extract_tb(fault.__traceback__)
    lines = [each.lineno for each in frames if Path(each.filename).name == path.name]
    place = f"line {lines[-1]}: " if lines else ""
    return f"{place}{type(fault).__name__}: {fault}"


def declarations_in(module: ModuleType) -> dict[str, tuple[Declaration, ...]]:
    """Those of each thing in it that can be called. A formula is no kernel, whatever its name."""
    return {
        name: getattr(value, "__dict__", {}).get(
            DECLARATIONS, (Declaration(name),) if name in BOUND_BY_NAME else ()
        )
        for name, value in vars(module).items()
        if callable(value) and not isinstance(value, Operation)
    }


def kernels_in(module: ModuleType) -> list[Declaration]:
    return [each for declared in declarations_in(module).values() for each in declared]
