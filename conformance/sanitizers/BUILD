# The ports under the sanitizers. All of it is in the long tier.

load("@karat_machine//:facts.bzl", "LAUNCHERS")
load("//tools/toolchains:defs.bzl", "LONG", "built_for", "needs")
load(":defs.bzl", "sanitized_port")

# For each port: its library, what it needs, and Clang's sanitizers for it. MSan cannot see what an
# OpenCL driver writes.
ON_HOST = {
    "cuda-sim": (
        "//accelerated/cuda:libkarat_cuda_sim.so",
        "",
        "asan msan ubsan",
    ),
    "opencl": (
        "//accelerated/opencl:libkarat_opencl.so",
        "opencl opencl_device",
        "asan ubsan",
    ),
    "x86": (
        "//accelerated/x86:libkarat_x86.so",
        "x86 avx2",
        "asan msan ubsan",
    ),
    "x86-avx2": (
        "//accelerated/x86:libkarat_x86_avx2.so",
        "x86 avx2",
        "asan msan ubsan",
    ),
    "x86-avx512": (
        "//accelerated/x86:libkarat_x86_avx512.so",
        "x86 avx512",
        "asan msan ubsan",
    ),
}

HOST_TESTS = [
    sanitized_port(
        name = "{}-{}".format(port, sanitizer),
        build = sanitizer,
        capabilities = [word for word in capabilities.split(" ") if word],
        launcher = LAUNCHERS[sanitizer],
        library = library,
        worker = "//conformance/builds:karat_worker_" + sanitizer,
    )
    for port, (library, capabilities, sanitizers) in ON_HOST.items()
    for sanitizer in sanitizers.split(" ")
]

# NEON has GCC's ASan and UBSan in one build. Unrolled kernels would take minutes to compile.
GCC_FLAGS = [
    "-fsanitize=address,undefined,float-cast-overflow",
    "-fno-sanitize-recover=all",
    "-DUNROLLED=",
]

# The leak check needs ptrace, which QEMU lacks.
NEON_LAUNCHER = [
    "/usr/bin/env",
    "ASAN_OPTIONS=detect_leaks=0",
] + LAUNCHERS["aarch64"]

[built_for(
    name = name,
    binary = binary,
    flags = GCC_FLAGS,
    platform = "//tools/toolchains:aarch64",
    tags = LONG,
    target_compatible_with = needs("aarch64"),
) for name, binary in {
    "neon_probe": "//conformance/builds:probe",
    "neon_worker": "//conformance:karat_worker",
}.items()]

NEON_TEST = sanitized_port(
    name = "neon-sanitized",
    build = "aarch64",
    capabilities = ["qemu"],
    flags = GCC_FLAGS,
    launcher = NEON_LAUNCHER,
    library = "//accelerated/neon:libport.so",
    worker = "neon_worker",
)

NEON_FILES = [
    "neon_probe",
    "neon_worker",
    "libneon-sanitized.so",
]

sh_test(
    name = "neon_claims",
    srcs = ["//conformance/builds:claims_test.sh"],
    args = ["$(rootpath {})".format(file) for file in NEON_FILES] + NEON_LAUNCHER,
    data = NEON_FILES,
    env = {"CLAIMS": "aarch64 asan ubsan stops:heap-overflow stops:stack-overflow stops:signed-overflow stops:float-cast stops:misaligned"},
    tags = LONG,
    target_compatible_with = needs("aarch64", "qemu"),
)

test_suite(
    name = "sanitizers",
    tags = LONG,
    tests = HOST_TESTS + [
        NEON_TEST,
        "neon_claims",
    ],
)
