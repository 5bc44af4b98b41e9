load("//tools/toolchains:cuda.bzl", "cuda_compile")
load("//tools/toolchains:defs.bzl", "needs", "python_test")

package(default_visibility = ["//visibility:public"])

SOURCES = [
    "device",
    "random",
]

exports_files(
    [
        "port.c",
        "random.cu",
    ],
    visibility = ["//conformance:__subpackages__"],
)

cc_library(
    name = "headers",
    hdrs = [
        "cuda.h",
        "runtime.cuh",
    ],
    visibility = ["//visibility:private"],
    deps = ["//reference:ops"],
)

[cuda_compile(
    name = "compile_" + output,
    src = output.rpartition(".")[0] + ".cu",
    out = output,
    target_compatible_with = needs("nvcc"),
    deps = [":headers"],
) for output in [name + ".o" for name in SOURCES] + ["random.ptx"]]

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

python_test(
    name = "ptx_test",
    data = ["random.ptx"],
)

# The same sources for the host's compiler, which Bazel gives only files that end in .cc.

[genrule(
    name = "as_host_" + name,
    srcs = [name + ".cu"],
    outs = [name + "_sim.cc"],
    cmd = "(echo '#line 1 \"$<\"'; cat $<) > $@",
) for name in SOURCES]

cc_library(
    name = "simulator",
    srcs = glob(["sim/*.c"]),
    hdrs = glob([
        "sim/*.h",
        "sim/*.cuh",
    ]),
    defines = ["KARAT_CUDA_SIM"],
    linkopts = ["-lstdc++"],
    visibility = ["//conformance:__subpackages__"],
    deps = [":headers"],
)

cc_binary(
    name = "libkarat_cuda_sim.so",
    srcs = [name + "_sim.cc" for name in SOURCES] + ["port.c"],
    copts = [
        "-Wno-unknown-pragmas",
        "-fno-strict-aliasing",
    ],
    linkshared = True,
    deps = [":simulator"],
)
