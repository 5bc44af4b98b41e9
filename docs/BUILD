# The driver quotes rules from these pages.
filegroup(
    name = "spec",
    srcs = glob(["spec/*.md"]),
    visibility = ["//visibility:public"],
)

filegroup(
    name = "manual",
    srcs = glob(["*.md"]),
    visibility = [
        "//conformance:__subpackages__",
        "//tools:__subpackages__",
    ],
)

filegroup(
    name = "pictures",
    srcs = glob([
        "*.png",
        "*.svg",
    ]),
    visibility = ["//tools:__subpackages__"],
)
