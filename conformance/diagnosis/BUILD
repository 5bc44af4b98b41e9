load("//conformance:layers.bzl", "layer")
load("//tools/toolchains:defs.bzl", "LONG", "python_test")

package(default_visibility = [
    "//conformance:__subpackages__",
    "//tools:__subpackages__",
])

exports_files(["reproducer/harness.c"])

layer(
    name = "diagnosis",
    data = [
        "reproducer/harness.c",
        "//conformance:host.worker",
        "//conformance:reference.port",
        "//conformance/planted:libplanted.so",
    ],
    deps = [
        "//conformance/driver",
        "//conformance/planted:catalogue",
    ],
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

cc_test(
    name = "traits_test",
    srcs = ["traits_test.c"],
    deps = [":diagnosis"],
)

cc_binary(
    name = "libdrafts.so",
    srcs = ["proof/drafts.c"],
    linkshared = True,
    deps = [
        "//conformance/families/pool:planted",
        "//reference",
    ],
)

python_test(
    name = "several_bugs_test",
    data = [
        ":libdrafts.so",
        "//conformance/tests:support",
    ],
    long_part = "several_bugs_long_test",
)
