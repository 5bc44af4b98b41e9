load("@karat_machine//:facts.bzl", "LAUNCHERS")
load("//tools/toolchains:defs.bzl", "built_for", "needs", "python_module", "python_test")

ENVIRONMENT = {
    "AARCH64_LAUNCHER": " ".join(LAUNCHERS["aarch64"]),
    "ARMV7_LAUNCHER": " ".join(LAUNCHERS["armv7"]),
}

cc_binary(
    name = "traced",
    srcs = [
        "traced.c",
        "workloads.c",
        "workloads.h",
    ],
    # So that no call is charged for finding a symbol.
    linkopts = ["-Wl,-z,now"],
    target_compatible_with = ["@platforms//cpu:aarch64"],
    deps = [
        "//accelerated/neon",
        "//reference",
    ],
)

built_for(
    name = "traced_aarch64",
    binary = ":traced",
    platform = "//tools/toolchains:aarch64",
    target_compatible_with = needs("aarch64"),
)

python_module(
    name = "estimate",
    command = ["conformance.neon.estimate"],
    data = [
        "estimate.py",
        ":traced_aarch64",
    ],
    env = ENVIRONMENT,
)

python_test(
    name = "estimate_test",
    capabilities = [
        "aarch64",
        "qemu",
    ],
    data = [
        "estimate.py",
        ":traced_aarch64",
        "//accelerated/neon:README.md",
    ],
    env = ENVIRONMENT,
    long_part = "estimate_long_test",
)

python_test(
    name = "half_test",
    capabilities = [
        "aarch64",
        "qemu",
    ],
    data = [
        "estimate.py",
        "//conformance/tests:support",
    ],
    env = ENVIRONMENT,
    long_part = "half_long_test",
)

python_test(
    name = "dotprod_test",
    capabilities = [
        "aarch64",
        "qemu",
    ],
    data = [
        "estimate.py",
        "//conformance/tests:support",
    ],
    env = ENVIRONMENT,
    long_part = "dotprod_long_test",
)

python_test(
    name = "flushing_test",
    capabilities = ["armv7"],
    data = ["//conformance/tests:support"],
)

cc_test(
    name = "threads_test",
    srcs = ["threads_test.c"],
    deps = [
        "//accelerated/cpu:pthreads",
        "@glib",
    ],
)

# The C in this port's section of docs/ports.md.
genrule(
    name = "extract_example",
    srcs = ["//docs:manual"],
    outs = ["example.c"],
    cmd = "sed -n '/^## NEON$$/,/^## /p' docs/ports.md | sed -n '/^```c$$/,/^```$$/{/^```/!p}' > $@",
)

[cc_binary(
    name = name,
    srcs = [name + ".c"],
    deps = ["//accelerated/neon"],
) for name in [
    "application",
    "example",
]]

PROGRAMS = [
    ("application", "aarch64"),
    ("application", "armv7"),
    ("example", "aarch64"),
]

[built_for(
    name = "{}_{}".format(name, cpu),
    binary = name,
    platform = "//tools/toolchains:" + cpu,
    target_compatible_with = needs(cpu),
) for name, cpu in PROGRAMS]

python_test(
    name = "library_test",
    capabilities = [
        "aarch64",
        "armv7",
        "qemu",
    ],
    data = ["{}_{}".format(name, cpu) for name, cpu in PROGRAMS] + ["//docs:manual"],
    env = ENVIRONMENT,
)
