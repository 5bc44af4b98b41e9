load("//conformance:layers.bzl", "layer")

layer(
    name = "generator",
    deps = ["//conformance/judge"],
)
