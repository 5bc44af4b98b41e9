# Bit-exact models of real matrix units.
cc_library(
    name = "units",
    srcs = [
        "cpu.c",
        "gpu.c",
        "steps.h",
        "units.c",
    ],
    hdrs = ["units.h"],
    linkstatic = True,
    visibility = ["//conformance:__subpackages__"],
    deps = ["//reference"],
)

cc_test(
    name = "units_test",
    srcs = ["units_test.c"],
    deps = [
        ":units",
        "//reference",
        "@glib",
    ],
)

# It skips unless it is given the measurements: --test_arg=FOLDER, as an absolute path.
cc_test(
    name = "measured_test",
    srcs = ["measured_test.c"],
    deps = [
        ":units",
        "//conformance/suite",
        "//reference",
        "@glib",
    ],
)
