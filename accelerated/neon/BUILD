load("//tools/toolchains:defs.bzl", "built_for", "needs")

package(default_visibility = ["//visibility:public"])

exports_files([
    "README.md",
    "neon.h",
])

ON_ARM = select({
    "@platforms//cpu:aarch64": [],
    "@platforms//cpu:armv7": [],
    "//conditions:default": ["//tools/toolchains:never"],
})

NATIVE_HALF = ["winograd/half_native.c"]

cc_library(
    name = "neon",
    srcs = glob(["pool/*"]) + [
        "kernels.h",
        "neon.c",
        "vector.h",
    ] + select({
        "@platforms//cpu:aarch64": glob(
            [
                "random/*",
                "slice/*",
                "sparse/*",
                "winograd/*",
            ],
            exclude = NATIVE_HALF,
        ),
        "//conditions:default": [],
    }),
    hdrs = ["neon.h"],
    target_compatible_with = ON_ARM,
    deps = [
        "//accelerated/cpu:interface",
        "//reference:ops",
    ] + select({
        "@platforms//cpu:aarch64": [
            ":baseline",
            ":dotprod",
            ":native_half",
        ],
        "//conditions:default": [],
    }),
)

# Apart, so that everything else runs on any AArch64 CPU.
cc_library(
    name = "native_half",
    srcs = NATIVE_HALF + ["vector.h"] + glob(["winograd/*.h"]),
    copts = ["-march=armv8.2-a+fp16"],
    target_compatible_with = ["@platforms//cpu:aarch64"],
    visibility = ["//visibility:private"],
    deps = [
        "//accelerated/shared",
        "//reference:ops",
    ],
)

[cc_library(
    name = isa,
    srcs = [
        "kernels.h",
        "primitives.h",
        "table.c",
        "//accelerated/cpu:kernels",
    ],
    # GCC's first scheduling hoists loads until the tiles spill.
    copts = flags + ["-fno-schedule-insns"],
    linkstatic = True,
    target_compatible_with = ["@platforms//cpu:aarch64"],
    visibility = ["//visibility:private"],
    deps = ["//accelerated/cpu:pthreads"],
) for isa, flags in {
    "baseline": ["-march=armv8-a"],
    "dotprod": ["-march=armv8.2-a+dotprod"],
}.items()]

cc_binary(
    name = "libport.so",
    srcs = ["port.c"],
    linkshared = True,
    visibility = ["//conformance/sanitizers:__pkg__"],
    deps = [":neon"],
)

built_for(
    name = "libkarat_neon.so",
    binary = ":libport.so",
    platform = "//tools/toolchains:aarch64",
    target_compatible_with = needs("aarch64"),
)

built_for(
    name = "libkarat_neon_armv7.so",
    binary = ":libport.so",
    platform = "//tools/toolchains:armv7",
    target_compatible_with = needs("armv7"),
)
