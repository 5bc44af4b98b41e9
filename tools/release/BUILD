load("//tools/toolchains:defs.bzl", "LONG", "built_for", "needs", "python_test", "why_missing")
load(":defs.bzl", "release_archive", "static_library")

exports_files(["copy_libraries.sh"])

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
    name = "libkarat_ops.a",
    library = "//reference:ops",
)

# A second name, since a target has one place in the archive.
filegroup(
    name = "module_headers",
    srcs = ["//reference:public_headers"],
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
        "module/BUILD.in": "lib/karat",
        "module/MODULE.bazel.in": "lib/karat",
        "module/reference/BUILD.in": "lib/karat/reference",
        "module/tools/BUILD.in": "lib/karat/tools",
        "module/tools/rules.bzl.in": "lib/karat/tools",
        ":libkarat.a": "lib",
        ":libkarat_ops.a": "lib/karat/reference",
        ":module_headers": "lib/karat/reference/include/karat",
        "//:LICENSE": "share/doc/karat",
        "//:README.md": "share/doc/karat",
        "//accelerated/cpu:README.md": "share/doc/karat/...",
        "//accelerated/cuda:README.md": "share/doc/karat/...",
        "//accelerated/neon:README.md": "share/doc/karat/...",
        "//accelerated/opencl:README.md": "share/doc/karat/...",
        "//accelerated/x86:README.md": "share/doc/karat/...",
        "//conformance:worker_sources": "share/karat/worker/...",
        "//docs:manual": "share/doc/karat/...",
        "//docs:pictures": "share/doc/karat/...",
        "//docs:spec": "share/doc/karat/...",
        "//golden:samples": "share/karat/samples",
        "//reference:ops_sources": "share/karat/worker/...",
        "//reference:public_headers": "include/karat",
        "//tools:bazel_test.sh": "lib/karat/tools",
        "//tools:defs.bzl": "lib/karat/tools",
    } | {
        ":libkarat_{}.a".format(port): folder
        for port, folder in BUILT.items()
    } | {
        "//accelerated/{0}:{0}.h".format(port): "include/karat"
        for port in BUILT
    },
    helpers = ["copy_libraries.sh"],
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
    tags = LONG,
)

# These run Bazel themselves, on a copy of the checkout.
[python_test(
    name = name,
    size = "large",
    data = data + [
        "nested.py",
        "//tools:defs.bzl",
    ],
    env_inherit = [
        "HOME",
        "PATH",
        "XDG_CACHE_HOME",
    ],
    tags = LONG + [
        "external",  # They read more than they declare, so no result is cached.
        "local",
    ],
) for name, data in {
    "machine_test": [],
    "wheel_test": ["//:README.md"],
    "workspace_test": [
        ":archive",
        "//docs:manual",
    ],
}.items()]
