load("//tools/toolchains:defs.bzl", "LONG", "built_for", "needs")

package(default_visibility = [
    "//conformance:__subpackages__",
    "//tools:__subpackages__",
])

cc_library(
    name = "catalogue",
    srcs = ["catalogue.c"],
    hdrs = ["catalogue.h"],
    textual_hdrs = glob([
        "blind/*/faults.inc",
        "catalogue/*.inc",
    ]),
)

cc_binary(
    name = "libplanted.so",
    srcs = glob(
        [
            "*.c",
            "*.h",
            "blind/**/*.c",
            "blind/*.h",
        ],
        exclude = [
            "catalogue.*",
            "scope.*",
        ],
    ),
    linkshared = True,
    deps = [
        ":catalogue",
        "//conformance:pool_window",
        "//reference",
    ],
)

built_for(
    name = "libplanted_msan.so",
    binary = ":libplanted.so",
    platform = "//tools/toolchains:msan",
    target_compatible_with = needs("msan"),
)

cc_library(
    name = "scope",
    srcs = ["scope.c"],
    hdrs = ["scope.h"],
    data = [
        ":libplanted.so",
        "//conformance:host.worker",
        "//conformance:reference.port",
    ],
    deps = [
        ":catalogue",
        "//conformance:driver",
    ],
)

[cc_test(
    name = part + "_test",
    size = "large",
    srcs = ["proof/proof_test.c"],
    args = [
        part,
        "--keep-going",
    ],
    shard_count = shards,
    tags = tags,
    deps = [":scope"],
) for part, shards, tags in [
    ("faults", 4, []),
    ("large_faults", 4, LONG),
    ("variants", 4, LONG),
    # One at a time. Bazel keeps this many megabytes free for it.
    (
        "huge_faults",
        1,
        LONG + ["resources:memory:9500"],
    ),
]]

cc_test(
    name = "ranking_test",
    size = "large",
    srcs = ["proof/ranking.c"],
    tags = LONG,
    deps = [":scope"],
)

cc_library(
    name = "page_main",
    testonly = True,
    srcs = [
        "proof/conventional.c",
        "proof/conventional.h",
        "proof/page.c",
    ],
    linkopts = ["-ldl"],
    deps = [":scope"],
    alwayslink = True,
)

cc_binary(
    name = "page",
    testonly = True,
    deps = [":page_main"],
)

cc_test(
    name = "traceability_test",
    args = ["--check"],
    data = ["//docs:manual"],
    deps = [":page_main"],
)
