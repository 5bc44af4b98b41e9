load("//tools/toolchains:defs.bzl", "needs")

package(default_visibility = ["//visibility:public"])

exports_files([
    "README.md",
    "x86.h",
])

# For builds with another compiler.
filegroup(
    name = "sources",
    srcs = glob([
        "**/*.c",
        "**/*.h",
    ]),
    visibility = ["//conformance/x86:__pkg__"],
)

cc_library(
    name = "threads",
    srcs = ["threads.c"],
    copts = ["-fopenmp"],
    linkopts = ["-fopenmp"],
    target_compatible_with = needs("x86"),
    visibility = ["//visibility:private"],
    deps = ["//accelerated/cpu:interface"],
)

cc_library(
    name = "vector",
    hdrs = [
        "table.h",
        "vector.h",
    ],
    visibility = ["//conformance/x86:__pkg__"],
    deps = ["//accelerated/cpu:interface"],
)

AVX2 = [
    "-mavx2",
    "-mf16c",
    "-mfma",
]

[cc_library(
    name = isa,
    srcs = glob(["*/*"]) + [
        "elements.h",
        "kernels.h",
        "primitives.h",
        "slice.c",
        "sparse.c",
        "table.c",
        "//accelerated/cpu:kernels",
    ],
    # With a sanitizer, unrolled kernels take minutes to compile.
    copts = flags + select({
        "//tools/toolchains:plain": [],
        "//conditions:default": [
            "-DUNROLLED=",
            "-Wno-pass-failed",
        ],
    }),
    linkstatic = True,
    target_compatible_with = needs("x86"),
    visibility = ["//visibility:private"],
    # Clang, which has the sanitizers, may have no OpenMP.
    deps = [":vector"] + select({
        "//tools/toolchains:plain": [":threads"],
        "//conditions:default": ["//accelerated/cpu:pthreads"],
    }),
) for isa, flags in {
    "avx2": AVX2,
    "avx512": AVX2 + ["-mavx512" + part for part in [
        "f",
        "bw",
        "dq",
        "vl",
    ]],
}.items()]

cc_library(
    name = "x86",
    srcs = ["x86.c"],
    hdrs = ["x86.h"],
    linkstatic = True,
    deps = [
        ":avx2",
        ":avx512",
        ":vector",
    ],
)

[cc_binary(
    name = "libkarat_{}.so".format(name.replace("-", "_")),
    srcs = ["port.c"],
    linkshared = True,
    local_defines = ["NAME='\"{}\"'".format(name)] + only,
    deps = [":x86"],
) for name, only in {
    "x86": [],
    "x86-avx2": ["ONLY=KARAT_X86_AVX2"],
    "x86-avx512": ["ONLY=KARAT_X86_AVX512"],
}.items()]
