"""A repository for an optional library that pkg-config does not know.

Its target has the repository's name, and defines KARAT_NAME_VERSION as the package's version. Its users are
skipped unless the host's compiler can build a line that uses the library.
"""

load(":programs.bzl", "find_program")

_BUILD = """cc_library(
    name = {name},
    defines = [{define}],
    linkopts = {linkopts},
    target_compatible_with = {constraints},
    visibility = ["//visibility:public"],
)
"""

def _version(ctx):
    """Upstream's part of the Debian package's version, since some libraries do not state theirs."""
    program = ctx.which("dpkg-query")
    result = ctx.execute([program, "--show", "--showformat=${source:Upstream-Version}", ctx.attr.package]) if program else None
    return (result.stdout.partition("+")[0] if result else "") or "unknown"

def _impl(ctx):
    # An installation or an upgrade makes Bazel look again.
    for folder in ["/usr/include", "/usr/local/include"]:
        ctx.watch("{}/{}".format(folder, ctx.attr.header))

    ctx.file("probe.c", "#include <{}>\nint main(void) {{ (void){}; }}\n".format(ctx.attr.header, ctx.attr.probe))
    compiler = find_program(ctx, ctx.getenv("CC") or "gcc")
    found = compiler and ctx.execute([compiler, "probe.c", "-o", "probe"] + ctx.attr.linkopts).return_code == 0
    ctx.file("BUILD", _BUILD.format(
        name = repr(ctx.name),
        define = repr("KARAT_{}_VERSION='\"{}\"'".format(ctx.name.upper(), _version(ctx))),
        linkopts = ctx.attr.linkopts,
        constraints = [] if found else [str(Label(":never"))],
    ))

probed_library = repository_rule(
    implementation = _impl,
    attrs = {
        "header": attr.string(mandatory = True),
        "linkopts": attr.string_list(),
        "package": attr.string(mandatory = True, doc = "The Debian package that provides it."),
        "probe": attr.string(mandatory = True, doc = "An expression that builds only with a suitable version."),
    },
    environ = ["PATH"],
    local = True,
)
