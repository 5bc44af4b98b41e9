"""The release, unpacked outside the checkout, and used as the manual says."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ARCHIVE = Path("tools/release/karat.tar.gz").absolute()
INSTALL = Path("tools/install.sh").absolute()
DOCS = Path("docs").absolute()
FEW = "--filter='max_pool2d/f32/nchw/2x3x4x?/k2x2s2x2/bell'"


def blocks(page, language, *headings):
    """The code in those sections of the page."""
    sections = (DOCS / page).read_text().split("\n## ")
    text = "".join(each for each in sections if each.partition("\n")[0] in headings)
    return re.findall(rf"```{language}\n(.*?)```", text, re.S)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    subprocess.run([INSTALL, ARCHIVE, "first place"], cwd=folder, check=True)
    return (folder / "first place").rename(folder / "moved")


@pytest.fixture
def shell(prefix, tmp_path):
    """With nothing of Bazel's in its environment."""

    def shell(script, cwd=tmp_path, **environment):
        settings = {
            "PATH": f"{prefix}/bin:{os.defpath}",
            "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig",
        }
        done = subprocess.run(
            ["/bin/bash", "-ec", script],
            cwd=cwd,
            env=settings | environment,
            capture_output=True,
            text=True,
            check=False,
        )
        print(script, done.stdout, done.stderr)
        return done

    return shell


def test_it_needs_nothing_of_the_checkout_and_brings_its_libraries(prefix, shell):
    assert [path for path in prefix.rglob("*") if path.is_symlink()] == [prefix / "bin/karat"]
    libraries = re.findall(r"(lib\w+)\S* => (\S+)", shell(f"ldd {prefix}/lib/karat/karat").stdout)
    assert {name for name, path in libraries if not path.startswith(str(prefix))} <= {
        "libc",
        "libm",
    }
    assert shell(f"karat check {prefix}/share/karat/samples --filter='slice/*'").returncode == 0
    assert "### POOL-4" in (prefix / "share/doc/karat/docs/spec/pool.md").read_text()


def test_the_porting_guide(shell, tmp_path):
    guide = ("Start from a working port", "Read a failure", "Fix it, and hand in a report")
    start, cmake, plant, debug, fix = blocks("porting.md", "sh", *guide)
    assert "PASSED" in shell(start).stdout
    folder = tmp_path / "acme"
    assert "100% tests passed" in shell(cmake, folder).stdout
    planted = shell(plant, folder)
    assert planted.returncode == 1
    assert blocks("porting.md", "text", *guide)[0] in planted.stdout
    debugged = shell(debug, folder)
    assert (debugged.returncode, "got 0x0\n" in debugged.stdout) == (1, True)
    fixed = shell(fix, folder)
    assert (fixed.returncode, "PASSED" in fixed.stdout, "\nCOMPLETE" in fixed.stdout) == (
        0,
        True,
        True,
    )
    assert ">Passed<" in (folder / "report.html").read_text()
    assert shell(debug, folder).stdout == "nothing differs\n"


def test_a_new_port_overwrites_nothing_and_takes_any_folder(shell, tmp_path):
    name = '-a "b" $(c)'
    printed = shell('karat new-port -- "$NAME"', NAME=name).stdout
    commands = "\n".join(line for line in printed.splitlines() if line.startswith("    "))
    assert shell(f"{commands} {FEW}").returncode == 0
    (tmp_path / name / "port.c").write_text("mine")
    again = shell('karat new-port -- "$NAME"', NAME=name)
    assert (again.returncode, "exists already" in again.stderr) == (2, True)
    assert (tmp_path / name / "port.c").read_text() == "mine"


@pytest.mark.skipif(
    not (shutil.which("aarch64-linux-gnu-gcc") and shutil.which("qemu-aarch64")),
    reason="no Arm toolchain",
)
def test_the_worker_cross_builds_with_one_command(shell):
    (build,) = blocks("porting.md", "sh", "Run it on a board")
    launcher = "--launcher 'qemu-aarch64 -L /usr/aarch64-linux-gnu'"
    done = shell(
        f"""{build}
        karat new-port acme
        $CC -O2 -shared -fPIC -Iacme acme/port.c -o libacme.so
        karat run ./libacme.so --worker ./karat_worker {launcher} {FEW}
        $CC -O2 -static -I "$worker" "$worker"/*.c acme/port.c -o linked -ldl -lm
        karat run --worker ./linked {launcher} {FEW}""",
        CC="aarch64-linux-gnu-gcc",
    )
    assert (done.returncode, done.stdout.count("acme: on CPU (emulated)")) == (0, 2)


