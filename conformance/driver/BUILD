load("//conformance:layers.bzl", "layer")

layer(
    name = "driver",
    deps = ["//conformance/suite"],
)
