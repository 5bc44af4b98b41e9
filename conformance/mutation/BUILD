load("//tools/toolchains:defs.bzl", "LONG", "python_module", "python_test")

filegroup(
    name = "tool",
    srcs = glob(
        ["*.py"],
        exclude = ["*_test.py"],
    ) + ["equivalents.toml"],
    data = [
        "//reference:sources",
        "//tools:karat",
    ],
)

[python_module(
    name = name,
    command = ["conformance.mutation." + name],
    data = [":tool"],
) for name in [
    "coverage",
    "mutate",
]]

python_test(
    name = "coverage_test",
    capabilities = ["llvm_cov"],
    data = [":tool"],
    tags = LONG,
)

python_test(
    name = "mutation_test",
    data = [":tool"],
    tags = LONG,
)

cc_binary(
    name = "telling_pairs",
    srcs = ["telling_pairs.c"],
    # The search needs vectorised fma.
    copts = [
        "-O3",
        "-march=native",
        "-fno-trapping-math",
    ],
    linkopts = ["-lm"],
    deps = [
        "//reference:ops",
        "@glib",
    ],
)
