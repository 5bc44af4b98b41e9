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

# PTX that a driver compiles for any GPU from sm_75 on, and machine code for common ones. That comes
# from a second PTX, which may use sm_80's instructions.
PTX_VERSIONS = ["compute_75", "compute_80"]
_TARGETS = ["-gencode=arch=compute_75,code=compute_75", "-gencode=arch=compute_80,code=[compute_80,sm_80,sm_90]"]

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
    kept = ["--keep", "--keep-dir", ctx.outputs.out.dirname] if ctx.outputs.ptx else []
    ctx.actions.run(
        executable = tools.nvcc,
        arguments = (["-ccbin", tools.host_compiler] if tools.host_compiler else []) + _FLAGS + includes + _TARGETS +
                    kept + ["-c", ctx.file.src.path, "-o", ctx.outputs.out.path],
        inputs = depset([ctx.file.src], transitive = [context.headers]),
        outputs = [ctx.outputs.out] + ctx.outputs.ptx,
        mnemonic = "Nvcc",
        use_default_shell_env = True,
    )

cuda_compile = rule(
    implementation = _compile_impl,
    doc = "Compiles `src` to an object file, and keeps the PTX that went into it if `ptx` names NAME.VERSION.ptx.",
    attrs = {
        "deps": attr.label_list(providers = [CcInfo]),
        "out": attr.output(mandatory = True),
        "ptx": attr.output_list(),
        "src": attr.label(allow_single_file = [".cu"], mandatory = True),
    },
    toolchains = [config_common.toolchain_type(_TYPE, mandatory = False)],
)
