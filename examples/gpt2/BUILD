load("//tools/toolchains:defs.bzl", "built_for", "needs", "python_test", "why_missing")

# The built-in ports on which the tests want the same digest.
PORTS = [
    "reference",
    "cuda-sim",
    "neon",
    "opencl",
    "x86",
]

# What a machine needs to run those that not every machine can.
CAPABILITIES = {
    "neon": [
        "aarch64",
        "qemu",
    ],
    "opencl": [
        "opencl",
        "opencl_device",
    ],
    "x86": [
        "x86",
        "avx2",
    ],
}

cc_library(
    name = "protocol",
    hdrs = ["protocol.h"],
    deps = ["//reference:port_header"],
)

# The runner, which needs only libc.

cc_binary(
    name = "gpt2_runner",
    srcs = glob(["runner/*"]),
    deps = [
        ":protocol",
        "//conformance:worker",
    ],
)

built_for(
    name = "gpt2_runner_aarch64",
    binary = ":gpt2_runner",
    platform = "//tools/toolchains:aarch64",
    target_compatible_with = needs("aarch64"),
)

# The command.

cc_library(
    name = "command",
    srcs = glob(
        [
            "*.c",
            "*.h",
        ],
        exclude = [
            "fussy_port.c",
            "protocol.h",
        ],
    ),
    data = [
        ":gpt2_runner",
        "//conformance:host.worker",
        "//conformance:reference.port",
    ] + ([] if why_missing(["aarch64"]) else [":gpt2_runner_aarch64"]),
    deps = [
        ":protocol",
        "//conformance/driver",
    ],
    alwayslink = True,
)

cc_binary(
    name = "gpt2",
    data = ["//conformance:builtin_ports"],
    deps = [":command"],
)

# The same with no built-in port but the reference, which takes far less building.
cc_binary(
    name = "gpt2_core",
    deps = [":command"],
)

# The tests, on a tiny random model.

cc_binary(
    name = "libfussy.so",
    srcs = ["fussy_port.c"],
    linkshared = True,
    deps = ["//reference"],
)

built_for(
    name = "libkarat_reference_aarch64.so",
    binary = "//reference:libkarat_reference.so",
    platform = "//tools/toolchains:aarch64",
    target_compatible_with = needs("aarch64"),
)

python_test(
    name = "gpt2_test",
    data = [
        "command.py",
        "tiny_model.py",
        ":gpt2_core",
        ":libfussy.so",
        "//conformance:aarch64.worker",
    ] + ["//conformance:{}.port".format(name) for name in PORTS] + (
        [] if why_missing(CAPABILITIES["neon"]) else [":libkarat_reference_aarch64.so"]
    ),
    env = {
        "MISSING_PORTS": " ".join([name for name in PORTS if why_missing(CAPABILITIES.get(name, []))]),
        "PORTS": " ".join(PORTS),
    },
)

# The real model beside PyTorch.

[sh_binary(
    name = name,
    srcs = ["with_pytorch.sh"],
    data = [
        "command.py",
        "pytorch_model.py",
        name + ".py",
    ] + data,
    env = {"MODULE": "examples.gpt2." + name},
) for name, data in {
    "benchmark": [
        ":gpt2_core",
        "//conformance:x86.port",
    ],
    "check": [
        ":gpt2_core",
        "//conformance:builtin_ports",
    ],
}.items()]
