load("//conformance:layers.bzl", "layer")

layer(
    name = "cases",
    deps = [
        "//conformance:wire",
        "//reference",
        "@glib",
        "@xxhash",
    ],
)
