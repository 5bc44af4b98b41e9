package(default_visibility = ["//visibility:public"])

exports_files([
    "README.md",
    "opencl.h",
])

filegroup(
    name = "kernels",
    srcs = glob(["kernels/*"]),
    visibility = ["//conformance/opencl:__pkg__"],
)

genrule(
    name = "embed_kernels",
    srcs = [":kernels"],
    outs = ["embedded_kernels.c"],
    cmd = "$(location embed.sh) $(SRCS) > $@",
    tools = ["embed.sh"],
    visibility = ["//visibility:private"],
)

cc_library(
    name = "opencl",
    srcs = glob(
        [
            "*.c",
            "*.h",
            "kernels/*.h",
        ],
        exclude = [
            "devices_main.c",
            "opencl.h",
            "port.c",
        ],
    ) + ["embedded_kernels.c"],
    hdrs = ["opencl.h"],
    linkopts = ["-lm"],
    deps = [
        "//reference:ops",
        "@opencl",
    ],
)

cc_binary(
    name = "devices",
    srcs = [
        "devices_main.c",
        "survey.h",
    ],
    deps = [":opencl"],
)

# For the tests, which build the ports around a mock of the driver.
exports_files(
    ["port.c"],
    visibility = ["//conformance/opencl:__pkg__"],
)

cc_binary(
    name = "libkarat_opencl.so",
    srcs = ["port.c"],
    linkshared = True,
    deps = [":opencl"],
)

cc_binary(
    name = "libkarat_opencl_rows.so",
    srcs = ["port.c"],
    linkshared = True,
    local_defines = ["KARAT_OPENCL_ROWS"],
    deps = [":opencl"],
)
