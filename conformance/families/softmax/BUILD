load("//conformance:layers.bzl", "family")

family(name = "softmax")
