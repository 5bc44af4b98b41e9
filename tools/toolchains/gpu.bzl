"""A repository whose one target is incompatible unless there is an NVIDIA GPU.

Only the tests that run on a GPU depend on it, so nothing that is built or installed does. A test
cannot decide this by itself, since Bazel shows every test that ends with status 0 as PASSED.
"""

def _impl(ctx):
    # This folder appears when the driver is loaded. Bazel would read a device file to watch it.
    ctx.watch("/proc/driver/nvidia")
    program = ctx.which("nvidia-smi")
    present = program and ctx.execute([program, "-L"], timeout = 30).return_code == 0
    ctx.file("BUILD", 'filegroup(name = {}, target_compatible_with = {}, visibility = ["//visibility:public"])\n'.format(
        repr(ctx.name),
        [] if present else [str(Label(":never"))],
    ))

gpu_repository = repository_rule(implementation = _impl, environ = ["PATH"], local = True)
