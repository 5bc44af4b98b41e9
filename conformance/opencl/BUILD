load("//tools/toolchains:defs.bzl", "LONG", "needs", "python_test")

# Tests of the OpenCL library and ports, beyond the suite's cases.

DEVICE = [
    "opencl",
    "opencl_device",
]

WRAPPED = [
    "clBuildProgram",
    "clCreateBuffer",
    "clCreateCommandQueue",
    "clCreateContext",
    "clCreateKernel",
    "clCreateProgramWithSource",
    "clEnqueueMigrateMemObjects",
    "clEnqueueNDRangeKernel",
    "clEnqueueReadBuffer",
    "clEnqueueWriteBuffer",
    "clFinish",
    "clGetCommandQueueInfo",
    "clGetDeviceIDs",
    "clGetDeviceInfo",
    "clGetKernelInfo",
    "clGetKernelWorkGroupInfo",
    "clGetMemObjectInfo",
    "clGetPlatformIDs",
    "clGetPlatformInfo",
    "clGetProgramBuildInfo",
    "clReleaseCommandQueue",
    "clReleaseContext",
    "clReleaseKernel",
    "clReleaseMemObject",
    "clReleaseProgram",
    "clRetainCommandQueue",
    "clRetainContext",
    "clSetKernelArg",
]

cc_library(
    name = "mock",
    testonly = True,
    srcs = [
        "mock.c",
        "mock_device.c",
    ],
    hdrs = ["mock.h"],
    linkopts = ["-Wl,--wrap=" + function for function in WRAPPED],
    linkstatic = True,
    deps = [
        "//accelerated/opencl",
        "@glib",
    ],
    alwayslink = True,
)

[cc_binary(
    name = name,
    testonly = True,
    srcs = ["//accelerated/opencl:port.c"],
    linkshared = True,
    local_defines = defines,
    deps = [
        ":mock",
        "//accelerated/opencl",
    ],
) for name, defines in {
    "libmocked.so": [],
    "libmocked_rows.so": ["KARAT_OPENCL_ROWS"],
}.items()]

filegroup(
    name = "mocked",
    testonly = True,
    data = [
        "layer_calls.py",
        "mocked.py",
        ":libmocked.so",
        ":libmocked_rows.so",
        "//conformance/tests:support",
    ],
)

cc_library(
    name = "calls",
    testonly = True,
    srcs = ["calls.c"],
    hdrs = ["calls.h"],
    deps = [
        "//accelerated/opencl",
        "//reference",
        "@glib",
    ],
)

[cc_test(
    name = name,
    srcs = [name + ".c"],
    data = ["//accelerated/opencl:kernels"],
    linkstatic = True,
    target_compatible_with = needs("opencl", "opencl_device"),
    deps = deps + [":calls"],
) for name, deps in {
    "failures_test": [":mock"],
    "library_test": [":mock"],
    "rounding_test": [],
}.items()]

genrule(
    name = "extract_example",
    srcs = ["//docs:manual"],
    outs = ["example.c"],
    cmd = "sed -n '/^## OpenCL$$/,/^## /p' docs/ports.md | sed -n '/^```c$$/,/^```$$/{/```/!p}' > $@",
)

cc_binary(
    name = "example",
    srcs = ["example.c"],
    deps = ["//accelerated/opencl"],
)

python_test(
    name = "devices_test",
    capabilities = DEVICE,
    data = [
        "mock.c",
        "mock_device.c",
        ":example",
        ":mocked",
        "//accelerated/opencl:devices",
        "//accelerated/opencl:libkarat_opencl.so",
    ],
)

python_test(
    name = "features_test",
    capabilities = DEVICE,
    data = [":mocked"],
    tags = LONG,
)

python_test(
    name = "oclgrind_test",
    capabilities = [
        "opencl",
        "oclgrind",
    ],
    data = [
        ":mocked",
        "//accelerated/opencl:kernels",
    ],
    tags = LONG,
)
