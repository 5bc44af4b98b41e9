load("//tools/toolchains:defs.bzl", "built_for", "needs", "python_test", "why_missing")
load(":defs.bzl", "release_archive", "static_library")

# Each port as a plain library, and what building it needs.
PORTS = {
    "cuda": "nvcc",
    "opencl": "opencl",
    "x86": "x86",
}

[static_library(
    name = "libkarat_{}.a".format(port),
    library = "//accelerated/" + port,
    target_compatible_with = needs(capability),
) for port, capability in PORTS.items()]

static_library(
    name = "libkarat.a",
    library = "//reference",
)

static_library(
    name = "any/libkarat_neon.a",
    library = "//accelerated/neon",
    tags = ["manual"],
)

built_for(
    name = "libkarat_neon.a",
    binary = ":any/libkarat_neon.a",
    platform = "//tools/toolchains:aarch64",
    target_compatible_with = needs("aarch64"),
)

BUILT = {port: "lib" for port in PORTS if not why_missing([PORTS[port]])} | (
    {} if why_missing(["aarch64"]) else {"neon": "lib/aarch64-linux-gnu"}
)

release_archive(
    name = "archive",
    out = "karat.tar.gz",
    files = {
        "KaratConfig.cmake": "lib/cmake/Karat",
        "completion/_karat": "share/zsh/site-functions",
        "completion/karat": "share/bash-completion/completions",
        "karat.1": "share/man/man1",
        "karat.pc": "lib/pkgconfig",
        ":libkarat.a": "lib",
        "//:LICENSE": "share/doc/karat",
        "//:README.md": "share/doc/karat",
        "//conformance:worker_sources": "share/karat/worker/...",
        "//docs:manual": "share/doc/karat/...",
        "//docs:pictures": "share/doc/karat/...",
        "//docs:spec": "share/doc/karat/...",
        "//golden:samples": "share/karat/samples",
        "//reference:ops_sources": "share/karat/worker/...",
        "//reference:public_headers": "include/karat",
    } | {
        ":libkarat_{}.a".format(port): folder
        for port, folder in BUILT.items()
    } | {
        "//accelerated/{0}:{0}.h".format(port): "include/karat"
        for port in BUILT
    },
    program = "//tools:karat",
    script = "pack.sh",
    visibility = ["//visibility:public"],
)

python_test(
    name = "release_test",
    size = "large",
    data = [
        ":archive",
        "//conformance/tests:support",
        "//docs:manual",
        "//tools:install.sh",
    ],
)

# It runs Bazel itself, on a copy of the checkout.
python_test(
    name = "workspace_test",
    size = "large",
    data = [
        "//docs:manual",
        "//tools:bazel_test.sh",
        "//tools:defs.bzl",
        "//tools:karat_core",
    ],
    env_inherit = [
        "HOME",
        "PATH",
        "XDG_CACHE_HOME",
    ],
    tags = ["local"],
)
