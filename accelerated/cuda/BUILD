load("//tools/toolchains:cuda.bzl", "PTX_VERSIONS", "cuda_compile")
load("//tools/toolchains:defs.bzl", "needs", "python_test")
load(":defs.bzl", "SIM_COPTS", "as_host")

package(default_visibility = ["//visibility:public"])

exports_files([
    "README.md",
    "cuda.h",
])

KERNELS = [
    "activation",
    "attention_splits",
    "attention_tiles",
    "cast",
    "convolution",
    "matmul",
    "norm",
    "pool",
    "quantize",
    "quantized_matmul",
    "random",
    "rope",
    "slice",
    "softmax",
    "sparse",
    "sparse_validate",
    "winograd_sum",
    "winograd_transforms",
]

SOURCES = KERNELS + [
    "attention",
    "device",
    "library",
    "sort",
    "winograd",
]

exports_files(
    glob(["*.cu"]) + [
        "port.c",
        "sim/port.c",
    ],
    visibility = ["//conformance:__subpackages__"],
)

# What a run on a device is evidence for.
filegroup(
    name = "device_sources",
    srcs = glob([
        "*.cu",
        "*.cuh",
        "*.h",
    ]) + [
        "port.c",
        "//tools/toolchains:cuda.bzl",
    ],
    visibility = ["//conformance:__subpackages__"],
)

cc_library(
    name = "headers",
    hdrs = glob([
        "*.cuh",
        "*.h",
    ]),
    visibility = ["//conformance:__subpackages__"],
    deps = ["//reference:ops"],
)

PTX = {name: ["{}.{}.ptx".format(name, version) for version in PTX_VERSIONS] for name in KERNELS}

[cuda_compile(
    name = "compile_{}.o".format(name),
    src = name + ".cu",
    out = name + ".o",
    ptx = PTX.get(name, []),
    target_compatible_with = needs("nvcc"),
    deps = [":headers"],
) for name in SOURCES]

cc_library(
    name = "cuda",
    srcs = [name + ".o" for name in SOURCES],
    deps = [
        ":headers",
        "@karat_machine//:cuda_runtime",
    ],
)

cc_binary(
    name = "libkarat_cuda.so",
    srcs = ["port.c"],
    linkshared = True,
    deps = [":cuda"],
)

cc_binary(
    name = "libkarat_cuda_scalar.so",
    srcs = ["port.c"],
    linkshared = True,
    local_defines = ["KARAT_CUDA_SCALAR"],
    deps = [":cuda"],
)

python_test(
    name = "ptx_test",
    data = [file for files in PTX.values() for file in files],
)

# The same sources for the host's compiler.

cc_library(
    name = "simulator",
    srcs = [
        "sim/machine.c",
        "sim/schedules.c",
    ],
    hdrs = glob([
        "sim/*.h",
        "sim/*.cuh",
    ]),
    # A fortified longjmp refuses to change stacks.
    copts = ["-U_FORTIFY_SOURCE"],
    linkopts = [
        "-lstdc++",
        "-lm",
    ],
    visibility = ["//conformance:__subpackages__"],
    deps = [":headers"],
)

cc_library(
    name = "simulated",
    srcs = [as_host(name = name) for name in SOURCES],
    copts = SIM_COPTS,
    linkstatic = True,
    visibility = ["//conformance:__subpackages__"],
    deps = [":simulator"],
)

cc_binary(
    name = "libkarat_cuda_sim.so",
    srcs = ["sim/port.c"],
    linkshared = True,
    deps = [":simulated"],
)
