load("//tools/toolchains:defs.bzl", "LONG", "python_test")

exports_files(["include/karat/port.h"])

# For builds with other flags, or with a mutation.
filegroup(
    name = "sources",
    srcs = glob([
        "**/*.c",
        "**/*.h",
    ]),
    visibility = [
        "//conformance/mutation:__pkg__",
        "//conformance/x86:__pkg__",
    ],
)

filegroup(
    name = "port_header_files",
    srcs = [
        "include/karat/clock.h",
        "include/karat/port.h",
    ],
    visibility = ["//tools:__subpackages__"],
)

# karat/port.h: all that a port needs.
cc_library(
    name = "port_header",
    hdrs = [":port_header_files"],
    includes = ["include"],
    visibility = ["//visibility:public"],
)

filegroup(
    name = "public_headers",
    srcs = glob(["include/karat/*.h"]),
    visibility = ["//tools:__subpackages__"],
)

OPS_SOURCES = [
    "call.c",
    "ops.c",
    "plan.c",
] + glob(["*/plan.c"])

OPS_HEADERS = [
    "convolution/geometry.h",
    "include/karat/ops.h",
    "numerics/coefficients.h",
    "plan.h",
    "pool/window.h",
    "quant/blocks.h",
    "random/constants.h",
    "slice/selection.h",
    "winograd/matrices.h",
    "winograd/tiling.h",
]

# What the worker is built from.
filegroup(
    name = "ops_sources",
    srcs = OPS_SOURCES + OPS_HEADERS + [":port_header_files"],
    visibility = ["//tools:__subpackages__"],
)

# The table of operations, the checks of their parameters, and the spec's constants. No kernels.
cc_library(
    name = "ops",
    srcs = OPS_SOURCES,
    hdrs = OPS_HEADERS,
    visibility = ["//visibility:public"],
    deps = [":port_header"],
)

# Not for //accelerated: a port must be evidence of its own.
cc_library(
    name = "reference",
    srcs = [
        "kernels.h",
        "reference.c",
    ] + glob(
        ["*/*.c"],
        exclude = [
            "*/*_test.c",
            "*/plan.c",
        ],
    ),
    hdrs = [
        "attention/sequences.h",
        "element.h",
        "include/karat/reference.h",
        "numerics/elementary.h",
        "numerics/exponentials.h",
        "numerics/float.h",
        "numerics/minifloat.h",
        "numerics/parts.h",
        "product/terms.h",
        "quant/codes.h",
        "random/philox.h",
        "winograd/tile.h",
    ],
    copts = [
        "-O3",
        "-ffp-contract=off",  # Karat's toolchains have it, and a user's may not.
    ],
    linkopts = ["-lm"],
    visibility = [
        "//conformance:__subpackages__",
        "//examples/gpt2:__pkg__",
        "//tools:__subpackages__",
    ],
    deps = [":ops"],
)

cc_binary(
    name = "libkarat_reference.so",
    srcs = ["port.c"],
    linkshared = True,
    visibility = [
        "//conformance:__subpackages__",
        "//examples/gpt2:__pkg__",
        "//tools:__subpackages__",
    ],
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

[cc_test(
    name = name,
    size = "large",
    srcs = ["numerics/exponentials_test.c"],
    args = [spacing],
    tags = tags,
    deps = [
        ":reference",
        "@glib",
    ],
) for name, spacing, tags in [
    ("exponentials_test", "1021", []),
    ("every_f32_test", "1", LONG),
]]

cc_test(
    name = "interface_test",
    srcs = ["interface_test.c"],
    deps = [
        ":ops",
        "@glib",
    ],
)

cc_test(
    name = "api_test",
    srcs = ["api_test.c"],
    deps = [
        ":reference",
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
