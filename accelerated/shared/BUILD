# The scalar parts that the NEON and x86 ports have in common.
cc_library(
    name = "shared",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = ["//accelerated:__subpackages__"],
    deps = ["//reference:ops"],
)

filegroup(
    name = "sources",
    srcs = glob([
        "*.c",
        "*.h",
    ]),
    visibility = ["//conformance/x86:__pkg__"],
)
