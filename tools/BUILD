load("//tools/toolchains:defs.bzl", "python_binary")

exports_files([
    "bazel",
    "requirements.txt",
    "setup.sh",
])

cc_binary(
    name = "karat",
    srcs = glob(["cli/*"]),
    data = ["//conformance:builtin_ports"],
    visibility = ["//visibility:public"],
    deps = ["//conformance:driver"],
)
