"""Finds this machine's compilers, emulators and devices.

The repository holds a toolchain for each compiler found, and `facts.bzl`, whose `MISSING` maps each
absent capability to a line on how to get it.
"""

load(":system_library.bzl", "pkg_config")

_ADVICE = {
    "aarch64": "no AArch64 compiler (apt-get install gcc-aarch64-linux-gnu libc6-dev-arm64-cross)",
    "gpu": "no NVIDIA GPU (nvidia-smi lists none)",
    "msan": "no MemorySanitizer (apt-get install clang libclang-rt-dev)",
    "nvcc": "no nvcc (install the CUDA toolkit, then put it on PATH or set CUDA_HOME)",
    "opencl": "no OpenCL headers or loader (apt-get install ocl-icd-opencl-dev)",
    "opencl_device": "no OpenCL driver (apt-get install pocl-opencl-icd)",
    "python": "no Python environment (run tools/bazel once)",
    "qemu": "no qemu-aarch64 (apt-get install qemu-user)",
}

def _find(ctx, program):
    """The program's path or None, and Bazel looks again once that changes."""
    for folder in ctx.getenv("PATH", "").split(":"):
        if folder.startswith("/"):
            ctx.watch("{}/{}".format(folder, program))
    path = ctx.which(program)
    return str(path) if path else None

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

def _c_toolchain(ctx, name, compiler, archiver, constraints, flags = []):
    return "c_toolchain(name = {}, compiler = {}, archiver = {}, includes = {}, flags = {}, constraints = {})".format(
        repr(name),
        repr(compiler),
        repr(archiver),
        _include_folders(ctx, compiler, flags),
        flags,
        constraints,
    )

def _cuda(ctx):
    """nvcc's path and the folder of its static runtime, or None."""
    home = ctx.getenv("CUDA_HOME")
    nvcc = home + "/bin/nvcc" if home else _find(ctx, "nvcc")
    if not nvcc or not ctx.path(nvcc).exists:
        return None
    root = ctx.path(nvcc).realpath.dirname.dirname
    for folder in ["lib64", "lib"]:
        if root.get_child(folder, "libcudart_static.a").exists:
            return struct(nvcc = nvcc, runtime = root.get_child(folder, "libcudart_static.a"))
    return None

def _has_opencl_driver(ctx):
    vendors = ctx.path(ctx.getenv("OCL_ICD_VENDORS") or "/etc/OpenCL/vendors")
    ctx.watch(vendors)
    return bool(vendors.readdir(watch = "yes")) if vendors.is_dir else vendors.exists

def _python(ctx):
    cache = ctx.getenv("XDG_CACHE_HOME") or ctx.getenv("HOME", "") + "/.cache"
    environment = cache + "/karat/python"
    ctx.watch(environment + "/requirements.txt")  # tools/bazel copies it there last.
    return environment + "/bin/python" if ctx.path(environment + "/requirements.txt").exists else None

def _impl(ctx):
    arm_host = ctx.os.arch in ["aarch64", "arm64"]
    host_cpu = "@platforms//cpu:" + ("aarch64" if arm_host else "x86_64")
    plain, sanitized = [str(Label("//tools/toolchains:" + name)) for name in ["no_sanitizer", "memory_sanitizer"]]
    compiler, archiver = _find(ctx, ctx.getenv("CC") or "gcc"), _find(ctx, "ar")
    if not compiler or not archiver:
        fail("A C compiler is missing. Run tools/bazel, or: sudo apt-get install gcc g++")

    cross, clang, qemu = [_find(ctx, name) for name in ["aarch64-linux-gnu-gcc", "clang", "qemu-aarch64"]]
    msan_flags = ["-fsanitize=memory", "-fno-omit-frame-pointer", "-g"]
    cuda, python = _cuda(ctx), _python(ctx)
    ctx.watch("/dev/nvidiactl")
    present = {
        "aarch64": arm_host or _builds(ctx, cross),
        "gpu": _succeeds(ctx, [_find(ctx, "nvidia-smi"), "-L"]),
        "msan": _builds(ctx, clang, *msan_flags),
        "nvcc": cuda,
        "opencl": pkg_config(ctx, "--libs", "OpenCL"),
        "opencl_device": _has_opencl_driver(ctx),
        "python": python,
        "qemu": arm_host or qemu,
    }
    missing = {name: _ADVICE[name] for name in present if not present[name]}
    for name in ctx.getenv("KARAT_WITHOUT", "").split(","):
        if name in present:
            missing[name] = "built with KARAT_WITHOUT=" + name
        elif name:
            fail("KARAT_WITHOUT names '{}', which is none of: {}".format(name, ", ".join(present.keys())))

    build = [
        'load("{}", "c_toolchain")'.format(Label(":c.bzl")),
        'load("{}", "cuda_toolchain")'.format(Label(":cuda.bzl")),
        _c_toolchain(ctx, "host", compiler, archiver, [host_cpu, plain]),
    ]
    aarch64_launcher = []
    if "aarch64" not in missing and not arm_host:
        build.append(_c_toolchain(ctx, "aarch64", cross, _find(ctx, "aarch64-linux-gnu-ar"), ["@platforms//cpu:aarch64", plain]))
        libc = ctx.execute([cross, "-print-file-name=libc.so.6"]).stdout.strip()
        aarch64_launcher = [qemu or "qemu-aarch64", "-L", str(ctx.path(libc).realpath.dirname.dirname)]
    if "msan" not in missing:
        build.append(_c_toolchain(ctx, "msan", clang, archiver, [host_cpu, sanitized], msan_flags))
    if "nvcc" not in missing:
        ctx.symlink(cuda.runtime, "libcudart_static.a")
        build.append("cuda_toolchain(name = 'cuda', nvcc = {}, host_compiler = {})".format(repr(cuda.nvcc), repr(compiler)))
    build.append("cc_library(name = 'cuda_runtime', srcs = glob(['*.a'], allow_empty = True), linkopts = ['-ldl', '-lpthread', '-lrt', '-lstdc++'], visibility = ['//visibility:public'])")
    ctx.file("BUILD", "\n".join(build) + "\n")

    # Older MSan runtimes crash at start on kernels that randomise many address bits.
    fixed_addresses = [_find(ctx, "setarch"), "-R"]
    ctx.file("facts.bzl", "MISSING = {}\nAARCH64_LAUNCHER = {}\nMSAN_LAUNCHER = {}\nPYTHON = {}\n".format(
        missing,
        aarch64_launcher,
        fixed_addresses if _succeeds(ctx, fixed_addresses + ["true"]) else [],
        repr(python or ""),
    ))

machine_repository = repository_rule(implementation = _impl, configure = True, local = True)
