load("//tools/toolchains:defs.bzl", "python_test")

package(default_visibility = ["//conformance:__subpackages__"])

exports_files(["with_frameworks.sh"])

filegroup(
    name = "python_adapters",
    srcs = glob(
        [
            "*.py",
            "*.waivers",
            "confirm/*.py",
        ],
        exclude = ["*_test.py"],
    ),
)

# What `karat run pytorch` and the like need: see conformance/driver/adapters.c.
filegroup(
    name = "by_name",
    srcs = glob([
        "*.waivers",
        "ggml_*.py",
        "onnxruntime*.py",
    ]) + [
        "gguf.py",
        "jax.py",
        "numpy_port.py",
        "numpy_transformer.py",
        "pytorch.py",
        "pytorch_calls.py",
        "pytorch_transformer.py",
        "tensorflow.py",
        "torchao.py",
    ],
    visibility = ["//tools:__subpackages__"],
)

sh_binary(
    name = "survey",
    srcs = ["with_frameworks.sh"],
    data = [
        ":python_adapters",
        "//conformance/adapters/native:surveyed",
        "//tools:karat",
    ],
    env = {"MODULE": "conformance.adapters.survey"},
)

python_test(
    name = "numpy_test",
    data = [
        ":python_adapters",
        "//conformance/adapters/native:confirmations",
        "//conformance/tests:support",
        "//docs:manual",
    ],
    long_part = "numpy_long_test",
)

python_test(
    name = "by_name_test",
    data = ["//conformance/tests:support"],
)
