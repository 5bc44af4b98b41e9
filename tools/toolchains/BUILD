package(default_visibility = ["//visibility:public"])

exports_files(["python.sh"])

toolchain_type(name = "cuda_toolchain_type")

constraint_setting(
    name = "sanitizer",
    default_constraint_value = ":no_sanitizer",
)

constraint_value(
    name = "no_sanitizer",
    constraint_setting = ":sanitizer",
)

constraint_value(
    name = "memory_sanitizer",
    constraint_setting = ":sanitizer",
)

platform(
    name = "aarch64",
    constraint_values = [
        "@platforms//cpu:aarch64",
        "@platforms//os:linux",
    ],
)

platform(
    name = "msan",
    constraint_values = [":memory_sanitizer"],
    parents = ["@local_config_platform//:host"],
)

# No platform has this. @platforms//:incompatible would do, but its package fetches rules_license.
constraint_setting(name = "possibility")

constraint_value(
    name = "never",
    constraint_setting = ":possibility",
)
