"""Loads a `.py` port into the C worker, which then runs in this process."""

import ast
import ctypes as c
import difflib
import os
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from karat import _native
from karat._kernels import Declaration, PythonKernel
from karat._loading import BOUND_BY_NAME, declarations_in, import_file, trouble_with
from karat._ops import OPS
from karat._user.operation import DEFINED, PREFIX


def _refuse_misspelt(path: Path, declared: dict[str, tuple[Declaration, ...]]) -> None:
    """An unused function that nearly has an operation's name was meant as its kernel."""
    tree = ast.parse(path.read_bytes())
    used = {each.id for each in ast.walk(tree) if isinstance(each, ast.Name)}
    offered = {each.op for declarations in declared.values() for each in declarations}
    spellings = {name.replace("_", ""): name for name in BOUND_BY_NAME}
    for function in (each for each in tree.body if isinstance(each, ast.FunctionDef)):
        name = function.name
        near = difflib.get_close_matches(name.lower().replace("_", ""), spellings, 1, 0.85)
        if not near or name in used or name.startswith("_") or declared.get(name):
            continue
        if (op := spellings[near[0]]) not in offered:
            raise ValueError(
                f"{name} on line {function.lineno} would never run: call it {op},"
                " or begin its name with _"
            )


def _hint_for(module: ModuleType, declared: dict[str, tuple[Declaration, ...]]) -> str:
    offered = {each.op for declarations in declared.values() for each in declarations}
    idle = [
        name
        for name, declarations in declared.items()
        if name in OPS.keys() - offered
        and not declarations
        and getattr(getattr(module, name), "__module__", None) == module.__name__
    ]
    return f"to have {' and '.join(idle)} tested, put @karat.kernel before it" if idle else ""


def _kernels_of(module: ModuleType, path: Path) -> tuple[list[PythonKernel], str]:
    """With a hint for the user, which may be empty."""
    declared = declarations_in(module)
    kernels = [
        PythonKernel(getattr(module, name), each) for name in declared for each in declared[name]
    ]
    hint = _hint_for(module, declared)
    if not kernels and DEFINED:
        name = DEFINED[0].name.removeprefix(PREFIX)
        raise ValueError(f"it has no kernel: put @karat.kernel(op={name}) before one")
    if not kernels:
        raise ValueError(hint or "it has no function with an operation's name, such as max_pool2d")
    _refuse_misspelt(path, declared)
    return kernels, hint


class _Port:
    """Keeps alive all that the worker points to."""

    def __init__(self, path: Path) -> None:
        self._path, self._trouble, self._device, self._hint = path, "", "CPU", ""

    def load(self) -> int:
        name = self._path.stem
        self._kernels: list[PythonKernel] = []
        try:
            module = import_file(self._path)
            self._kernels, self._hint = _kernels_of(module, self._path)
            name = str(getattr(module, "NAME", name))
            self._device = str(getattr(module, "DEVICE", self._device))
        except BaseException as fault:
            self._trouble = trouble_with(self._path, fault)
        count = len(self._kernels)
        self._native = _native.Port(
            interface_version=_native.INTERFACE_VERSION,
            port_size=c.sizeof(_native.Port),
            kernel_size=c.sizeof(_native.Kernel),
            kernel_count=count,
            kernels=(_native.Kernel * (count + 1))(*(each.native for each in self._kernels)),
            name=_native.text(name),
            open=_native.Opener(self._open),
        )
        return c.addressof(self._native)

    def _open(self, pointer: Any) -> int:
        pointer.contents.name = _native.text(self._device)
        pointer.contents.note = _native.text(self._trouble or self._hint)
        return _native.FAILED if self._trouble else _native.OK


def serve(path: Path) -> None:
    """Returns when the driver has no more calls."""
    sys.stdout = sys.stderr  # Unbuffered, so that what is printed stays with its case.
    _native.library.serve(_native.PortGetter(_Port(path).load), os.fsencode(path.absolute()))
