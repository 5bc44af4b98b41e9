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

AVX512 = AVX2 + ["-mavx512" + part for part in [
    "f",
    "bw",
    "dq",
    "vl",
]]

ALL_KERNELS = glob(["*/*"]) + [
    "elements.h",
    "kernels.h",
    "slice.c",
    "sparse.c",
    "table.c",
    "//accelerated/cpu:kernels",
]

[cc_library(
    name = isa,
    srcs = sources + [
        "primitives.h",
        "terms.h",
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
    }) + ([":avx512"] if isa == "vnni" else []),
) for isa, (flags, sources) in {
    "avx2": (AVX2, ALL_KERNELS),
    "avx512": (AVX512, ALL_KERNELS),
    "vnni": (
        AVX512 + [
            "-mavx512vnni",
            "-DKARAT_VNNI",
        ],
        [
            "vnni.c",
            "//accelerated/cpu:tiles",
        ],
    ),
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
        ":vnni",
    ],
)

# So that a CPU with VNNI can test the kernels of one that has none.
cc_library(
    name = "without_vnni",
    srcs = ["x86.c"],
    hdrs = ["x86.h"],
    linkstatic = True,
    local_defines = ["WITHOUT_VNNI"],
    visibility = ["//visibility:private"],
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
    deps = [":without_vnni" if only else ":x86"],
) for name, only in {
    "x86": [],
    "x86-avx2": ["ONLY=KARAT_X86_AVX2"],
    "x86-avx512": ["ONLY=KARAT_X86_AVX512"],
}.items()]
