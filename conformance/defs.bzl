"""Rules that make a port known to the driver, and test it."""

load("//tools/toolchains:defs.bzl", "needs", "why_missing")

FAMILIES = [
    "random",
    "slice",
    "sparse",
    "pool",
    "winograd",
]

def _description_impl(ctx):
    lines = ["[karat]"]
    files = []
    if ctx.attr.missing:
        lines.append("missing=" + ctx.attr.missing)
    if ctx.attr.needs:
        lines.append("needs=" + ctx.attr.needs)
    for key in ["library", "worker"]:
        file = getattr(ctx.file, key)
        if file:
            lines.append("{}={}".format(key, file.short_path))
            files.append(file)
    if ctx.attr.launcher:
        lines.append("launcher=" + ";".join(ctx.attr.launcher))
    output = ctx.actions.declare_file("builtin/" + ctx.label.name)
    ctx.actions.write(output, "\n".join(lines) + "\n")

    # The driver looks in one folder, whichever package or workspace this is.
    runfiles = ctx.runfiles(files, root_symlinks = {"karat/conformance/builtin/" + ctx.label.name: output})
    return [DefaultInfo(files = depset([output]), runfiles = runfiles)]

_description = rule(
    implementation = _description_impl,
    attrs = {
        "launcher": attr.string_list(),
        "library": attr.label(allow_single_file = True),
        "missing": attr.string(),
        "needs": attr.string(),
        "worker": attr.label(allow_single_file = True),
    },
)

def builtin(name, worker = Label(":karat_worker"), library = None, launcher = [], capabilities = [], to_run = ""):
    """Tells driver/target.c how to start a NAME.port or a NAME.worker, or why it cannot.

    Args:
      name: the file that the driver looks for.
      worker: the worker program.
      library: the port's shared library.
      launcher: words to put before the worker.
      capabilities: those of machine.bzl that building and starting it need.
      to_run: what `karat doctor` says that it needs, on a machine that cannot run it.
    """
    missing = why_missing(capabilities)
    if missing:
        _description(name = name, missing = missing)
    else:
        _description(name = name, worker = worker, library = library, launcher = launcher, needs = to_run)

def conformance_tests(name, families, capabilities = [], options = [], group = None, more_tests = []):
    """Declares NAME_FAMILY for each family, and NAME for all of them.

    A test is skipped if a capability is absent, unless --require names its port or its group.

    Args:
      name: a built-in port.
      families: those that the port implements.
      capabilities: those of machine.bzl that running it needs.
      options: for gtest/shim.cc.
      group: another name by which --require knows it.
      more_tests: for NAME to include.
    """
    prefix = name.replace("-", "_")
    required = {prefix + "_required": name} | ({prefix + "_group_required": group} if group else {})
    for setting, word in required.items():
        native.config_setting(name = setting, flag_values = {Label(":require"): word})
    tests = ["{}_{}".format(prefix, family) for family in families]
    for test, family in zip(tests, families):
        native.cc_test(
            name = test,
            args = [name, family] + options,
            data = [name + ".port"],
            target_compatible_with = select(
                {setting: [] for setting in required} | {"//conditions:default": needs(*capabilities)},
            ),
            deps = [Label(":gtest_shim")],
        )
    native.test_suite(name = prefix, tests = tests + more_tests)

names_flag = rule(
    implementation = lambda _ctx: [],
    doc = "A command-line flag that may be repeated.",
    build_setting = config.string(flag = True, allow_multiple = True),
)
