"""Finds the CUDA toolkit: NVIDIA's, in a folder of its own, or Debian's, among the system's files."""

_RUNTIME = "libcudart_static.a"

def _nvcc(ctx, on_path):
    # On Ubuntu, CUDA_HOME is often /usr/lib/cuda, which has no nvcc.
    home = ctx.getenv("CUDA_HOME")
    return home + "/bin/nvcc" if home and ctx.path(home + "/bin/nvcc").exists else on_path

def _runtime_and_headers(ctx, nvcc, compiler):
    """Paths, or None. Headers that the compiler finds by itself need no folder."""
    root = ctx.path(nvcc).realpath.dirname.dirname
    for folder in ["lib64", "lib"]:
        runtime = root.get_child(folder, _RUNTIME)
        if runtime.exists:
            return runtime, runtime.realpath.dirname.dirname.get_child("include")
    found = ctx.execute([compiler, "-print-file-name=" + _RUNTIME]).stdout.strip()
    return ctx.path(found).realpath if found.startswith("/") else None, None

def _host_compiler(ctx, nvcc, compiler):
    """Ours if nvcc accepts it, "" if nvcc works only with its own choice, and otherwise None."""

    # A distribution's GCC is often too new for its toolkit. This launch came with CUDA 11.8.
    ctx.file("probe.cu", "__global__ void kernel() {}\nvoid launch() { cudaLaunchKernelEx(nullptr, kernel); }\n")
    for choice in [compiler, ""]:
        if ctx.execute([nvcc, "-std=c++17", "-ptx", "probe.cu"] + (["-ccbin", choice] if choice else [])).return_code == 0:
            return choice
    return None

def _holds(ctx, compiler, headers, condition, header = "stddef.h"):
    ctx.file("condition.c", "#include <{}>\n#if !({})\n#error\n#endif\n".format(header, condition))
    return ctx.execute([compiler, "-E", "condition.c"] + (["-I" + str(headers)] if headers else [])).return_code == 0

def find_cuda_toolkit(ctx, on_path, compiler):
    """Looks for a toolkit that can build the CUDA port.

    Args:
      ctx: the repository's context.
      on_path: the nvcc on PATH, or None.
      compiler: the host's C compiler.

    Returns:
      What the toolkit has, or None.
    """
    nvcc = _nvcc(ctx, on_path)
    if not nvcc:
        return None
    runtime, headers = _runtime_and_headers(ctx, nvcc, compiler)
    host_compiler = _host_compiler(ctx, nvcc, compiler) if runtime else None
    if host_compiler == None:
        return None
    return struct(
        nvcc = nvcc,
        host_compiler = host_compiler,
        runtime = runtime,
        headers = headers if headers and headers.exists else None,
        has_cublas = _holds(ctx, compiler, headers, "CUBLAS_VER_MAJOR == 13", "cublas_v2.h"),
        has_cudnn = _holds(ctx, compiler, headers, "CUDNN_MAJOR == 9", "cudnn_version.h"),
        has_curand = _holds(ctx, compiler, headers, "__has_include(<curand_kernel.h>)"),
    )
