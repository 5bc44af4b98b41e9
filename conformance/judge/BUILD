load("//conformance:layers.bzl", "layer")

layer(
    name = "judge",
    deps = ["//conformance/cases"],
)
