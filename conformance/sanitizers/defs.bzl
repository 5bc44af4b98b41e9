"""The tests of one port in a build with a sanitizer."""

load("//conformance:defs.bzl", "FAMILIES", "builtin", "conformance_tests")
load("//tools/toolchains:defs.bzl", "LONG", "built_for", "needs")

def sanitized_port(name, library, build, worker, launcher, capabilities, flags = []):
    """Declares libNAME.so, and its tests.

    Args:
      name: of the port.
      library: the port's shared library, which is built again.
      build: a row of //tools/toolchains:builds.bzl.
      worker: one with the same sanitizer.
      launcher: words to put before the worker.
      capabilities: those of machine.bzl that the port needs, besides the build.
      flags: for compiling and linking, besides the build's own.

    Returns:
      The name of the suite of those tests.
    """
    capabilities = capabilities + [build]
    built_for(
        name = "lib{}.so".format(name),
        binary = library,
        flags = flags,
        platform = "//tools/toolchains:" + build,
        tags = LONG,
        target_compatible_with = needs(*capabilities),
    )
    builtin(
        name = name + ".port",
        capabilities = capabilities,
        launcher = launcher,
        library = "lib{}.so".format(name),
        tags = LONG,
        worker = worker,
    )
    conformance_tests(
        name = name,
        capabilities = capabilities,
        families = FAMILIES,
        long_families = FAMILIES,
        options = ["--unlisted"],
    )
    return name.replace("-", "_")
