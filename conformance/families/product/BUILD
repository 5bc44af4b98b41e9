load("//conformance:layers.bzl", "family")

family(
    name = "product",
    planted_deps = ["//conformance/hardware:units"],
)
