load("//tools/toolchains:defs.bzl", "LONG", "python_test")

package(default_visibility = [
    "//conformance:__subpackages__",
    "//tools:__subpackages__",
])

exports_files(["reproducer/harness.c"])

cc_library(
    name = "diagnosis",
    srcs = glob(
        [
            "*.c",
            "clues/*.c",
        ],
    ),
    hdrs = glob(["*.h"]),
    data = ["reproducer/harness.c"],
    deps = ["//conformance/planted:scope"],
)

# Only for the compiler's warnings.
cc_library(
    name = "harness",
    srcs = ["reproducer/harness.c"],
    linkstatic = True,
    deps = ["//reference:port_header"],
)

cc_binary(
    name = "measure",
    srcs = [
        "proof/measure.c",
        "proof/need_more.inc",
    ],
    deps = [
        ":diagnosis",
        "//tools/report",
    ],
)

python_test(
    name = "findings_test",
    size = "large",
    data = [
        "//conformance/tests:libodd.so",
        "//conformance/tests:support",
    ],
    tags = LONG,
)
