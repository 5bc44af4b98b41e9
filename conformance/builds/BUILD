# The reference against the goldens, in each build of //tools/toolchains:builds.bzl.

load("//tools/toolchains:builds.bzl", "BUILDS")
load("//tools/toolchains:defs.bzl", "LONG")
load(":defs.bzl", "build_tests")

exports_files(
    ["claims_test.sh"],
    visibility = ["//conformance/sanitizers:__pkg__"],
)

cc_binary(
    name = "probe",
    srcs = ["probe.c"],
    # As //reference has, for a build's own level to override.
    copts = ["-O3"],
    visibility = ["//conformance/sanitizers:__pkg__"],
)

[build_tests(name = name) for name in BUILDS]

# Bazel prefers this to the wildcard of that name, which would leave out the long tier.
test_suite(
    name = "all",
    tags = LONG,
    tests = ["reference_" + name for name in BUILDS],
)
