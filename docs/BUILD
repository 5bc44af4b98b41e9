# The driver quotes rules from these pages.
filegroup(
    name = "spec",
    srcs = glob(["spec/*.md"]),
    visibility = ["//visibility:public"],
)

filegroup(
    name = "manual",
    srcs = glob(["*.md"]),
    visibility = ["//conformance/tests:__pkg__"],
)
