load("//tools/toolchains:defs.bzl", "python_test")

package(default_visibility = [
    "//conformance:__subpackages__",
    "//tools:__subpackages__",
])

exports_files(["report.css"])

cc_library(
    name = "report",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    data = ["report.css"],
    deps = ["//conformance/run"],
)

# As releases have written them. They must open in every later one.
filegroup(
    name = "stored",
    srcs = glob(["stored/*.json"]),
)

python_test(
    name = "report_test",
    data = [
        ":stored",
        "//conformance/tests:libodd.so",
        "//conformance/tests:support",
        "//docs:manual",
        "//golden:samples",
    ],
    long_part = "report_long_test",
)
