load("//tools/toolchains:defs.bzl", "python_module", "python_test")

exports_files([
    "bazel_test.sh",
    "defs.bzl",
    "install.sh",
])

# What the command reads, but for the built-in ports.
filegroup(
    name = "resources",
    srcs = glob(["template/*"]) + [
        "//conformance:host.worker",
        "//conformance:karat_worker",
        "//conformance/diagnosis:reproducer/harness.c",
        "//conformance/planted:libplanted.so",
        "//docs:spec",
        "//golden:manifests",
        "//reference:port_header_files",
        "//tools/report:report.css",
    ],
    visibility = [
        "//conformance/cuda:__pkg__",
        "//tools:__subpackages__",
    ],
)

cc_library(
    name = "cli",
    srcs = glob(["cli/*"]),
    data = [":resources"],
    # A release has the libraries that it needs there.
    linkopts = ["-Wl,--disable-new-dtags,-rpath,$$ORIGIN/lib"],
    deps = [
        "//conformance/bench",
        "//tools/report",
    ],
    alwayslink = True,
)

cc_binary(
    name = "karat",
    data = [
        "//conformance:builtin_ports",
        "//tools/python:package",
    ],
    visibility = ["//visibility:public"],
    deps = [":cli"],
)

# The same with no built-in port but the reference, which takes far less building.
cc_binary(
    name = "karat_core",
    visibility = ["//visibility:public"],
    deps = [":cli"],
)

cc_binary(
    name = "libtemplate.so",
    srcs = ["template/port.c"],
    linkshared = True,
    visibility = ["//conformance:__subpackages__"],
    deps = ["//reference:port_header"],
)

sh_binary(
    name = "install",
    srcs = ["install.sh"],
    args = ["$(rootpath //tools/release:archive)"],
    data = ["//tools/release:archive"],
)

python_module(
    name = "compile_commands",
    command = ["tools.compile_commands"],
    data = ["compile_commands.py"],
)

python_test(
    name = "launcher_test",
    data = [
        "bazel",
        "requirements.txt",
        "setup.sh",
        "//:.bazelversion",
    ],
)

python_test(
    name = "bazel_test_test",
    data = [
        "bazel_test.sh",
        "//conformance/tests:libodd.so",
        "//conformance/tests:support",
    ],
)
