"""The nvcc toolchain, and a rule that compiles one .cu file with it."""

_TYPE = Label("//tools/toolchains:cuda_toolchain_type")

_FLAGS = [
    "-O3",
    "-std=c++17",
    "-fmad=false",  # GEN-1.
    "-lineinfo",  # compute-sanitizer then names the line. The code stays the same.
    "-Xfatbin=-compress-all",
    "-Xcompiler=-fPIC,-fvisibility=hidden,-Wall,-Wextra",
    "-I.",
]

# Machine code for common GPUs, and PTX that the driver compiles for the rest. All of it comes from
# one PTX, so that what the tests read is what every GPU runs.
_OLDEST = "compute_75"
_TARGETS = ["-gencode=arch={0},code=[{0},sm_80,sm_90]".format(_OLDEST)]

def _tools_impl(ctx):
    return [platform_common.ToolchainInfo(nvcc = ctx.attr.nvcc, host_compiler = ctx.attr.host_compiler)]

_tools = rule(implementation = _tools_impl, attrs = {"host_compiler": attr.string(), "nvcc": attr.string()})

def cuda_toolchain(name, **settings):
    _tools(name = name + "_tools", **settings)
    native.toolchain(name = name, toolchain = name + "_tools", toolchain_type = _TYPE)

def _compile_impl(ctx):
    tools = ctx.toolchains[_TYPE]
    context = cc_common.merge_compilation_contexts(
        compilation_contexts = [dep[CcInfo].compilation_context for dep in ctx.attr.deps],
    )
    includes = ["-I" + folder for folder in context.includes.to_list() + context.system_includes.to_list()]
    mode = ["-ptx", "-arch=" + _OLDEST] if ctx.outputs.out.extension == "ptx" else ["-c"] + _TARGETS
    ctx.actions.run(
        executable = tools.nvcc,
        arguments = (["-ccbin", tools.host_compiler] if tools.host_compiler else []) + _FLAGS + includes + mode +
                    [ctx.file.src.path, "-o", ctx.outputs.out.path],
        inputs = depset([ctx.file.src], transitive = [context.headers]),
        outputs = [ctx.outputs.out],
        mnemonic = "Nvcc",
        use_default_shell_env = True,
    )

cuda_compile = rule(
    implementation = _compile_impl,
    doc = "Compiles `src` to an object file or, if `out` ends in .ptx, to PTX with the same flags.",
    attrs = {
        "deps": attr.label_list(providers = [CcInfo]),
        "out": attr.output(mandatory = True),
        "src": attr.label(allow_single_file = [".cu"], mandatory = True),
    },
    toolchains = [config_common.toolchain_type(_TYPE, mandatory = False)],
)
