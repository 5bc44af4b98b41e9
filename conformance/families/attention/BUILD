load("//conformance:layers.bzl", "family")

family(
    name = "attention",
    planted_deps = ["//conformance/hardware:units"],
)
