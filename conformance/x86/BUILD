load("@karat_machine//:facts.bzl", "LAUNCHERS")
load("//conformance:defs.bzl", "FAMILIES", "builtin", "conformance_tests")
load("//tools/toolchains:defs.bzl", "LONG", "built_for", "needs")

cc_test(
    name = "library_test",
    srcs = ["library_test.c"],
    target_compatible_with = needs("avx2"),
    deps = [
        "//accelerated/x86",
        "//conformance/bench",
    ],
)

# The C in this port's section of docs/ports.md, which checks its own result.
genrule(
    name = "extract_example",
    srcs = ["//docs:manual"],
    outs = ["example.c"],
    cmd = "sed -n '/^## x86$$/,/^## /p' docs/ports.md | sed -n '/^```c$$/,/^```$$/{/^```/!p}' > $@",
)

cc_test(
    name = "example_test",
    srcs = ["example.c"],
    target_compatible_with = needs("avx2"),
    deps = ["//accelerated/x86"],
)

# The port under each sanitizer, on the widest vectors that the CPU has.

SANITIZERS = [
    "asan",
    "msan",
    "ubsan",
]

[built_for(
    name = "libkarat_x86_{}.so".format(name),
    binary = "//accelerated/x86:libkarat_x86.so",
    platform = "//tools/toolchains:" + name,
    tags = LONG,
    target_compatible_with = needs(name, "x86"),
) for name in SANITIZERS]

[builtin(
    name = "x86-{}.port".format(name),
    capabilities = [
        name,
        "x86",
    ],
    launcher = LAUNCHERS[name],
    library = "libkarat_x86_{}.so".format(name),
    tags = LONG,
    worker = "//conformance/builds:karat_worker_" + name,
) for name in SANITIZERS]

[conformance_tests(
    name = "x86-" + name,
    capabilities = [
        name,
        "x86",
        "avx2",
    ],
    families = FAMILIES,
    long_families = FAMILIES,
    options = ["--unlisted"],
) for name in SANITIZERS]

test_suite(
    name = "sanitizers",
    tags = LONG,
    tests = ["x86_" + name for name in SANITIZERS],
)

sh_binary(
    name = "lower",
    srcs = ["lower.sh"],
    data = [
        "lowered.c",
        "//accelerated/cpu:sources",
        "//accelerated/shared:sources",
        "//accelerated/x86:sources",
        "//reference:sources",
        "//tools:karat",
    ],
)

# So that the compiler and the linter see it.
cc_library(
    name = "lowered",
    srcs = ["lowered.c"],
    copts = ["-march=haswell"],
    target_compatible_with = needs("x86"),
    deps = ["//accelerated/x86:vector"],
)
