load("//tools/toolchains:defs.bzl", "python_module", "python_test")

cc_binary(
    name = "karat",
    srcs = glob(["cli/*"]),
    data = ["//conformance:builtin_ports"],
    visibility = ["//visibility:public"],
    deps = ["//conformance:driver"],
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
