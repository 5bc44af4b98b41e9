load("@karat_machine//:facts.bzl", "AARCH64_LAUNCHER", "MSAN_LAUNCHER")
load("//tools/toolchains:defs.bzl", "built_for", "needs")
load(":defs.bzl", "builtin", "conformance_tests", "names_flag")

package(default_visibility = [
    "//conformance:__subpackages__",
    "//tools:__subpackages__",
])

FAMILIES = [
    "random",
    "slice",
    "sparse",
    "pool",
    "winograd",
]

# The worker, which needs only libc.

cc_library(
    name = "wire",
    srcs = glob(["wire/*.c"]),
    hdrs = glob(["wire/*.h"]),
    deps = ["//reference:ops"],
)

# Link this with a port for a worker that needs no shared library.
cc_library(
    name = "worker_main",
    srcs = glob(["worker/*"]),
    linkopts = ["-ldl"],
    visibility = ["//visibility:public"],
    deps = [":wire"],
    alwayslink = True,
)

cc_binary(
    name = "karat_worker",
    visibility = ["//visibility:public"],
    deps = [":worker_main"],
)

built_for(
    name = "karat_worker_aarch64",
    binary = ":karat_worker",
    platform = "//tools/toolchains:aarch64",
    target_compatible_with = needs("aarch64"),
    visibility = ["//visibility:public"],
)

built_for(
    name = "karat_worker_msan",
    binary = ":karat_worker",
    platform = "//tools/toolchains:msan",
    target_compatible_with = needs("msan"),
)

# The cases, and the verdict on a result.
cc_library(
    name = "suite",
    srcs = glob([folder + "/*.c" for folder in [
        "cases",
        "judge",
    ] + FAMILIES]),
    hdrs = glob(
        [folder + "/*.h" for folder in [
            "cases",
            "judge",
        ] + FAMILIES],
        allow_empty = True,
    ),
    deps = [
        ":wire",
        "//reference",
        "@glib",
        "@xxhash",
    ],
)

cc_library(
    name = "driver",
    srcs = glob(["driver/*.c"]),
    hdrs = glob(["driver/*.h"]),
    data = [
        "//docs:spec",
        "//golden:manifests",
    ],
    deps = [
        ":suite",
        "@jansson",
    ],
)

cc_library(
    name = "gtest_shim",
    testonly = True,
    srcs = glob([
        "gtest/*.c",
        "gtest/*.cc",
        "gtest/*.h",
    ]),
    linkopts = ["-lstdc++"],
    deps = [
        ":driver",
        "@gtest",
    ],
    alwayslink = True,
)

# The built-in ports.

builtin(name = "host.worker")

builtin(
    name = "aarch64.worker",
    capabilities = [
        "aarch64",
        "qemu",
    ],
    launcher = AARCH64_LAUNCHER,
    worker = ":karat_worker_aarch64",
)

builtin(
    name = "reference.port",
    library = "//reference:libkarat_reference.so",
)

built_for(
    name = "libkarat_reference_msan.so",
    binary = "//reference:libkarat_reference.so",
    platform = "//tools/toolchains:msan",
    target_compatible_with = needs("msan"),
)

builtin(
    name = "reference-msan.port",
    capabilities = ["msan"],
    launcher = MSAN_LAUNCHER,
    library = ":libkarat_reference_msan.so",
    worker = ":karat_worker_msan",
)

builtin(
    name = "cuda.port",
    capabilities = ["nvcc"],
    library = "//accelerated/cuda:libkarat_cuda.so",
)

builtin(
    name = "cuda-sim.port",
    library = "//accelerated/cuda:libkarat_cuda_sim.so",
)

builtin(
    name = "neon.port",
    capabilities = [
        "aarch64",
        "qemu",
    ],
    launcher = AARCH64_LAUNCHER,
    library = "//accelerated/neon:libkarat_neon.so",
    worker = ":karat_worker_aarch64",
)

builtin(
    name = "opencl.port",
    capabilities = ["opencl"],
    library = "//accelerated/opencl:libkarat_opencl.so",
)

builtin(
    name = "opencl-rows.port",
    capabilities = ["opencl"],
    library = "//accelerated/opencl:libkarat_opencl_rows.so",
)

# What the karat command knows.
filegroup(
    name = "builtin_ports",
    data = [
        "aarch64.worker",
        "cuda.port",
        "cuda-sim.port",
        "host.worker",
        "neon.port",
        "opencl.port",
        "opencl-rows.port",
        "reference.port",
    ],
)

# The tests of the ports. --require=PORT fails, instead of skipping, those that cannot run.

names_flag(
    name = "require",
    build_setting_default = "",
)

conformance_tests(
    name = "reference",
    families = FAMILIES,
)

conformance_tests(
    name = "reference-msan",
    capabilities = ["msan"],
    families = FAMILIES,
)

conformance_tests(
    name = "cuda",
    capabilities = [
        "nvcc",
        "gpu",
    ],
    families = ["random"],
)

conformance_tests(
    name = "cuda-sim",
    families = ["random"],
)

conformance_tests(
    name = "neon",
    capabilities = [
        "aarch64",
        "qemu",
    ],
    families = ["pool"],
)

[conformance_tests(
    name = name,
    capabilities = [
        "opencl",
        "opencl_device",
    ],
    families = ["winograd"],
) for name in [
    "opencl",
    "opencl-rows",
]]
