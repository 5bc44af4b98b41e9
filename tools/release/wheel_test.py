"""The wheel that pip builds, in a new environment with no compiler."""

import re
import sys
import sysconfig
from pathlib import Path

import pytest

from tools.release.nested import copy_checkout, run

PIP = [sys.executable, "-m", "pip"]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    checkout = copy_checkout(folder / "karat")
    (checkout / "user.bazelrc").write_text(f"startup --output_user_root={folder}/output\n")
    words = ["wheel", "--no-deps", "--no-build-isolation", "--no-index", checkout]
    assert run([*PIP, *words], folder).returncode == 0
    (path,) = folder.glob("*.whl")
    return path


def test_auditwheel_confirms_its_tag(wheel):
    shown = run([sys.executable, "-m", "auditwheel", "show", wheel], wheel.parent)
    tag = re.search(r'platform tag: "(manylinux_\w+)"', " ".join(shown.stdout.split()))[1]
    assert wheel.name.endswith(f"-{tag}.whl")


def test_it_judges_a_python_port_with_its_own_libraries(wheel, tmp_path):
    venv = [sys.executable, "-m", "venv", "--without-pip", "new"]
    install = [*PIP, "--python=new", "install", "--no-deps", "--no-index", wheel]
    assert [run(each, tmp_path).returncode for each in (venv, install)] == [0, 0]
    (packages,) = tmp_path.glob("new/lib/*/site-packages")
    # The test fetches nothing, so NumPy and the rest are those of its own environment.
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))

    listed = run(["ldd", packages / "karat/_files/karat"], tmp_path).stdout
    libraries = re.findall(r"(lib\w+)\S* => (\S+)", listed)
    assert {name for name, path in libraries if str(packages) not in path} <= {"libc", "libm"}

    example = re.search(r"```python\n(.*?)```", Path("README.md").read_text(), re.S)[1]
    (tmp_path / "my_kernels.py").write_text(example)
    alone = {"PATH": str(tmp_path / "new/bin")}
    done = run(["karat", "run", "my_kernels.py"], tmp_path, **alone)
    assert (done.returncode, "Finding 1 of 1: USER-2" in done.stdout) == (1, True)
    assert run(["karat", "run", "numpy", "--filter=slice/f32/*"], tmp_path, **alone).returncode == 0
