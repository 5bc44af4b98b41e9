load("@karat_machine//:facts.bzl", "MSAN_LAUNCHER")
load("//tools/toolchains:defs.bzl", "built_for", "needs", "python_test")

filegroup(
    name = "support",
    data = [
        "support.py",
        "//golden:python",
        "//tools:karat",
    ],
    visibility = ["//golden:__pkg__"],
)

cc_test(
    name = "suite_test",
    srcs = ["suite_test.c"],
    deps = ["//conformance:driver"],
)

cc_binary(
    name = "libodd.so",
    srcs = ["odd_port.c"],
    linkshared = True,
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
)

python_test(
    name = "command_test",
    data = [
        ":support",
        "//conformance:reference_pool",
        "//docs:manual",
        "//golden:samples",
    ],
)

python_test(
    name = "check_test",
    data = glob(["recorded/**/*.safetensors"]) + [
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
)

python_test(
    name = "manual_test",
    data = [
        ":support",
        "//docs:manual",
        "//reference:include/karat/port.h",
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
    ],
    env = {"MSAN_LAUNCHER": " ".join(MSAN_LAUNCHER)},
)

CUDA_FAULTS = {
    "alignment": "s/{16, \"16-byte/{4, \"16-byte/",
    "stride": "s/number += threads/number += threads + 1/",
}

[genrule(
    name = "plant_" + fault,
    srcs = ["//accelerated/cuda:random.cu"],
    outs = ["cuda_{}.cc".format(fault)],
    cmd = "sed '{}' $< > $@ && ! cmp -s $< $@".format(edit),
) for fault, edit in CUDA_FAULTS.items()]

[cc_binary(
    name = "libcuda_{}.so".format(fault),
    srcs = [
        "cuda_{}.cc".format(fault),
        "//accelerated/cuda:device_sim.cc",
        "//accelerated/cuda:port.c",
    ],
    copts = [
        "-Wno-unknown-pragmas",
        "-fno-strict-aliasing",
    ],
    linkshared = True,
    deps = ["//accelerated/cuda:simulator"],
) for fault in CUDA_FAULTS]

python_test(
    name = "cuda_sim_test",
    data = [":support"] + ["libcuda_{}.so".format(fault) for fault in CUDA_FAULTS],
)
