load("//conformance:layers.bzl", "layer")

layer(
    name = "run",
    deps = [
        "//conformance/diagnosis",
        "//conformance/formulas",
    ],
)
