"""Rules that make a port known to the driver, and test it."""

load("//tools/toolchains:defs.bzl", "needs", "why_missing")

def _description_impl(ctx):
    lines = ["[karat]"]
    files = []
    if ctx.attr.missing:
        lines.append("missing=" + ctx.attr.missing)
    for key in ["library", "worker"]:
        file = getattr(ctx.file, key)
        if file:
            lines.append("{}={}".format(key, file.short_path))
            files.append(file)
    if ctx.attr.launcher:
        lines.append("launcher=" + ";".join(ctx.attr.launcher))
    output = ctx.actions.declare_file("builtin/" + ctx.label.name)
    ctx.actions.write(output, "\n".join(lines) + "\n")
    return [DefaultInfo(files = depset([output]), runfiles = ctx.runfiles(files + [output]))]

_description = rule(
    implementation = _description_impl,
    attrs = {
        "launcher": attr.string_list(),
        "library": attr.label(allow_single_file = True),
        "missing": attr.string(),
        "worker": attr.label(allow_single_file = True),
    },
)

def builtin(name, worker = ":karat_worker", library = None, launcher = [], capabilities = []):
    """Tells driver/target.c how to start a NAME.port or a NAME.worker, or why it cannot.

    Args:
      name: the file that the driver looks for.
      worker: the worker program.
      library: the port's shared library.
      launcher: words to put before the worker.
      capabilities: those of machine.bzl that building and starting it need.
    """
    missing = why_missing(capabilities)
    if missing:
        _description(name = name, missing = missing)
    else:
        _description(name = name, worker = worker, library = library, launcher = launcher)

def conformance_tests(name, families, capabilities = []):
    """Declares NAME_FAMILY for each family, and NAME for all of them.

    A test is skipped if a capability is absent, unless --require names its port.

    Args:
      name: a built-in port.
      families: those that the port implements.
      capabilities: those of machine.bzl that running it needs.
    """
    prefix = name.replace("-", "_")
    native.config_setting(name = prefix + "_required", flag_values = {":require": name})
    for family in families:
        native.cc_test(
            name = "{}_{}".format(prefix, family),
            args = [name, family],
            data = [name + ".port"],
            target_compatible_with = select({
                prefix + "_required": [],
                "//conditions:default": needs(*capabilities),
            }),
            deps = [":gtest_shim"],
        )
    native.test_suite(name = prefix, tests = ["{}_{}".format(prefix, family) for family in families])

names_flag = rule(
    implementation = lambda _ctx: [],
    doc = "A command-line flag that may be repeated.",
    build_setting = config.string(flag = True, allow_multiple = True),
)
