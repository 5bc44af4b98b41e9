load("@karat_machine//:facts.bzl", "AARCH64_LAUNCHER", "LAUNCHERS")
load("//tools/toolchains:defs.bzl", "LONG", "built_for", "needs")
load(":defs.bzl", "COSTLY_FAMILIES", "FAMILIES", "builtin", "conformance_tests", "names_flag")

package(default_visibility = [
    "//conformance:__subpackages__",
    "//examples/gpt2:__pkg__",
    "//tools:__subpackages__",
])

# The worker, which needs only libc.

cc_library(
    name = "wire",
    srcs = glob(["wire/*.c"]),
    hdrs = glob(["wire/*.h"]),
    deps = ["//reference:ops"],
)

cc_library(
    name = "worker",
    srcs = glob(
        ["worker/*.c"],
        exclude = ["worker/main.c"],
    ),
    hdrs = glob(["worker/*.h"]),
    linkopts = [
        "-ldl",
        "-lm",
    ],
    deps = [":wire"],
)

filegroup(
    name = "worker_sources",
    srcs = glob([
        "wire/*",
        "worker/*",
    ]),
)

# Link this with a port for a worker that needs no shared library.
cc_library(
    name = "worker_main",
    srcs = ["worker/main.c"],
    visibility = ["//visibility:public"],
    deps = [":worker"],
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
    name = "karat_worker_armv7",
    binary = ":karat_worker",
    platform = "//tools/toolchains:armv7",
    target_compatible_with = needs("armv7"),
)

built_for(
    name = "karat_worker_msan",
    binary = ":karat_worker",
    platform = "//tools/toolchains:msan",
    target_compatible_with = needs("msan"),
)

# The built-in ports.

X86 = {
    "x86": "avx2",
    "x86-avx2": "avx2",
    "x86-avx512": "avx512",
}

OPENCL = "the OpenCL loader and a driver: apt-get install ocl-icd-libopencl1 pocl-opencl-icd"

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

builtin(
    name = "cuda.port",
    capabilities = ["nvcc"],
    library = "//accelerated/cuda:libkarat_cuda.so",
    to_run = "an NVIDIA GPU and its driver",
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
    to_run = "QEMU and Arm's C library: apt-get install qemu-user libc6-arm64-cross",
    worker = ":karat_worker_aarch64",
)

builtin(
    name = "neon-armv7.port",
    capabilities = ["armv7"],
    launcher = LAUNCHERS["armv7"],
    library = "//accelerated/neon:libkarat_neon_armv7.so",
    to_run = "QEMU and Arm's C library: apt-get install qemu-user libc6-armhf-cross",
    worker = ":karat_worker_armv7",
)

builtin(
    name = "opencl.port",
    capabilities = ["opencl"],
    library = "//accelerated/opencl:libkarat_opencl.so",
    to_run = OPENCL,
)

builtin(
    name = "opencl-rows.port",
    capabilities = ["opencl"],
    library = "//accelerated/opencl:libkarat_opencl_rows.so",
    to_run = OPENCL,
)

[builtin(
    name = name + ".port",
    capabilities = ["x86"],
    library = "//accelerated/x86:libkarat_{}.so".format(name.replace("-", "_")),
    to_run = "a CPU with {}, and OpenMP: apt-get install libgomp1".format(X86[name].upper()),
) for name in X86]

# What the karat command knows.
filegroup(
    name = "builtin_ports",
    data = [
        "aarch64.worker",
        "cuda.port",
        "cuda-sim.port",
        "host.worker",
        "neon.port",
        "neon-armv7.port",
        "opencl.port",
        "opencl-rows.port",
        "reference.port",
    ] + [name + ".port" for name in X86],
)

# The tests of the ports. --require=PORT fails, instead of skipping, those that cannot run.

names_flag(
    name = "require",
    build_setting_default = "",
)

conformance_tests(
    name = "reference",
    families = FAMILIES,
    large = "long",
)

conformance_tests(
    name = "cuda",
    capabilities = [
        "nvcc",
        "gpu",
    ],
    device = "@karat_gpu",
    families = FAMILIES,
    large = "all",
)

conformance_tests(
    name = "cuda-sim",
    families = FAMILIES,
    large = "long",
    long_families = COSTLY_FAMILIES,
    sampled = True,
)

conformance_tests(
    name = "neon",
    capabilities = [
        "aarch64",
        "qemu",
    ],
    families = FAMILIES,
    large = "long",
    long_families = COSTLY_FAMILIES,
    sampled = True,
)

conformance_tests(
    name = "neon-armv7",
    capabilities = ["armv7"],
    families = ["pool"],
    long_families = ["pool"],
    options = ["--level=bounded"],
    sampled = True,
)

[conformance_tests(
    name = name,
    capabilities = [
        "opencl",
        "opencl_device",
    ],
    families = families,
    large = "long",
    long_families = families if name != "opencl" else COSTLY_FAMILIES,
    sampled = True,
) for name, families in {
    "opencl": FAMILIES,
    "opencl-rows": ["winograd"],
}.items()]

# On PoCL's threads, which the port does not choose by itself.
cc_test(
    name = "opencl_threads",
    size = "large",
    args = [
        "opencl",
        ",".join(FAMILIES),
        "--large=sample",
    ],
    data = ["opencl.port"],
    env = {"POCL_DEVICES": "pthread"},
    tags = LONG,
    target_compatible_with = needs("opencl", "opencl_device"),
    deps = ["//conformance/tests:gtest_shim"],
)

[conformance_tests(
    name = name,
    capabilities = [
        "x86",
        instructions,
    ],
    families = FAMILIES,
    large = "all",
    long_families = FAMILIES if name != "x86" else [],
    sampled = name != "x86",
) for name, instructions in X86.items()]
