load("//tools/toolchains:defs.bzl", "LONG", "python_module", "python_test")

filegroup(
    name = "manifests",
    srcs = glob(
        ["manifests/*.txt"],
        allow_empty = True,
    ),
    visibility = [
        "//conformance:__subpackages__",
        "//tools:__subpackages__",
    ],
)

filegroup(
    name = "samples",
    srcs = glob(
        ["samples/*.safetensors"],
        allow_empty = True,
    ),
    visibility = [
        "//conformance:__subpackages__",
        "//tools:__subpackages__",
    ],
)

filegroup(
    name = "python",
    srcs = glob(
        ["**/*.py"],
        exclude = ["**/*_test.py"],
    ),
    visibility = ["//conformance:__subpackages__"],
)

python_module(
    name = "regenerate",
    command = ["golden.regenerate"],
    data = [
        ":python",
        "//tools:karat",
    ],
)

# The reference, the model and the committed goldens agree on every listed case. The enumerations
# take several times as long, so they are tested only when asked for.
[python_module(
    name = name,
    size = size,
    command = [
        "golden.regenerate",
        "--check",
    ] + options,
    data = [
        ":python",
        ":samples",
        "//tools:karat",
    ],
    tags = LONG,
    test = True,
) for name, size, options in [
    (
        "goldens_test",
        "large",
        ["--listed"],
    ),
    (
        "all_goldens_test",
        "enormous",
        [],
    ),
]]

python_test(
    name = "regenerate_test",
    data = [
        ":manifests",
        "//conformance/tests:support",
    ],
)

python_test(
    name = "arithmetic_test",
    src = "model/arithmetic_test.py",
    data = [":python"],
)

python_test(
    name = "chain_test",
    src = "model/chain_test.py",
    data = [":python"],
)

python_test(
    name = "transformer_test",
    src = "model/transformer_test.py",
    data = [":python"],
)

python_test(
    name = "small_types_test",
    src = "model/small_types_test.py",
    data = [":python"],
)
