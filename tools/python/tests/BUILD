load("//tools/toolchains:defs.bzl", "LONG", "python_test")

[python_test(
    name = name + "_test",
    data = ["//conformance/tests:support"] + data,
) for name, data in {
    "assert_close": [],
    "attention": [],
    "declared": [],
    "numpy_functions": [],
    "package": [
        "//conformance/tests:recordings",
        "//docs:manual",
        "//golden:samples",
    ],
    "port": ["//docs:manual"],
    "products": [],
    "pytest_helper": ["//docs:manual"],
}.items()]

python_test(
    name = "restart_test",
    data = ["//conformance/tests:support"],
    tags = LONG,
)

python_test(
    name = "own_operations_test",
    data = [
        "//:README.md",
        "//conformance/tests:support",
        "//docs:manual",
        "//examples",
        "//examples:libswiglu.so",
        "//reference:port_header_files",
    ],
)

python_test(
    name = "soundness_test",
    data = [
        "random_formulas.py",
        "//tools/python:package",
    ],
    long_part = "soundness_long_test",
)

[python_test(
    name = name + "_test",
    capabilities = ["torch"],
    data = ["//conformance/tests:support"] + data,
) for name, data in {
    "recording": [],
    "torch_functions": [],
}.items()]
