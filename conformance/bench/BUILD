load("//conformance:layers.bzl", "layer")
load("//tools/toolchains:defs.bzl", "python_test")

package(default_visibility = [
    "//conformance:__subpackages__",
    "//tools:__subpackages__",
])

layer(
    name = "bench",
    exclude = [
        "clocked_port.c",
        "one_thread.c",
        "scalar32.c",
    ],
    deps = ["//conformance/driver"],
)

cc_binary(
    name = "libscalar32.so",
    srcs = ["scalar32.c"],
    copts = ["-fno-tree-vectorize"],
    linkshared = True,
    deps = ["//reference:port_header"],
)

cc_binary(
    name = "libone_thread.so",
    srcs = ["one_thread.c"],
    linkshared = True,
    deps = ["//accelerated/x86"],
)

sh_binary(
    name = "peers",
    srcs = ["//conformance/adapters:with_frameworks.sh"],
    data = [
        "peers.py",
        "targets.py",
        "torch_normal.py",
        ":libone_thread.so",
        ":libscalar32.so",
        "//conformance/adapters:python_adapters",
        "//conformance/adapters/native:surveyed",
        "//tools:karat",
    ],
    env = {"MODULE": "conformance.bench.peers"},
)

CLOCKS = [
    100,
    400,
]

[cc_binary(
    name = "libclocked_{}.so".format(nanoseconds),
    srcs = ["clocked_port.c"],
    linkshared = True,
    local_defines = ["NANOSECONDS={}".format(nanoseconds)],
    deps = ["//reference"],
) for nanoseconds in CLOCKS]

python_test(
    name = "bench_test",
    data = [
        "targets.py",
        ":libscalar32.so",
        "//conformance/adapters:python_adapters",
        "//conformance/tests:support",
        "//docs:manual",
    ] + [":libclocked_{}.so".format(each) for each in CLOCKS],
)
