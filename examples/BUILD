load("//tools/toolchains:defs.bzl", "python_test")

package(default_visibility = ["//tools:__subpackages__"])

filegroup(
    name = "examples",
    srcs = glob(
        [
            "*.c",
            "*.py",
        ],
        exclude = ["*_test.py"],
    ),
)

cc_binary(
    name = "libswiglu.so",
    srcs = ["swiglu.c"],
    linkopts = ["-lm"],
    linkshared = True,
    deps = ["//reference:port_header"],
)

python_test(
    name = "examples_test",
    size = "large",
    capabilities = ["torch"],
    data = [
        ":examples",
        "//conformance/tests:support",
    ],
    long_part = "examples_long_test",
)
