load("//tools/toolchains:defs.bzl", "needs")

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
