# The kernels that the NEON and x86 ports each compile, over primitives of their own.

package(default_visibility = [
    "//accelerated:__subpackages__",
    "//conformance/neon:__pkg__",
    "//conformance/x86:__pkg__",
])

exports_files(
    ["README.md"],
    visibility = ["//visibility:public"],
)

INTERFACE = [
    "lanes.h",
    "table.h",
    "threads.h",
]

cc_library(
    name = "interface",
    hdrs = INTERFACE,
    deps = ["//accelerated/shared"],
)

cc_library(
    name = "pthreads",
    srcs = ["pthreads.c"],
    linkopts = ["-pthread"],
    linkstatic = True,
    deps = [":interface"],
)

filegroup(
    name = "kernels",
    srcs = glob(
        [
            "**/*.c",
            "**/*.h",
        ],
        exclude = INTERFACE + ["pthreads.c"],
    ),
)

# What a product or a convolution needs, but for the methods for few rows.
filegroup(
    name = "tiles",
    srcs = glob(
        [
            "**/*.h",
            "convolution/*.c",
        ],
        exclude = INTERFACE,
    ) + [
        "product/many_rows.c",
        "product/matrices.c",
        "product/outputs.c",
        "product/pack.c",
        "product/tile.c",
        "quant/convert.c",
    ],
)

# For builds with another compiler.
filegroup(
    name = "sources",
    srcs = INTERFACE + [":kernels"],
)
