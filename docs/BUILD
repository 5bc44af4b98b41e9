# The driver quotes rules from these pages.
filegroup(
    name = "spec",
    srcs = glob(["spec/*.md"]),
    visibility = ["//visibility:public"],
)
