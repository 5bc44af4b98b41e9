"""For other workspaces: a Bazel test of your own port (docs/porting.md).

The release has this file too, beside a rules.bzl and targets of its own: see tools/release/module.
"""

load(":rules.bzl", "cc_binary", "sh_test")

def karat_conformance_test(name, srcs = [], deps = [], copts = [], library = None, waivers = None, args = [], data = [], **kwargs):
    """Runs `karat run` on a port. It honours `shard_count` and --test_filter, and writes JUnit XML.

    Args:
      name: of the test.
      srcs: the port's sources, which may include karat/port.h.
      deps: what they need, such as your kernels.
      copts: for those sources.
      library: a shared library that is a port already, instead of those three.
      waivers: a file of them.
      args: more options for `karat run`.
      data: other files that the port reads.
      **kwargs: for the test, such as `size` and `shard_count`.
    """
    if bool(library) == bool(srcs or deps):
        fail("{}: give either `srcs` and `deps`, or `library`".format(name))
    if not library:
        library = "lib{}.so".format(name)
        cc_binary(
            name = library,
            testonly = True,
            srcs = srcs,
            copts = copts,
            linkshared = True,
            target_compatible_with = kwargs.get("target_compatible_with"),
            deps = deps + [Label("//reference:ops")],
        )
    karat = Label("//tools:karat_core")
    sh_test(
        name = name,
        srcs = [Label("//tools:bazel_test.sh")],
        args = ["$(rootpath {})".format(each) for each in [karat, library]] +
               (["--waivers=$(rootpath {})".format(waivers)] if waivers else []) + args,
        data = data + [karat, library] + ([waivers] if waivers else []),
        **kwargs
    )
