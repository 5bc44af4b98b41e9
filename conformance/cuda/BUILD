load("//accelerated/cuda:defs.bzl", "SIM_COPTS", "as_host")
load("//tools/toolchains:cuda.bzl", "cuda_compile")
load("//tools/toolchains:defs.bzl", "needs", "python_module", "python_test", "why_missing")

# The benchmark's peers. The copy is built for the simulator too.

cuda_compile(
    name = "compile_copy",
    src = "copy.cu",
    out = "copy.o",
    target_compatible_with = needs("nvcc"),
    deps = ["//accelerated/cuda:headers"],
)

cc_binary(
    name = "libcopy.so",
    srcs = ["copy.o"],
    linkshared = True,
    deps = ["//accelerated/cuda"],
)

cc_binary(
    name = "libcopy_rehearsal.so",
    srcs = [as_host(name = "copy")],
    copts = SIM_COPTS,
    linkshared = True,
    deps = ["//accelerated/cuda:simulated"],
)

cc_binary(
    name = "libcurand.so",
    srcs = ["curand.c"],
    linkshared = True,
    target_compatible_with = needs("nvcc", "curand"),
    deps = [
        "//accelerated/cuda",
        "@karat_machine//:cuda_headers",
    ],
)

sh_binary(
    name = "bench",
    srcs = ["from_bundle.sh"],
    args = ["$(rootpath karat-cuda.tar.gz)"],
    data = ["karat-cuda.tar.gz"],
)

# The real port's file, with its device memory, on the simulated runtime.
[cc_binary(
    name = "libcuda_{}.so".format(name),
    srcs = ["//accelerated/cuda:port.c"] + sources,
    linkshared = True,
    local_defines = defines,
    deps = ["//accelerated/cuda:simulated"],
) for name, (sources, defines) in {
    "failing": (
        ["failing_call.c"],
        [],
    ),
    "rehearsal": ([], []),
    "scalar": (
        [],
        ["KARAT_CUDA_SCALAR"],
    ),
}.items()]

# The bundle for a GPU machine, and what its reports show.

genrule(
    name = "digest",
    srcs = ["//accelerated/cuda:device_sources"],
    outs = ["sources.sha256"],
    cmd = "sha256sum $(SRCS) | LC_ALL=C sort | sha256sum | cut -c 1-64 > $@",
)

TOP = [
    "bench.calls",
    "bench.sh",
    "environment.sh",
    "paths.calls",
    "rehearsal.calls",
    "run.sh",
    "sources.sha256",
    "targets.sh",
    ":libcopy.so",
    ":libcopy_rehearsal.so",
    ":libcuda_rehearsal.so",
    ":libcuda_scalar.so",
    "//accelerated/cuda:libkarat_cuda.so",
    "//accelerated/cuda:libkarat_cuda_scalar.so",
    "//tools:karat",
] + [
    "//conformance/adapters/native:lib{}.so".format(name)
    for name in ("cublas", "cudnn")
    if not why_missing([name])
] + ([] if why_missing(["curand"]) else [":libcurand.so"])

RESOURCES = ["//tools:resources"]

genrule(
    name = "bundle",
    srcs = TOP + RESOURCES + [
        "pack.sh",
        "//tools/release:copy_libraries.sh",
    ],
    outs = ["karat-cuda.tar.gz"],
    cmd = " ".join(
        ["$(location pack.sh) $@"] + ["$(location {})".format(each) for each in TOP] + [
            "--",
        ] + ["$(locations {})".format(each) for each in RESOURCES],
    ),
)

filegroup(
    name = "evidence",
    srcs = [
        "claim.py",
        "sources.sha256",
    ] + glob(
        ["reports/*/summary.txt"],
        allow_empty = True,
    ),
)

python_module(
    name = "claim",
    command = ["conformance.cuda.claim"],
    data = [":evidence"],
)

# Tests.

cc_test(
    name = "library_test",
    srcs = ["library_test.c"],
    data = ["rehearsal.calls"],
    linkstatic = True,
    deps = [
        "//accelerated/cuda:simulated",
        "//conformance/bench",
    ],
)

python_test(
    name = "port_test",
    data = [
        ":libcuda_failing.so",
        ":libcuda_scalar.so",
        "//conformance/tests:support",
    ],
)

python_test(
    name = "bundle_test",
    data = [
        "karat-cuda.tar.gz",
        "//accelerated/cuda:README.md",
    ],
)

python_test(
    name = "claim_test",
    data = [
        ":evidence",
        "//docs:manual",
    ],
)
