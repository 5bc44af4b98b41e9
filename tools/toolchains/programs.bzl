"""Finds programs, for the repository rules."""

def cache_folder(ctx):
    """Where tools/setup.sh installs what does not come from the system."""
    return (ctx.getenv("XDG_CACHE_HOME") or ctx.getenv("HOME", "") + "/.cache") + "/karat"

def find_program(ctx, program):
    """Looks for a program, and has Bazel look again once the answer changes.

    Args:
      ctx: the repository's context.
      program: a name on PATH, or an absolute path, as CC often is.

    Returns:
      Its path, or None.
    """
    if program.startswith("/"):
        ctx.watch(program)
        return program if ctx.path(program).exists else None
    for folder in ctx.getenv("PATH", "").split(":"):
        if folder.startswith("/"):
            ctx.watch("{}/{}".format(folder, program))
    path = ctx.which(program)
    return str(path) if path else None
