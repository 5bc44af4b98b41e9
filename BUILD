load("//tools/toolchains:defs.bzl", "LONG")

exports_files([
    ".bazelversion",
    "LICENSE",
    "README.md",
    "pyproject.toml",
])

# The long tier (docs/building.md). .ci/run checks that no test is left out of both tiers.
test_suite(
    name = "long",
    tags = LONG,
    tests = [
        "//conformance:neon_armv7",
        "//conformance:opencl_rows",
        "//conformance:opencl_threads",
        "//conformance:x86_avx2",
        "//conformance:x86_avx512",
        "//conformance/builds:all",
        "//conformance/diagnosis:findings_test",
        "//conformance/diagnosis:several_bugs_long_test",
        "//conformance/mutation:coverage_test",
        "//conformance/mutation:mutation_test",
        "//conformance/neon:half_long_test",
        "//conformance/opencl:features_test",
        "//conformance/opencl:oclgrind_test",
        "//conformance/planted:huge_faults_test",
        "//conformance/planted:variants_test",
        "//conformance/python:restart_test",
        "//conformance/tests:bounds_test",
        "//conformance/tests:conventions_test",
        "//conformance/tests:declines_long_test",
        "//conformance/tests:depth_test",
        "//conformance/tests:harness_long_test",
        "//conformance/tests:scale_long_test",
        "//conformance/tests:ssh_test",
        "//conformance/tests:suite_test",
        "//golden:goldens_test",
        "//tools/release:machine_test",
        "//tools/release:release_test",
        "//tools/release:wheel_test",
        "//tools/release:workspace_test",
        "//tools/report:report_long_test",
    ],
)
