"""Finds this machine's compilers, emulators and libraries.

The repository holds a toolchain for each compiler found, and `facts.bzl`, whose `MISSING` maps each
absent capability to a line on how to get it, and whose `LAUNCHERS` has the words that start a program
of each row of builds.bzl.
"""

load(":builds.bzl", "BUILDS", "NATIVE")
load(":cuda_toolkit.bzl", "find_cuda_toolkit")
load(":programs.bzl", "cache_folder", "find_program")
load(":system_library.bzl", "pkg_config")

_ADVICE = {
    "avx2": "this CPU has no AVX2",
    "avx512": "this CPU has no AVX-512",
    "x86": "no compiler for x86-64 with OpenMP",
    "cublas": "no cuBLAS 13 headers (install the whole CUDA toolkit 13)",
    "cudnn": "no cuDNN 9 headers (install them in the CUDA toolkit or the system)",
    "curand": "no cuRAND headers (install the whole CUDA toolkit)",
    "llvm_cov": "no Clang with coverage (apt-get install clang libclang-rt-dev llvm)",
    "nvcc": "no nvcc that works here (install the CUDA toolkit, 11.8 or later, then put it on PATH or set CUDA_HOME)",
    "oclgrind": "no Oclgrind (apt-get install oclgrind)",
    "onnx_testdata": "no test cases of ONNX (apt-get install libonnx-testdata)",
    "opencl": "no OpenCL headers or loader (apt-get install ocl-icd-opencl-dev)",
    "opencl_device": "no OpenCL driver (apt-get install pocl-opencl-icd)",
    "python": "no Python environment (run tools/bazel once)",
    "sshd": "no sshd and ssh (tools/bazel takes them from conda-forge, if there is a conda client)",
    "torch": "no PyTorch (tools/bazel takes it from conda-forge, if there is a conda client)",
    "qemu": "no qemu-aarch64 (apt-get install qemu-user)",
} | {
    name: "no toolchain for the {} build (apt-get install {})".format(name, build.packages)
    for name, build in BUILDS.items()
}

_ONNX_TESTDATA = "/usr/share/libonnx-testdata/data"

# For host code. The other folders hold thousands of files that only device code needs.
_CUDA_HEADERS = """cc_library(
    name = "cuda_headers",
    hdrs = glob(["cuda_include/" + each for each in ["*.h", "*.hpp", "crt/*", "nv/**"]], allow_empty = True),
    includes = ["cuda_include"],
    visibility = ["//visibility:public"],
)"""

def _succeeds(ctx, command):
    return all(command) and ctx.execute(command).return_code == 0

def _builds(ctx, compiler, *flags):
    ctx.file("probe.c", "#include <stdio.h>\nint main(void) { return 0; }\n")
    return _succeeds(ctx, [compiler, "probe.c", "-o", "probe"] + list(flags))

def _include_folders(ctx, compiler, flags):
    folders = []
    for language in ["c", "c++"]:
        command = [compiler, "-E", "-v", "-no-canonical-prefixes", "-x", language, "/dev/null"]
        report = ctx.execute(command + flags, environment = {"LC_ALL": "C"}).stderr
        listing = report.partition("<...> search starts here:")[2].partition("End of search")[0]
        for line in listing.strip().splitlines():
            folders += [line.strip(), str(ctx.path(line.strip()).realpath)]
    return folders

def _c_toolchain(ctx, name, compiler, archiver, constraints, flags = [], more_includes = []):
    return "c_toolchain(name = {}, compiler = {}, archiver = {}, includes = {}, flags = {}, constraints = {})".format(
        repr(name),
        repr(compiler),
        repr(archiver),
        _include_folders(ctx, compiler, flags) + more_includes,
        flags,
        constraints,
    )

def _label(name):
    return str(Label("//tools/toolchains:" + name))

def _other_build(ctx, name, host):
    """What this machine has for a row of BUILDS, or None: `toolchain` for the BUILD file, and `launcher`."""
    build = BUILDS[name]
    if build.cpu == host.cpu:
        return struct(toolchain = "", launcher = [])
    compiler = find_program(ctx, build.compiler)
    native_flag = "-mcpu=native" if host.cpu == "aarch64" else "-march=native"
    flags = [native_flag if flag == NATIVE else flag for flag in build.flags]
    if not _builds(ctx, compiler, *flags):
        return None
    if not build.cpu:
        constraints = ["@platforms//cpu:" + host.cpu, _label(name + "_variant")]
        return struct(
            toolchain = _c_toolchain(ctx, name, compiler, host.archiver, constraints, flags),
            launcher = host.fixed_addresses if build.fixed_addresses else [],
        )

    # AArch64 is also worth building for a device, so its emulator is a capability apart.
    emulator, archiver = find_program(ctx, build.emulator), find_program(ctx, build.compiler.removesuffix("gcc") + "ar")
    if not archiver or not (emulator or name == "aarch64"):
        return None
    libc = ctx.execute([compiler, "-print-file-name=libc.so.6"]).stdout.strip()
    return struct(
        toolchain = _c_toolchain(ctx, name, compiler, archiver, ["@platforms//cpu:" + build.cpu, _label("plain")], flags),
        launcher = [emulator or build.emulator, "-L", str(ctx.path(libc).realpath.dirname.dirname)],
    )

def _fixed_addresses(ctx):
    """Older sanitizer runtimes crash at start on kernels that randomise many address bits."""
    launcher = [find_program(ctx, "setarch"), "-R"]
    return launcher if _succeeds(ctx, launcher + ["true"]) else []

