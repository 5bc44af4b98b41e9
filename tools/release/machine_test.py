"""The build on machines with a GPU driver or Debian's CUDA toolkit, which are made believe."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tools.release.nested import copy_checkout, run


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    return copy_checkout(tmp_path_factory.mktemp("machine") / "karat")


def bazel(checkout):
    return [checkout / "tools/bazel", "--batch", f"--output_user_root={checkout.parent}/output"]


def program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


def test_a_device_file_that_cannot_be_read_does_not_stop_the_build(checkout):
    if subprocess.run(["unshare", "--mount", "true"], check=False).returncode != 0:
        pytest.skip("it needs a mount namespace")
    # A /dev of its own, with NVIDIA's control device and no driver behind it.
    script = """
        mount -t tmpfs none /dev
        mknod -m 666 /dev/null c 1 3 && mknod -m 666 /dev/urandom c 1 9
        mknod -m 666 /dev/random c 1 8 && mknod -m 666 /dev/nvidiactl c 195 255
        mkdir /dev/shm && ln -s /proc/self/fd /dev/fd
        exec "$@"
    """
    words = ["build", "--nobuild", "//tools:install", "//conformance:all"]
    command = ["unshare", "--mount", "sh", "-ec", script, "sh", *bazel(checkout), *words]
    assert run(command, checkout).returncode == 0


@pytest.mark.parametrize("status", [0, 9])
def test_the_gpus_tests_run_only_if_nvidia_smi_lists_one(checkout, tmp_path, status):
    program(tmp_path / "nvidia-smi", f"exit {status}")
    path = f"{tmp_path}:{os.environ['PATH']}"
    done = run([*bazel(checkout), "build", "@karat_gpu"], checkout, PATH=path)
    assert (done.returncode == 0, "incompatible" in done.stderr) == (status == 0, status != 0)


@pytest.mark.parametrize("works", [True, False])
def test_a_toolkit_among_the_systems_files_is_used_if_it_works(checkout, tmp_path, works):
    """As in Debian, its nvcc refuses the system's GCC, and the linker finds its runtime."""
    usr = tmp_path / "usr"
    program(usr / "bin/nvcc", f'case "$*" in *-ccbin*) exit 1;; esac; exit {int(not works)}')
    program(usr / "lib/multiarch/libcudart_static.a", "")
    program(usr / "bin/cc", f'exec {shutil.which("gcc")} -B{usr}/lib/multiarch "$@"')
    environment = {
        "PATH": f"{usr}/bin:{os.environ['PATH']}",
        "CC": str(usr / "bin/cc"),
        "CUDA_HOME": str(usr / "lib/cuda"),
    }
    words = ["aquery", "mnemonic(Nvcc, //accelerated/cuda:compile_pool.o)"]
    done = run([*bazel(checkout), *words], checkout, **environment)
    assert (str(Path(usr, "bin/nvcc")) in done.stdout) == works
    assert "-ccbin" not in done.stdout
