load("//tools/toolchains:defs.bzl", "python_test")

python_test(
    name = "cases_test",
    capabilities = ["onnx_testdata"],
    data = [
        "convert.py",
        "//conformance/tests:support",
    ],
)
