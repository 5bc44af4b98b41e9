"""The tests of one build of the worker and the reference."""

load("@karat_machine//:facts.bzl", "LAUNCHERS")
load("//conformance:defs.bzl", "FAMILIES", "builtin", "conformance_tests")
load("//tools/toolchains:builds.bzl", "BUILDS")
load("//tools/toolchains:defs.bzl", "LONG", "built_for", "needs", "why_missing")

# These find the most that other builds do not, so the default tier runs a sample of each.
_SAMPLED = ["asan", "s390x"]

# And it runs all of these families.
_WHOLE = {"msan": ["sparse"]}

def build_tests(name):
    """Declares reference_NAME: the quick cases of each family, and a test of the build's claims.

    Args:
      name: a row of BUILDS.
    """
    build = BUILDS[name]
    port, suite = "reference-" + name.replace("_", "-"), "reference_" + name
    capabilities = [name] + (["qemu"] if build.emulator else [])
    if why_missing(capabilities):
        # Bazel's SKIPPED gives no reason.
        print("{} cannot run: {}".format(suite, why_missing(capabilities)))  # buildifier: disable=print

    probe, worker, library = "probe_" + name, "karat_worker_" + name, "libkarat_{}.so".format(suite)
    for copy, original in {
        probe: ":probe",
        worker: "//conformance:karat_worker",
        library: "//reference:libkarat_reference.so",
    }.items():
        built_for(
            name = copy,
            binary = original,
            platform = "//tools/toolchains:" + name,
            tags = LONG,
            target_compatible_with = needs(name),
            visibility = ["//conformance/sanitizers:__pkg__"],
        )

    native.sh_test(
        name = suite + "_claims",
        size = "small",
        srcs = ["claims_test.sh"],
        args = ["$(rootpath {})".format(file) for file in [probe, worker, library]] + LAUNCHERS[name],
        data = [probe, worker, library],
        env = {"CLAIMS": " ".join(build.claims)},
        tags = [] if name in _SAMPLED + _WHOLE.keys() else LONG,
        target_compatible_with = needs(*capabilities),
    )

    builtin(
        name = port + ".port",
        capabilities = capabilities,
        launcher = LAUNCHERS[name],
        library = library,
        tags = LONG,
        worker = worker,
    )
    conformance_tests(
        name = port,
        capabilities = capabilities,
        families = FAMILIES,
        group = "builds",
        long_families = [family for family in FAMILIES if family not in _WHOLE.get(name, [])],
        more_tests = [suite + "_claims"],
        options = ["--unlisted"] + ([] if build.guard_pages else ["--no-guard-pages"]),
        sampled = name in _SAMPLED,
    )
