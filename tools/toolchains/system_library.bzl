"""A repository for one library that pkg-config knows. Its target has the repository's name."""

_BUILD = """cc_library(
    name = {name},
    hdrs = glob(["include*/**/*.h"], allow_empty = True),
    includes = {includes},
    linkopts = {linkopts},
    target_compatible_with = {constraints},
    visibility = ["//visibility:public"],
)
"""

def pkg_config(ctx, *arguments):
    """Runs pkg-config.

    Args:
      ctx: the repository's context.
      *arguments: for the command.

    Returns:
      Its output as words, or None if it is absent or fails.
    """
    program = ctx.which("pkg-config")
    result = ctx.execute([program] + list(arguments)) if program else None
    if not result or result.return_code:
        return None
    return [word for word in result.stdout.strip().split(" ") if word]

def _impl(ctx):
    # An installation or an upgrade makes Bazel look again.
    for folder in "".join(pkg_config(ctx, "--variable=pc_path", "pkg-config") or []).split(":"):
        if folder:
            ctx.watch("{}/{}.pc".format(folder, ctx.attr.module))

    linkopts = pkg_config(ctx, "--libs", ctx.attr.module)
    if linkopts == None and not ctx.attr.optional:
        fail("{} is missing. Run tools/bazel, or: sudo apt-get install pkg-config {}".format(
            ctx.attr.module,
            ctx.attr.package,
        ))

    includes = []
    for flag in pkg_config(ctx, "--cflags-only-I", ctx.attr.module) or []:
        includes.append("include{}".format(len(includes)))
        ctx.symlink(flag.removeprefix("-I"), includes[-1])
    ctx.file("BUILD", _BUILD.format(
        name = repr(ctx.name),
        includes = includes,
        linkopts = linkopts or [],
        constraints = [str(Label(":never"))] if linkopts == None else [],
    ))

system_library = repository_rule(
    implementation = _impl,
    attrs = {
        "module": attr.string(mandatory = True, doc = "pkg-config's name for the library."),
        "optional": attr.bool(doc = "If it is missing, skip its users instead of failing."),
        "package": attr.string(mandatory = True, doc = "The Debian package that provides it."),
    },
    environ = ["PATH", "PKG_CONFIG_PATH"],
    local = True,
)