def _cpu_has(ctx, *flags):
    return all([_succeeds(ctx, ["grep", "-qw", flag, "/proc/cpuinfo"]) for flag in flags])

def _has_opencl_driver(ctx):
    vendors = ctx.path(ctx.getenv("OCL_ICD_VENDORS") or "/etc/OpenCL/vendors")
    ctx.watch(vendors)
    return bool(vendors.readdir(watch = "yes")) if vendors.is_dir else vendors.exists

def _sshd(ctx):
    for path in [cache_folder(ctx) + "/openssh/bin/sshd", "/usr/sbin/sshd"]:
        ctx.watch(path)
        if ctx.path(path).exists:
            return path
    return None

def _python(ctx):
    environment = cache_folder(ctx) + "/python"
    ctx.watch(environment + "/requirements.txt")  # tools/bazel copies it there last.
    return environment + "/bin/python" if ctx.path(environment + "/requirements.txt").exists else None

def _torch_python(ctx):
    interpreter = cache_folder(ctx) + "/torch/bin/python"
    ctx.watch(interpreter)
    return interpreter if ctx.path(interpreter).exists else None

def _impl(ctx):
    arm_host = ctx.os.arch in ["aarch64", "arm64"]
    compiler, archiver = find_program(ctx, ctx.getenv("CC") or "gcc"), find_program(ctx, "ar")
    if not compiler or not archiver:
        fail("A C compiler is missing. Run tools/bazel, or: sudo apt-get install gcc g++")

    host = struct(cpu = "aarch64" if arm_host else "x86_64", archiver = archiver, fixed_addresses = _fixed_addresses(ctx))
    others = {name: _other_build(ctx, name, host) for name in BUILDS}
    cuda, python = find_cuda_toolkit(ctx, find_program(ctx, "nvcc"), compiler), _python(ctx)
    ctx.watch(_ONNX_TESTDATA)
    present = others | {
        "avx2": _cpu_has(ctx, "avx2", "fma"),
        "avx512": _cpu_has(ctx, "avx512f", "avx512bw", "avx512dq", "avx512vl"),
        "cublas": cuda and cuda.has_cublas,
        "cudnn": cuda and cuda.has_cudnn,
        "curand": cuda and cuda.has_curand,
        "gpu": True,  # Unless KARAT_WITHOUT names it. gpu.bzl looks for one when a test needs it.
        "llvm_cov": _builds(ctx, find_program(ctx, "clang"), "-fprofile-instr-generate") and find_program(ctx, "llvm-cov") and find_program(ctx, "llvm-profdata"),
        "nvcc": cuda,
        "oclgrind": find_program(ctx, "oclgrind"),
        "onnx_testdata": ctx.path(_ONNX_TESTDATA).exists,
        "opencl": pkg_config(ctx, "--libs", "OpenCL"),
        "opencl_device": _has_opencl_driver(ctx),
        "python": python,
        "qemu": arm_host or find_program(ctx, "qemu-aarch64"),
        "sshd": _sshd(ctx),
        "torch": _torch_python(ctx),
        "x86": not arm_host and _builds(ctx, compiler, "-fopenmp", "-mavx512vl"),
    }
    missing = {name: _ADVICE[name] for name in present if not present[name]}
    for name in ctx.getenv("KARAT_WITHOUT", "").split(","):
        if name in present:
            missing[name] = "built with KARAT_WITHOUT=" + name
        elif name:
            fail("KARAT_WITHOUT names '{}', which is none of: {}".format(name, ", ".join(sorted(present))))

    # GCC names a system header by its real path, which Bazel accepts only in a folder of the toolchain's.
    cuda_includes = [str(cuda.headers.realpath)] if cuda and cuda.headers else []
    build = [
        'load("{}", "c_toolchain")'.format(Label(":c.bzl")),
        'load("{}", "cuda_toolchain")'.format(Label(":cuda.bzl")),
        _c_toolchain(ctx, "host", compiler, archiver, ["@platforms//cpu:" + host.cpu, _label("plain")], more_includes = cuda_includes),
    ] + [others[name].toolchain for name in BUILDS if name not in missing]
    if "nvcc" not in missing:
        ctx.symlink(cuda.runtime, "libcudart_static.a")
        if cuda.headers:
            ctx.symlink(cuda.headers, "cuda_include")
        build.append("cuda_toolchain(name = 'cuda', nvcc = {}, host_compiler = {})".format(repr(cuda.nvcc), repr(cuda.host_compiler)))
    build.append("cc_library(name = 'cuda_runtime', srcs = glob(['*.a'], allow_empty = True), linkopts = ['-ldl', '-lpthread', '-lrt', '-lstdc++'], visibility = ['//visibility:public'])")
    build.append(_CUDA_HEADERS)
    ctx.file("BUILD", "\n".join(build) + "\n")

    launchers = {name: [] if name in missing else others[name].launcher for name in BUILDS}
    facts = {
        "AARCH64_LAUNCHER": launchers["aarch64"],
        "LAUNCHERS": launchers,
        "MISSING": missing,
        "MSAN_LAUNCHER": host.fixed_addresses,
        "PYTHON": python or "",
        "SSHD": present["sshd"] or "",
        "TORCH_PYTHON": present["torch"] or "",
    }
    ctx.file("facts.bzl", "".join(["{} = {}\n".format(name, repr(value)) for name, value in facts.items()]))

machine_repository = repository_rule(implementation = _impl, configure = True, local = True)
