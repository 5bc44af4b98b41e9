load("//conformance:layers.bzl", "layer")

layer(
    name = "base",
    deps = [
        "@glib",
        "@jansson",
    ],
)
