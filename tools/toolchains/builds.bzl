"""The other ways in which the worker and the reference are built.

A row gives a toolchain and a capability of that name (machine.bzl), the platform
//tools/toolchains:NAME, and the tests //conformance/builds:reference_NAME.
"""

# machine.bzl spells this as the host's compilers want it.
NATIVE = "<native>"

def _build(compiler, packages, claims, flags = [], cpu = None, emulator = None, fixed_addresses = False, guard_pages = False):
    """A row.

    Args:
      compiler: the program to look for on PATH.
      packages: Debian's, for the advice when one is missing.
      claims: what conformance/builds/claims_test.sh must find to be true of the result.
      flags: for compiling and linking. They override a target's own.
      cpu: its name in @platforms//cpu, unless it is the host's.
      emulator: the QEMU for that CPU.
      fixed_addresses: whether to run it without address randomisation.
      guard_pages: whether cases also run against guard pages, which takes two more runs of each.
    """
    return struct(
        compiler = compiler,
        packages = packages,
        claims = claims.split(" "),
        flags = flags,
        cpu = cpu,
        emulator = emulator,
        fixed_addresses = fixed_addresses,
        guard_pages = guard_pages,
    )

def _cross(cpu, triple, debian_cpu, emulator, claims, flags = []):
    packages = "gcc-{} libc6-dev-{}-cross qemu-user".format(triple, debian_cpu)
    return _build(triple + "-gcc", packages, "gcc optimised " + claims, flags, cpu, emulator)

def _sanitized(checks, claims, flags = [], guard_pages = True):
    flags = ["-fsanitize=" + checks, "-fno-omit-frame-pointer", "-g"] + flags
    return _build("clang", "clang libclang-rt-dev", "clang host " + claims, flags, fixed_addresses = True, guard_pages = guard_pages)

BUILDS = {
    "aarch64": _cross("aarch64", "aarch64-linux-gnu", "arm64", "qemu-aarch64", "aarch64 64-bit little-endian"),
    # VFPv4 has a fused multiply-add. Under QEMU, libm's substitute for it is very slow.
    "armv7": _cross("armv7", "arm-linux-gnueabihf", "armhf", "qemu-arm", "armv7 32-bit little-endian", ["-mfpu=neon-vfpv4"]),
    "asan": _sanitized("address", "asan stops:heap-overflow stops:stack-overflow", ["-O1"]),
    "clang_native": _build("clang", "clang", "clang host optimised -O3 native", ["-O3", NATIVE]),
    "clang_o0": _build("clang", "clang", "clang host unoptimised -O0", ["-O0"]),
    "gcc_native": _build("gcc", "gcc", "gcc host optimised -O3 native", ["-O3", NATIVE]),
    "gcc_o0": _build("gcc", "gcc", "gcc host unoptimised -O0", ["-O0"]),
    # The vectorisers make scatter stores for AVX-512, and Clang 14's MSan takes what they write for unset.
    "msan": _sanitized("memory", "msan stops:unset-value", ["-fno-vectorize", "-fno-slp-vectorize"]),
    # In ISO C mode, GCC for s390x would evaluate float as double.
    "s390x": _cross("s390x", "s390x-linux-gnu", "s390x", "qemu-s390x", "s390x 64-bit big-endian", ["-fexcess-precision=fast"]),
    "ubsan": _sanitized(
        "undefined,float-cast-overflow,alignment",
        "ubsan stops:signed-overflow stops:float-cast stops:misaligned",
        # Those two checks need a runtime for C++, which a worker lacks.
        ["-O1", "-fno-sanitize-recover=all", "-fno-sanitize=function,vptr"],
        guard_pages = False,
    ),
}
