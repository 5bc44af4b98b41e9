"""Helpers for targets that need an optional toolchain, another platform, or Python."""

load("@karat_machine//:facts.bzl", "MISSING", "PYTHON", "TORCH_PYTHON")

# The tags of a test in the long tier, and of what only such tests need. `//...` leaves them out,
# and the root's BUILD file lists the tests in //:long.
LONG = ["manual"]

def why_missing(capabilities):
    """A line on the first of these capabilities of machine.bzl that is absent, or ""."""
    return ([MISSING[name] for name in capabilities if name in MISSING] + [""])[0]

def needs(*capabilities):
    """A `target_compatible_with` that skips the target if a capability is absent."""
    return [Label(":never")] if why_missing(capabilities) else []

_FLAG_OPTIONS = ["//command_line_option:copt", "//command_line_option:linkopt"]

def _to_platform_impl(settings, attr):
    flags = {option: settings[option] + attr.flags for option in _FLAG_OPTIONS}
    return flags | {"//command_line_option:platforms": str(attr.platform)}

_to_platform = transition(
    implementation = _to_platform_impl,
    inputs = _FLAG_OPTIONS,
    outputs = _FLAG_OPTIONS + ["//command_line_option:platforms"],
)

def _built_for_impl(ctx):
    # A name of its own, since runfiles can hold only one build of a target.
    output = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.symlink(output = output, target_file = ctx.file.binary)
    return [DefaultInfo(files = depset([output]), runfiles = ctx.runfiles([output]))]

built_for = rule(
    implementation = _built_for_impl,
    doc = "A program or shared library, built for another platform.",
    attrs = {
        "binary": attr.label(allow_single_file = True, cfg = _to_platform, mandatory = True),
        "flags": attr.string_list(doc = "More flags for compiling and linking."),
        "platform": attr.label(mandatory = True),
    },
)

def _python_command(rule, name, command, data, capabilities, env = {}, tags = [], **kwargs):
    rule(
        name = name,
        srcs = [Label(":python.sh")],
        args = command,
        data = data + [Label("//:pyproject.toml")],
        env = env | {"KARAT_PYTHON": TORCH_PYTHON if "torch" in capabilities else PYTHON},
        tags = tags + ["no-remote-exec"],  # The interpreter and its packages are this machine's.
        target_compatible_with = needs("python", *capabilities),
        **kwargs
    )

def python_module(name, command, data, test = False, **kwargs):
    """Runs `python -m` in the environment that tools/bazel installs, as a program or as a test."""
    _python_command(native.sh_test if test else native.sh_binary, name, ["-m"] + command, data, [], **kwargs)

def python_test(name, data = [], capabilities = [], src = None, long_part = None, **kwargs):
    """Runs pytest in the environment that tools/bazel installs.

    Args:
      name: of the test.
      data: what it reads.
      capabilities: those of machine.bzl that it needs. With "torch" it runs in PyTorch's environment.
      src: the file of tests, by default NAME.py.
      long_part: the name of a second test, in the long tier, which takes those with `pytest.mark.long`.
      **kwargs: for the test.
    """
    src = src or name + ".py"
    command = ["-m", "pytest", "$(rootpath {})".format(src)]
    if long_part:
        _python_command(native.sh_test, long_part, command + ["-m", "long"], data + [src], capabilities, tags = LONG, **kwargs)
        command += ["-m", "'not long'"]
    _python_command(native.sh_test, name, command, data + [src], capabilities, **kwargs)
