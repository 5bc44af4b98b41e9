load("//conformance:layers.bzl", "layer")

layer(
    name = "formulas",
    deps = ["//conformance/driver"],
)
