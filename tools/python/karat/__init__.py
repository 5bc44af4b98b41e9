"""Karat from Python: ports, formulas, the reference and case files (docs/python.md)."""

from karat import reference
from karat._arrays import dlpack, dtype, type_name
from karat._bounds.arithmetic import FormulaError
from karat._bounds.evaluate import rounded
from karat._case_file import Case, load, save
from karat._errors import Error, Unsupported
from karat._index import python_index
from karat._kernels import kernel
from karat._recording import record_calls
from karat._testing import operation_tests
from karat._timing import timed
from karat._user.assertion import assert_close
from karat._user.operation import Operation, operation

__all__ = [
    "Case",
    "Error",
    "FormulaError",
    "Operation",
    "Unsupported",
    "assert_close",
    "dlpack",
    "dtype",
    "kernel",
    "load",
    "operation",
    "operation_tests",
    "python_index",
    "record_calls",
    "reference",
    "rounded",
    "save",
    "timed",
    "type_name",
]