APPLICATION = """
#include <karat/reference.h>
int main(void) {
  float input[] = {1, 3}, output = 0;
  karat_call call;
  karat_call_init(&call, KARAT_AVG_POOL2D);
  call.params.pool.kernel[0] = call.params.pool.stride[0] = call.params.pool.stride[1] = 1;
  call.params.pool.kernel[1] = 2;
  call.inputs[0] = (karat_tensor){KARAT_F32, KARAT_LIST(1, 1, 1, 2), .data = input};
  if (karat_plan(&call) != KARAT_OK) return 1;
  call.outputs[0].data = &output;
  return karat_reference_run(&call) != KARAT_OK || output != 2;
}
"""


def test_an_application_links_the_libraries(prefix, shell, tmp_path):
    (tmp_path / "reference.c").write_text(APPLICATION)
    assert shell("cc reference.c $(pkg-config --cflags --libs karat); ./a.out").returncode == 0
    ports = [name for name in ("x86", "opencl") if (prefix / f"lib/libkarat_{name}.a").exists()]
    project = "cmake_minimum_required(VERSION 3.20)\nproject(app C)\nfind_package(Karat REQUIRED)\n"
    for name in ports:
        (example,) = blocks("ports.md", "c", {"x86": "x86", "opencl": "OpenCL"}[name])
        (tmp_path / f"{name}.c").write_text(example.replace(f"accelerated/{name}/", "karat/"))
    for name in ("reference", *ports):
        project += f"add_executable({name} {name}.c)\ntarget_link_libraries({name} Karat::{name})\n"
    (tmp_path / "CMakeLists.txt").write_text(project)
    assert shell("cmake -B build; cmake --build build; build/reference").returncode == 0


def test_the_doctor_says_what_is_missing_and_what_is_broken(prefix, shell, tmp_path):
    bare = shell(f"PATH={prefix}/bin OCL_ICD_VENDORS={tmp_path} CUDA_VISIBLE_DEVICES= karat doctor")
    assert bare.returncode == 0
    assert re.search(r"^  ok +reference +on CPU$", bare.stdout, re.M)
    assert re.search(r"^  missing +cc +.*apt-get install gcc$", bare.stdout, re.M)
    assert re.search(r"^  missing +opencl .*(\n.*)?apt-get install", bare.stdout, re.M)

    # As on a machine that lacks the builder's emulator, and with a file damaged.
    files = shutil.copytree(prefix / "lib/karat/karat.runfiles", tmp_path / "files") / "karat"
    neon = "[karat]\nneeds=an emulator\nworker=none\nlauncher=/no/such/qemu-none\n"
    (files / "conformance/builtin/neon.port").write_text(neon)
    (files / "reference/libkarat_reference.so").write_text("damaged\n" * 20)
    other = shell(f"OCL_ICD_VENDORS={tmp_path} karat doctor", KARAT_RUNFILES=str(files.parent))
    assert other.returncode == 2
    assert re.search(
        r"missing +neon +there is no qemu-none on PATH\n +it needs an emulator", other.stdout
    )
    assert re.search(r"BROKEN +reference .*ELF", other.stdout)


def test_the_manual_page_has_every_option(prefix, shell):
    page = (prefix / "share/man/man1/karat.1").read_text().replace("\\-", "-")
    assert "@" not in page
    for command in ("run", "bench", "report verify"):
        assert f".SS karat {command} " in page
        options = re.findall(
            r"^  (?:-\w, )?(--[a-z-]+)", shell(f"karat {command} --help").stdout, re.M
        )
        assert [each for each in options if each not in page] == ["--help"]


@pytest.mark.parametrize(
    ("line", "choices"),
    [
        ("karat d", ["doctor"]),
        ("karat report m", ["merge"]),
        ("karat run --j", ["--jobs", "--json", "--junit"]),
        ("karat report verify --l", ["--library"]),
        ("karat run --level = e", ["exact"]),
        ("karat run ref", ["reference"]),
    ],
)
def test_bash_completes(prefix, shell, line, choices):
    done = shell(
        f"""set +e; source {prefix}/share/bash-completion/completions/karat
        COMP_WORDS=({line}) COMP_CWORD={line.count(" ")}; _karat karat; echo "${{COMPREPLY[@]}}" """
    )
    assert sorted(done.stdout.split()) == choices


def test_installing_again_drops_what_is_stale_and_keeps_the_users_files(tmp_path):
    stale, mine = tmp_path / "lib/karat/karat.runfiles/old", tmp_path / "bin/mine"
    for path in (stale, mine):
        path.parent.mkdir(parents=True)
        path.touch()
    subprocess.run([INSTALL, ARCHIVE, tmp_path], check=True)
    assert (stale.exists(), mine.exists(), (tmp_path / "bin/karat").exists()) == (False, True, True)
    assert subprocess.run([INSTALL, ARCHIVE], check=False).returncode == 2
