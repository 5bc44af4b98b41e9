load("//tools/toolchains:defs.bzl", "python_binary", "python_test")

filegroup(
    name = "manifests",
    srcs = glob(
        ["manifests/*.txt"],
        allow_empty = True,
    ),
    visibility = ["//conformance:__subpackages__"],
)

filegroup(
    name = "samples",
    srcs = glob(
        ["samples/*.safetensors"],
        allow_empty = True,
    ),
    visibility = ["//conformance:__subpackages__"],
)

filegroup(
    name = "python",
    srcs = glob(
        ["**/*.py"],
        exclude = ["**/*_test.py"],
    ),
    visibility = ["//conformance:__subpackages__"],
)

python_binary(
    name = "regenerate",
    data = [
        ":python",
        "//tools:karat",
    ],
    module = "golden.regenerate",
)

python_test(
    name = "arithmetic_test",
    src = "model/arithmetic_test.py",
    data = [":python"],
)
