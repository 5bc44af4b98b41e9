# The reference against the goldens, in each build of //tools/toolchains:builds.bzl.

load("//tools/toolchains:builds.bzl", "BUILDS")
load(":defs.bzl", "build_tests")

cc_binary(
    name = "probe",
    srcs = ["probe.c"],
    # As //reference has, for a build's own level to override.
    copts = ["-O3"],
)

[build_tests(name = name) for name in BUILDS]
