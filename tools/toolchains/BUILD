load(":builds.bzl", "BUILDS")

package(default_visibility = ["//visibility:public"])

exports_files([
    "cuda.bzl",
    "python.sh",
])

toolchain_type(name = "cuda_toolchain_type")

# Tells apart the toolchains for one CPU.
constraint_setting(
    name = "variant",
    default_constraint_value = ":plain",
)

constraint_value(
    name = "plain",
    constraint_setting = ":variant",
)

[constraint_value(
    name = name + "_variant",
    constraint_setting = ":variant",
) for name, build in BUILDS.items() if not build.cpu]

[platform(
    name = name,
    constraint_values = [name + "_variant"],
    parents = ["@local_config_platform//:host"],
) for name, build in BUILDS.items() if not build.cpu]

[platform(
    name = name,
    constraint_values = [
        "@platforms//cpu:" + build.cpu,
        "@platforms//os:linux",
    ],
) for name, build in BUILDS.items() if build.cpu]

# Labels are kept from release to release.
[alias(
    name = name,
    actual = actual,
) for name, actual in {
    "memory_sanitizer": ":msan_variant",
    "no_sanitizer": ":plain",
    "sanitizer": ":variant",
}.items()]

# No platform has this. @platforms//:incompatible would do, but its package fetches rules_license.
constraint_setting(name = "possibility")

constraint_value(
    name = "never",
    constraint_setting = ":possibility",
)
