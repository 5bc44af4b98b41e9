load("@karat_machine//:facts.bzl", "MSAN_LAUNCHER", "SSHD")
load("//accelerated/cuda:defs.bzl", "SIM_COPTS")
load("//conformance:defs.bzl", "FAMILIES")
load("//tools/toolchains:defs.bzl", "LONG", "built_for", "needs", "python_test")

filegroup(
    name = "support",
    data = [
        "support.py",
        "//golden:python",
        "//tools:karat",
    ],
    visibility = [
        "//conformance:__subpackages__",
        "//examples:__pkg__",
        "//golden:__pkg__",
        "//tools:__subpackages__",
    ],
)

filegroup(
    name = "recordings",
    srcs = glob(["recorded/**/*.safetensors"]),
    visibility = [
        "//conformance:__subpackages__",
        "//tools/python/tests:__pkg__",
    ],
)

cc_library(
    name = "costly",
    testonly = True,
    hdrs = ["costly.h"],
    visibility = ["//conformance:__subpackages__"],
    deps = ["//conformance/driver"],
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
    visibility = ["//conformance:__subpackages__"],
    deps = [
        ":costly",
        "//conformance/driver",
        "@gtest",
    ],
    alwayslink = True,
)

cc_test(
    name = "suite_test",
    srcs = ["suite_test.c"],
    tags = LONG,
    deps = ["//conformance/driver"],
)

cc_test(
    name = "registry_test",
    srcs = ["registry_test.c"],
    deps = ["//conformance/suite"],
)

cc_test(
    name = "sketches_test",
    srcs = ["sketches_test.c"],
    # Its own table of operations comes first.
    linkopts = ["-Wl,--allow-multiple-definition"],
    linkstatic = True,
    deps = ["//conformance/generator"],
)

cc_test(
    name = "records_test",
    srcs = ["records_test.c"],
    data = ["records.txt"],
    deps = ["//conformance/driver"],
)

cc_test(
    name = "indices_test",
    srcs = ["indices_test.c"],
    deps = ["//conformance/driver"],
)

cc_test(
    name = "pieces_test",
    srcs = ["pieces_test.c"],
    deps = ["//conformance/diagnosis"],
)

cc_test(
    name = "outcome_test",
    srcs = ["outcome_test.c"],
    deps = ["//conformance/driver"],
)

