load("//tools/toolchains:defs.bzl", "built_for", "needs")

package(default_visibility = ["//visibility:public"])

cc_library(
    name = "neon",
    srcs = [
        "pool.c",
        "pool_general.c",
        "pool_general.h",
    ],
    hdrs = ["neon.h"],
    target_compatible_with = ["@platforms//cpu:aarch64"],
    deps = ["//reference:ops"],
)

cc_binary(
    name = "libport.so",
    srcs = ["port.c"],
    linkshared = True,
    visibility = ["//visibility:private"],
    deps = [":neon"],
)

built_for(
    name = "libkarat_neon.so",
    binary = ":libport.so",
    platform = "//tools/toolchains:aarch64",
    target_compatible_with = needs("aarch64"),
)
