"""The harness's libraries. Each is one folder, and may include only those before it in LAYERS."""

LAYERS = [
    "base",
    "cases",
    "judge",
    "generator",
    "families",
    "suite",
    "driver",
    "formulas",
    "diagnosis",
    "run",
    "bench",
]

# Tests, and the programs that are built on the harness, may use every layer.
ABOVE_ALL = ["//examples/gpt2:__pkg__", "//tools:__subpackages__"] + ["//conformance/{}:__subpackages__".format(name) for name in [
    "cuda",
    "fuzz",
    "hardware",
    "planted",
    "tests",
    "x86",
]]

def _above(layer):
    later = LAYERS[LAYERS.index(layer) + 1:]
    return ["//conformance/{}:__subpackages__".format(name) for name in later] + ABOVE_ALL

def _library(name, visibility, exclude = [], **arguments):
    native.cc_library(
        name = name,
        srcs = native.glob(["*.c"], exclude = ["*_test.c"] + exclude),
        hdrs = native.glob(["*.h"]),
        visibility = visibility,
        **arguments
    )

def layer(name, **arguments):
    """The library of this folder. `exclude` leaves sources out, and the rest is for cc_library."""
    _library(name, _above(name), **arguments)

def family(name, shared_with_planted = [], planted_deps = []):
    """A folder in conformance/families, which no other family can see.

    Args:
      name: the family's, and its library's.
      shared_with_planted: headers that need only the reference, and that planted kernels include.
      planted_deps: other libraries that those use.
    """
    _library(name, _above("families"), deps = ["//conformance/generator"])
    native.filegroup(
        name = "conventions",
        srcs = native.glob(["conventions.c"], allow_empty = True),
        visibility = ABOVE_ALL,
    )
    native.cc_library(
        name = "catalogue",
        textual_hdrs = ["planted/faults.inc"],
        visibility = ABOVE_ALL,
    )
    native.cc_library(
        name = "planted",
        srcs = native.glob(["planted/*.c", "planted/*.h"]),
        hdrs = shared_with_planted,
        linkstatic = True,
        visibility = ABOVE_ALL + ["//conformance/diagnosis:__pkg__"],
        deps = ["//conformance/planted:support"] + planted_deps,
    )
