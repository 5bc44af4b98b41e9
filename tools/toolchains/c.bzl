"""A C toolchain around one GCC or Clang. The flags that exactness depends on are set here."""

load("@bazel_tools//tools/build_defs/cc:action_names.bzl", "ACTION_NAMES")
load("@bazel_tools//tools/cpp:cc_toolchain_config_lib.bzl", "feature", "flag_group", "flag_set", "tool_path")

_C = [ACTION_NAMES.c_compile]
_CXX = [ACTION_NAMES.cpp_compile]
_LINK = [ACTION_NAMES.cpp_link_executable, ACTION_NAMES.cpp_link_dynamic_library]

def _flags(actions, flags):
    return flag_set(actions = actions, flag_groups = [flag_group(flags = flags)])

# Bazel would add this feature itself, but after all of ours, where a target's -O3 beats any -O0.
_COPTS = feature(name = "user_compile_flags", enabled = True, flag_sets = [flag_set(
    actions = _C + _CXX + [ACTION_NAMES.assemble, ACTION_NAMES.preprocess_assemble],
    flag_groups = [flag_group(
        flags = ["%{user_compile_flags}"],
        iterate_over = "user_compile_flags",
        expand_if_available = "user_compile_flags",
    )],
)])

def _config_impl(ctx):
    unused = ["cpp", "gcov", "ld", "nm", "objdump", "strip"]
    compile_flags = [
        "-ffp-contract=off",  # GEN-1. GCC would fuse intrinsics too.
        "-fno-math-errno",
        "-frecord-gcc-switches",  # For conformance/builds/claims_test.sh.
        "-fvisibility=hidden",
        "-no-canonical-prefixes",
        "-Wall",
        "-Wextra",
        "-Wshadow",
    ]
    return cc_common.create_cc_toolchain_config_info(
        ctx = ctx,
        toolchain_identifier = ctx.label.name,
        compiler = ctx.attr.compiler.rpartition("/")[2],
        target_cpu = "unknown",
        target_libc = "unknown",
        target_system_name = "linux",
        cxx_builtin_include_directories = ctx.attr.includes,
        tool_paths = [tool_path("gcc", ctx.attr.compiler), tool_path("ar", ctx.attr.archiver)] +
                     [tool_path(name, "/bin/false") for name in unused],
        features = [
            feature(name = "supports_pic", enabled = True),
            feature(name = "opt", flag_sets = [_flags(_C + _CXX, ["-O2"])]),
            feature(name = "dbg", flag_sets = [_flags(_C + _CXX, ["-g"])]),
            feature(name = "karat", enabled = True, flag_sets = [
                _flags(_C + _CXX, compile_flags),
                _flags(_C, ["-std=c11", "-D_DEFAULT_SOURCE", "-Wmissing-prototypes"]),
                _flags(_CXX, ["-std=c++17"]),
                _flags(_LINK, ["-Wl,--as-needed", "-Wl,-z,noexecstack"]),
            ]),
            _COPTS,
            feature(
                name = "karat_overrides",
                enabled = True,
                flag_sets = [_flags(_C + _CXX + _LINK, ctx.attr.flags)] if ctx.attr.flags else [],
            ),
        ],
    )

_config = rule(
    implementation = _config_impl,
    attrs = {
        "archiver": attr.string(),
        "compiler": attr.string(),
        "flags": attr.string_list(),
        "includes": attr.string_list(),
    },
    provides = [CcToolchainConfigInfo],
)

def c_toolchain(name, constraints, **settings):
    """Declares a toolchain.

    Args:
      name: its name.
      constraints: what a platform must have to use it.
      **settings: `compiler`, `archiver`, the compiler's own `includes`, and `flags` that override
        a target's `copts`.
    """
    _config(name = name + "_config", **settings)
    native.filegroup(name = name + "_files")
    kinds = ["all", "compiler", "dwp", "linker", "objcopy", "strip"]
    native.cc_toolchain(
        name = name + "_cc",
        toolchain_config = name + "_config",
        **{kind + "_files": name + "_files" for kind in kinds}
    )
    native.toolchain(
        name = name,
        target_compatible_with = constraints,
        toolchain = name + "_cc",
        toolchain_type = "@bazel_tools//tools/cpp:toolchain_type",
    )
