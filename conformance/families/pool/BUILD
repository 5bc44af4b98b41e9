load("//conformance:layers.bzl", "family")

family(
    name = "pool",
    shared_with_planted = ["window.h"],
)