cc_binary(
    name = "libodd.so",
    srcs = ["odd_port.c"],
    linkshared = True,
    visibility = [
        "//conformance:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = ["//reference"],
)

cc_binary(
    name = "odd_worker",
    srcs = ["odd_port.c"],
    deps = [
        "//conformance:worker_main",
        "//reference",
    ],
)

cc_binary(
    name = "libno_port.so",
    linkshared = True,
    deps = ["//reference:ops"],
)

python_test(
    name = "harness_test",
    data = [
        ":libno_port.so",
        ":libodd.so",
        ":odd_worker",
        ":support",
    ],
    long_part = "harness_long_test",
)

python_test(
    name = "declines_test",
    data = [
        ":libodd.so",
        ":support",
    ],
    long_part = "declines_long_test",
)

python_test(
    name = "files_test",
    data = [
        ":libodd.so",
        ":support",
    ],
)

python_test(
    name = "released_test",
    data = [":support"] + glob(["released/*"]),
)

python_test(
    name = "scale_test",
    data = [
        ":libodd.so",
        ":support",
        "//conformance:reference_pool",
    ],
    long_part = "scale_long_test",
)

python_test(
    name = "link_test",
    data = [
        "relay.py",
        ":libodd.so",
        ":support",
    ],
)

python_test(
    name = "ssh_test",
    capabilities = ["sshd"],
    data = [
        ":libodd.so",
        ":support",
    ],
    env = {"SSHD": SSHD},
    tags = LONG,
)

python_test(
    name = "waivers_test",
    data = [
        ":libodd.so",
        ":support",
        "//docs:manual",
    ],
)

python_test(
    name = "command_test",
    data = [
        ":libodd.so",
        ":support",
        "//conformance:reference_pool",
        "//docs:manual",
        "//golden:samples",
    ],
)

python_test(
    name = "conventions_test",
    data = [
        "transformer_conventions.py",
        ":support",
        "//docs:manual",
    ] + ["//conformance/families/{}:conventions".format(name) for name in FAMILIES],
    tags = LONG,
)

python_test(
    name = "state_test",
    data = [
        ":libodd.so",
        ":support",
        "//conformance/planted:libplanted.so",
        "//reference:include/karat/port.h",
    ],
)

python_test(
    name = "depth_test",
    size = "large",
    data = [
        ":libodd.so",
        ":support",
        "//conformance/planted:libplanted.so",
    ],
    tags = LONG + ["resources:memory:3000"],
)

python_test(
    name = "calls_test",
    data = [
        ":support",
        "//conformance/planted:libplanted.so",
        "//docs:manual",
    ],
)

python_test(
    name = "large_test",
    data = [
        ":support",
        "//conformance/planted:libplanted.so",
    ],
)

python_test(
    name = "within_test",
    data = [":support"],
)

python_test(
    name = "check_test",
    data = [
        ":recordings",
        ":support",
        "//golden:samples",
    ],
)

python_test(
    name = "bounds_test",
    size = "large",
    data = [
        "winograd_variants.py",
        ":support",
    ],
    tags = LONG,
)

python_test(
    name = "manual_test",
    data = [
        ":support",
        "//:README.md",
        "//accelerated/cuda:README.md",
        "//accelerated/neon:README.md",
        "//accelerated/opencl:README.md",
        "//accelerated/x86:README.md",
        "//docs:manual",
    ],
)

python_test(
    name = "neon_test",
    capabilities = [
        "aarch64",
        "qemu",
    ],
    data = [":support"],
)

built_for(
    name = "libodd_msan.so",
    binary = ":libodd.so",
    platform = "//tools/toolchains:msan",
    target_compatible_with = needs("msan"),
)

python_test(
    name = "msan_test",
    data = [
        ":libodd_msan.so",
        ":support",
        "//conformance:karat_worker_msan",
        "//conformance/planted:libplanted.so",
        "//conformance/planted:libplanted_msan.so",
    ],
    env = {"MSAN_LAUNCHER": " ".join(MSAN_LAUNCHER)},
)

# A file of the CUDA port, and the edit that plants a fault in it.
CUDA_FAULTS = {
    "alignment": ("random", "s/is_aligned(fill.output, kWidest)/is_aligned(fill.output, 4)/"),
    "barrier": ("attention_tiles", "/__syncthreads();  .. The factors have been read/d"),
    "divergence": ("pool", "s/__syncthreads();  .. They may/if (has_plane) &/"),
    "race": ("sparse_validate", "s/atomicMin(first, \\(.*\\));/*first = \\1;/"),
    "stride": ("random", "s/at += threads \\* kLanes/at += (threads - 1) * kLanes/"),
    "warp": ("quantized_matmul", "0,/__syncwarp/{/__syncwarp/d}"),
}

[genrule(
    name = "plant_" + fault,
    srcs = ["//accelerated/cuda:{}.cu".format(file)],
    outs = ["cuda_{}.cc".format(fault)],
    cmd = "sed '{}' $< > $@ && ! cmp -s $< $@".format(edit),
) for fault, (file, edit) in CUDA_FAULTS.items()]

# The linker takes from the library only what the planted file does not define.
[cc_binary(
    name = "libcuda_{}.so".format(fault),
    srcs = [
        "cuda_{}.cc".format(fault),
        "//accelerated/cuda:sim/port.c",
    ],
    copts = SIM_COPTS + ["-O1"],
    linkshared = True,
    deps = ["//accelerated/cuda:simulated"],
) for fault in CUDA_FAULTS]

python_test(
    name = "cuda_sim_test",
    data = [":support"] + ["libcuda_{}.so".format(fault) for fault in CUDA_FAULTS],
)

python_test(
    name = "whole_tensor_test",
    data = [
        "winograd_variants.py",
        ":support",
    ],
)
