"""Compiles .cu files with the host's compiler, for the simulator."""

SIM_COPTS = [
    "-Wno-unknown-pragmas",
    "-fno-strict-aliasing",
]

def as_host(name):
    """Copies NAME.cu to a file that ends in .cc, as Bazel wants, and returns that."""
    native.genrule(
        name = "as_host_" + name,
        srcs = [name + ".cu"],
        outs = [name + "_sim.cc"],
        cmd = "(echo '#line 1 \"$<\"'; cat $<) > $@",
    )
    return name + "_sim.cc"
