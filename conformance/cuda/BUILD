load("//accelerated/cuda:defs.bzl", "SIM_COPTS", "as_host")
load("//tools/toolchains:cuda.bzl", "cuda_compile")
load("//tools/toolchains:defs.bzl", "needs", "python_module", "python_test", "why_missing")

# The benchmark, for a GPU and for the simulator.

TIMING = [
    "contest",
    "peers",
]

cc_library(
    name = "headers",
    hdrs = glob([
        "*.cuh",
        "*.h",
    ]),
    deps = [
        "//accelerated/cuda:headers",
        "//conformance/bench",
    ],
)

cc_library(
    name = "workloads",
    srcs = ["workloads.c"],
    deps = [
        ":headers",
        "//conformance/bench",
    ],
)

[cuda_compile(
    name = "compile_" + name,
    src = name + ".cu",
    out = name + ".o",
    target_compatible_with = needs("nvcc"),
    deps = [":headers"],
) for name in TIMING]

cc_binary(
    name = "bench",
    srcs = [
        "bench.c",
        "staging.c",
    ] + [name + ".o" for name in TIMING],
    deps = [
        ":workloads",
        "//accelerated/cuda",
        "@jansson",
    ],
)

cc_library(
    name = "simulated_timing",
    srcs = [as_host(name = name) for name in TIMING],
    copts = SIM_COPTS,
    linkopts = ["-ldl"],
    linkstatic = True,
    deps = [
        ":workloads",
        "//accelerated/cuda:simulated",
    ],
)

cc_binary(
    name = "bench_rehearsal",
    srcs = [
        "bench.c",
        "staging.c",
    ],
    deps = [
        ":simulated_timing",
        "@jansson",
    ],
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
    "run.sh",
    "sources.sha256",
    ":bench",
    ":bench_rehearsal",
    ":libcuda_rehearsal.so",
    "//accelerated/cuda:libkarat_cuda.so",
    "//accelerated/cuda:libkarat_cuda_scalar.so",
    "//tools:karat",
] + [
    "//conformance/adapters/native:lib{}.so".format(name)
    for name in ("cublas", "cudnn")
    if not why_missing([name])
]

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
    srcs = [
        "library_test.c",
        "staging.c",
    ],
    linkstatic = True,
    deps = [
        ":workloads",
        "//accelerated/cuda:simulated",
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
