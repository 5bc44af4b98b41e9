load("//conformance:defs.bzl", "FAMILIES")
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
    deps = ["//conformance/families/{}:catalogue".format(name) for name in FAMILIES],
)

# What each family's planted kernels are made with.
cc_library(
    name = "support",
    srcs = ["machine.c"],
    hdrs = [
        "functions.h",
        "machine.h",
        "planted.h",
    ],
    linkstatic = True,
    deps = [
        ":catalogue",
        "//conformance/families:list",
        "//reference",
    ],
)

cc_binary(
    name = "libplanted.so",
    srcs = [
        "around.c",
        "large.c",
        "port.c",
    ] + glob([
        "blind/**/*.c",
        "blind/**/*.h",
    ]),
    # MSan runs a few small cases, and optimising for it takes far longer than they do.
    copts = select({
        "//tools/toolchains:msan_variant": ["-O0"],
        "//conditions:default": [],
    }),
    linkshared = True,
    deps = ["//conformance/families/{}:planted".format(name) for name in FAMILIES],
)

built_for(
    name = "libplanted_msan.so",
    binary = ":libplanted.so",
    platform = "//tools/toolchains:msan",
    target_compatible_with = needs("msan"),
)

[cc_test(
    name = part + "_test",
    size = "large",
    srcs = ["proof/proof_test.c"],
    args = [
        part,
        "--keep-going",
    ],
    data = ["proof/leads.txt"],
    shard_count = shards,
    tags = tags,
    deps = [
        "//conformance/diagnosis",
        "//conformance/tests:costly",
    ],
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
    timeout = "eternal",
    srcs = ["proof/ranking.c"],
    tags = LONG,
    deps = ["//conformance/diagnosis"],
)

cc_library(
    name = "plain_run",
    testonly = True,
    srcs = ["proof/plain_run.c"],
    hdrs = ["proof/plain_run.h"],
    linkopts = ["-ldl"],
    deps = ["//conformance/diagnosis"],
)

cc_library(
    name = "rivals_main",
    testonly = True,
    srcs = [
        "proof/rival_products.c",
        "proof/rival_rules.c",
        "proof/rival_rules.h",
        "proof/rival_transformers.c",
        "proof/rivals.c",
    ],
    deps = [":plain_run"],
    alwayslink = True,
)

cc_binary(
    name = "rivals",
    testonly = True,
    deps = [":rivals_main"],
)

cc_test(
    name = "rivals_test",
    size = "large",
    args = ["--check"],
    data = ["//docs:manual"],
    tags = LONG,
    deps = [":rivals_main"],
)

cc_library(
    name = "page_main",
    testonly = True,
    srcs = [
        "proof/conventional.c",
        "proof/conventional.h",
        "proof/page.c",
    ],
    deps = [":plain_run"],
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
