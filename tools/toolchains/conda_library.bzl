"""A repository for an optional library that tools/bazel installs from conda-forge.

Its target, and its folder in Karat's cache, have the repository's name. Its users are skipped if it is not there.
"""

load(":programs.bzl", "cache_folder")

_BUILD = """cc_library(
    name = {name},
    hdrs = glob(["include/**/*.h"], allow_empty = True),
    includes = ["include"],
    linkopts = {linkopts},
    target_compatible_with = {constraints},
    visibility = ["//visibility:public"],
)
"""

def _impl(ctx):
    prefix = "{}/{}".format(cache_folder(ctx), ctx.name)
    library = "{}/lib/{}".format(prefix, ctx.attr.library)
    ctx.watch(library)
    found = ctx.path(library).exists
    if found:
        ctx.symlink(prefix + "/include", "include")
    ctx.file("BUILD", _BUILD.format(
        name = repr(ctx.name),
        linkopts = ["'{}'".format(library), "'-Wl,-rpath,{}/lib'".format(prefix)] if found else [],
        constraints = [] if found else [str(Label(":never"))],
    ))

conda_library = repository_rule(
    implementation = _impl,
    attrs = {"library": attr.string(mandatory = True, doc = "The file's name, with its major version.")},
    local = True,
)
