"""Rules that make a port known to the driver, and test it."""

load("//tools/toolchains:defs.bzl", "LONG", "needs", "why_missing")

# On a simulator or an emulator, their cases take too long for the default tier.
COSTLY_FAMILIES = [
    "norm",
    "quant",
    "product",
    "softmax",
    "activation",
    "rope",
    "attention",
]

FAMILIES = [
    "random",
    "slice",
    "sparse",
    "pool",
    "winograd",
] + COSTLY_FAMILIES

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

def builtin(name, worker = Label(":karat_worker"), library = None, launcher = [], capabilities = [], to_run = "", tags = []):
    """Tells driver/target.c how to start a NAME.port or a NAME.worker, or why it cannot.

    Args:
      name: the file that the driver looks for.
      worker: the worker program.
      library: the port's shared library.
      launcher: words to put before the worker.
      capabilities: those of machine.bzl that building and starting it need.
      to_run: what `karat doctor` says that it needs, on a machine that cannot run it.
      tags: of the target.
    """
    missing = why_missing(capabilities)
    if missing:
        _description(name = name, missing = missing, tags = tags)
    else:
        _description(name = name, worker = worker, library = library, launcher = launcher, needs = to_run, tags = tags)

def conformance_tests(name, families, long_families = [], sampled = False, large = "sample", capabilities = [], device = None, options = [], group = None, more_tests = []):
    """Declares NAME_FAMILY for each family, and NAME for all of them.

    A test is skipped if a capability is absent, unless --require names its port or its group.

    Args:
      name: a built-in port.
      families: those that the port implements.
      long_families: those whose tests are in the long tier.
      sampled: whether NAME_sample, in the default tier, runs a sixteenth of those families' cases.
      large: how many large cases NAME_FAMILY runs: "all", or a sixteenth as a "sample". With "long"
        it is that sample, and NAME_large runs all of them in the long tier.
      capabilities: those of machine.bzl that running it needs.
      device: a target that is incompatible where the port has no device.
      options: for tests/gtest/shim.cc.
      group: another name by which --require knows it.
      more_tests: for NAME to include.
    """
    prefix = name.replace("-", "_")
    required = {prefix + "_required": name} | ({prefix + "_group_required": group} if group else {})
    for setting, word in required.items():
        native.config_setting(name = setting, flag_values = {Label(":require"): word})
    if_required = {setting: [] for setting in required}

    few = [] if large == "all" else ["--large=sample"]
    tests = {family: ([family] + few, LONG if family in long_families else []) for family in families}
    if large == "long":
        tests["large"] = ([",".join(families), "--large=only"], LONG)
    if sampled:
        tests["sample"] = ([",".join(long_families), "--sample"], [])
    for suffix, (words, tags) in tests.items():
        native.cc_test(
            name = "{}_{}".format(prefix, suffix),
            size = "enormous" if suffix == "large" else "large" if tags else "medium",
            args = [name] + words + options,
            data = [name + ".port"] + select(if_required | {"//conditions:default": [device] if device else []}),
            shard_count = 8 if suffix == "large" else None,
            tags = tags,
            target_compatible_with = select(if_required | {"//conditions:default": needs(*capabilities)}),
            deps = [Label("//conformance/tests:gtest_shim")],
        )
    native.test_suite(
        name = prefix,
        tags = LONG if long_families else [],
        tests = ["{}_{}".format(prefix, family) for family in families] + more_tests,
    )

names_flag = rule(
    implementation = lambda _ctx: [],
    doc = "A command-line flag that may be repeated.",
    build_setting = config.string(flag = True, allow_multiple = True),
)
