cc_library(
    name = "target",
    srcs = ["target.c"],
    hdrs = ["target.h"],
    deps = ["@glib"],
)

TARGETS = {
    "case_file": {
        "data": ["//golden:samples"],
        "deps": ["//conformance/diagnosis"],
    },
    "report": {
        "data": ["//tools/report:stored"],
        "deps": ["//tools/report"],
    },
    "wire": {
        "deps": ["//conformance/diagnosis"],
        "linkopts": ["-Wl,--wrap=karat_spawn,--wrap=kill,--wrap=waitid,--wrap=waitpid"],
    },
}

[cc_library(
    name = name,
    srcs = [name + ".c"],
    data = parts.get("data"),
    linkopts = parts.get("linkopts"),
    linkstatic = True,
    deps = parts["deps"] + [":target"],
    alwayslink = True,
) for name, parts in TARGETS.items()]

cc_library(
    name = "seeded",
    srcs = ["seeded.c"],
    linkstatic = True,
    deps = [":target"],
)

[cc_test(
    name = name + "_test",
    linkstatic = True,
    deps = [
        name,
        ":seeded",
    ],
) for name in TARGETS]

cc_library(
    name = "libfuzzer",
    srcs = ["libfuzzer.c"],
    linkstatic = True,
    deps = [":target"],
    alwayslink = True,
)

# These need --config=fuzz.
[cc_binary(
    name = name + "_fuzzer",
    linkopts = ["-fsanitize=fuzzer"],
    tags = ["manual"],
    deps = [
        name,
        ":libfuzzer",
    ],
) for name in TARGETS]
