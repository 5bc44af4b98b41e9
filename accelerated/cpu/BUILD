# The kernels that the NEON and x86 ports each compile, over primitives of their own.

package(default_visibility = [
    "//accelerated:__subpackages__",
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

filegroup(
    name = "kernels",
    srcs = glob(
        [
            "**/*.c",
            "**/*.h",
        ],
        exclude = INTERFACE,
    ),
)

# For builds with another compiler.
filegroup(
    name = "sources",
    srcs = INTERFACE + [":kernels"],
)
