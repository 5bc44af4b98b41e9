load("//tools/toolchains:defs.bzl", "LONG", "python_test")

[python_test(
    name = name + "_test",
    data = ["//conformance/tests:support"] + data,
) for name, data in {
    "attention": [],
    "declared": [],
    "package": [
        "//conformance/tests:recordings",
        "//docs:manual",
        "//golden:samples",
    ],
    "port": ["//:README.md"],
    "products": [],
    "pytest_helper": ["//docs:manual"],
}.items()]

python_test(
    name = "restart_test",
    data = ["//conformance/tests:support"],
    tags = LONG,
)
