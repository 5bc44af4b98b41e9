load("//conformance:defs.bzl", "FAMILIES")
load("//conformance:layers.bzl", "layer")

layer(
    name = "suite",
    data = [
        "//docs:spec",
        "//golden:manifests",
    ],
    deps = [
        "//conformance/base",
        "//conformance/families:list",
    ] + ["//conformance/families/" + name for name in FAMILIES],
)
