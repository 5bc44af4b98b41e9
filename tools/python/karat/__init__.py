"""Karat from Python: the reference, case files, and ports that are `.py` files (docs/python.md)."""

from karat import reference
from karat._arrays import dlpack, dtype, type_name
from karat._case_file import Case, load, save
from karat._errors import Error, Unsupported
from karat._index import python_index
from karat._kernels import kernel
from karat._testing import operation_tests

__all__ = [
    "Case",
    "Error",
    "Unsupported",
    "dlpack",
    "dtype",
    "kernel",
    "load",
    "operation_tests",
    "python_index",
    "reference",
    "save",
    "type_name",
]
