package(default_visibility = ["//visibility:public"])

genrule(
    name = "embed_winograd",
    srcs = ["winograd.cl"],
    outs = ["winograd_cl.c"],
    cmd = "(echo 'const char karat_winograd_cl[] = {'; od -An -v -td1 $< | sed 's/[0-9]\\+/&,/g'; echo '0};') > $@",
    visibility = ["//visibility:private"],
)

cc_library(
    name = "opencl",
    srcs = [
        "device.c",
        "device.h",
        "winograd.c",
        "winograd_cl.c",
    ],
    hdrs = ["opencl.h"],
    linkopts = ["-lm"],
    deps = [
        "//reference:ops",
        "@opencl",
    ],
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
