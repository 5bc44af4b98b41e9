load("//accelerated/cuda:defs.bzl", "as_host")
load("//tools/toolchains:defs.bzl", "needs", "python_test", "why_missing")

package(default_visibility = ["//conformance:__subpackages__"])

cc_library(
    name = "translate",
    srcs = ["translate.c"],
    hdrs = ["translate.h"],
    linkstatic = True,
    deps = ["//reference:ops"],
)

[cc_binary(
    name = "lib{}.so".format(name),
    srcs = [as_host(name = name)],
    # Members that a port leaves out are zero, in C++ too.
    copts = [
        "-O3",
        "-std=c++20",
        "-Wno-missing-field-initializers",
    ],
    linkopts = ["-lstdc++"],
    linkshared = True,
    target_compatible_with = needs("nvcc", "curand") if name == "curand" else [],
    deps = [
        library,
        "//reference:port_header",
    ],
) for name, library in {
    "curand": "@karat_machine//:cuda_headers",
    "random123": "@random123",
}.items()]

[cc_binary(
    name = "lib{}.so".format(name),
    srcs = [name + ".c"] + glob(
        [
            name + "_*.c",
            name + "_*.h",
        ],
        allow_empty = True,
    ),
    linkshared = True,
    deps = [
        ":translate",
        "@" + name,
    ],
) for name in [
    "onednn",
    "openblas",
    "xnnpack",
]]

# These need a GPU. Each has the name under which its library is loaded.
ON_GPU = {
    "cublas": "libcublas.so.13",
    "cudnn": "libcudnn.so.9",
}

[cc_binary(
    name = "lib{}.so".format(name),
    srcs = [name + ".c"],
    linkshared = True,
    target_compatible_with = needs("nvcc", name),
    deps = [
        ":translate",
        "//accelerated/cuda",
        "@karat_machine//:cuda_headers",
    ],
) for name in ON_GPU]

# confirm/LIBRARY_NAME.c uses only that library, and ends with status 0 if the difference shows.
CONFIRMATIONS = {source.removesuffix(".c"): source for source in glob(["confirm/*.c"])}

[cc_binary(
    name = name,
    srcs = [source],
    deps = ["@" + source.removeprefix("confirm/").partition("_")[0]],
) for name, source in CONFIRMATIONS.items()]

filegroup(
    name = "surveyed",
    srcs = glob(["*.waivers"]) + CONFIRMATIONS.keys() + [
        "libonednn.so",
        "libopenblas.so",
        "librandom123.so",
        "libxnnpack.so",
    ] + ([] if why_missing([
        "nvcc",
        "curand",
    ]) else ["libcurand.so"]),
)

# Tests. The waivers are about the libraries' kernels for x86-64.

X86 = ["@platforms//cpu:x86_64"]

[cc_binary(
    name = "mock/" + library,
    srcs = [name + "_mock.c"],
    linkshared = True,
    target_compatible_with = needs("nvcc", name),
    deps = [
        "//reference",
        "@karat_machine//:cuda_headers",
    ],
) for name, library in ON_GPU.items()]

[cc_binary(
    name = "lib{}_simulated.so".format(name),
    srcs = [
        name + ".c",
        "runtime_mock.c",
    ],
    linkshared = True,
    target_compatible_with = needs("nvcc", name),
    deps = [
        ":translate",
        "//accelerated/cuda:simulated",
        "@karat_machine//:cuda_headers",
    ],
) for name in ON_GPU]

filegroup(
    name = "suite",
    data = [
        "suite.py",
        "//conformance/tests:support",
    ],
)

[python_test(
    name = name + "_test",
    data = [
        "lib{}.so".format(name),
        ":suite",
    ] + data,
) for name, data in {
    "cublas": [
        ":libcublas_simulated.so",
        ":mock/" + ON_GPU["cublas"],
    ],
    "cudnn": [
        ":libcudnn_simulated.so",
        ":mock/" + ON_GPU["cudnn"],
    ],
    "curand": [],
    "onednn": [":onednn_waivers"],
    "openblas": [],
    "random123": [],
    "xnnpack": [":xnnpack_waivers"],
}.items()]

[filegroup(
    name = name + "_waivers",
    srcs = [name + ".waivers"],
    target_compatible_with = X86,
) for name in [
    "onednn",
    "xnnpack",
]]

filegroup(
    name = "confirmations",
    srcs = glob(["confirm/*.c"]),
)
