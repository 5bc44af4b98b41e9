load("//tools/toolchains:defs.bzl", "python_test")

exports_files(["include/karat/port.h"])

# karat/port.h: all that a port needs.
cc_library(
    name = "port_header",
    hdrs = ["include/karat/port.h"],
    includes = ["include"],
    visibility = ["//visibility:public"],
)

# The table of operations, the checks of their parameters, and the spec's constants. No kernels.
cc_library(
    name = "ops",
    srcs = [
        "call.c",
        "ops.c",
        "plan.c",
    ] + glob(["*/plan.c"]),
    hdrs = [
        "include/karat/ops.h",
        "numerics/coefficients.h",
        "plan.h",
        "pool/window.h",
        "random/constants.h",
        "slice/selection.h",
        "winograd/matrices.h",
        "winograd/tiling.h",
    ],
    visibility = ["//visibility:public"],
    deps = [":port_header"],
)

# Not for //accelerated: a port must be evidence of its own.
cc_library(
    name = "reference",
    srcs = [
        "kernels.h",
        "numerics/elementary_f32.c",
        "numerics/elementary_f64.c",
        "pool/pool.c",
        "pool/window.c",
        "random/block.c",
        "random/fill.c",
        "reference.c",
        "slice/slice.c",
        "sparse/sparse.c",
        "winograd/tile.c",
        "winograd/tile.h",
        "winograd/winograd.c",
    ],
    hdrs = [
        "element.h",
        "include/karat/reference.h",
        "numerics/elementary.h",
        "numerics/float.h",
        "random/philox.h",
    ],
    copts = ["-O3"],
    linkopts = ["-lm"],
    visibility = [
        "//conformance:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = [":ops"],
)

cc_binary(
    name = "libkarat_reference.so",
    srcs = ["port.c"],
    linkshared = True,
    visibility = ["//conformance:__subpackages__"],
    deps = [":reference"],
)

[cc_test(
    name = name,
    srcs = ["numerics/{}.c".format(name)],
    deps = [
        ":reference",
        "@glib",
    ],
) for name in [
    "elementary_test",
    "float_test",
]]

cc_test(
    name = "interface_test",
    srcs = ["interface_test.c"],
    deps = [
        ":ops",
        "@glib",
    ],
)

python_test(
    name = "fit_test",
    src = "numerics/fit_test.py",
    data = [
        "numerics/coefficients.h",
        "numerics/fit.py",
        "//docs:spec",
    ],
)
