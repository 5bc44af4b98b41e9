"""tools/bazel on a make-believe machine, whose installers only note how they were called."""

import hashlib
import re
import shutil
import subprocess
from pathlib import Path

import pytest

BASICS = (
    "bash cat chmod cksum cmp cp cut dirname env mkdir mv realpath rm sed sha256sum touch uname"
)
BAZEL = '[[ $1 == --version ]] && echo "bazel {}" || printf "ran <%s>\\n" "$@"'


class Machine:
    def __init__(self, folder):
        self.folder, self.bin = folder, folder / "bin"
        self.bin.mkdir()
        for name in BASICS.split():
            (self.bin / name).symlink_to(shutil.which(name))
        shutil.copytree("tools", folder / "my checkout/tools")
        shutil.copy(".bazelversion", folder / "my checkout")
        self.launcher = folder / "my checkout/tools/bazel"
        self.add("gcc", "g++", "pkg-config")

    def add(self, *names, script=""):
        for name in names:
            (self.bin / name).write_text(
                f'#!/bin/bash\necho "{name} $*" >> {self.folder}/log\n{script}\n'
            )
            (self.bin / name).chmod(0o755)

    def serve_bazel(self):
        release = "#!/bin/bash\n" + BAZEL.format("7.7.1")
        (self.folder / "release").write_text(release)
        self.add(
            "curl",
            script=f'to=${{*: -2:1}}; mkdir -p "${{to%/*}}"; cp {self.folder}/release "$to"',
        )
        return hashlib.sha256(release.encode()).hexdigest()

    def run(self, words=("test", "two words"), **environment):
        (self.folder / "log").write_text("")
        settings = {"PATH": str(self.bin), "HOME": str(self.folder)} | environment
        done = subprocess.run(
            [self.launcher, *words],
            env=settings,
            capture_output=True,
            text=True,
            check=False,
        )
        return done, (self.folder / "log").read_text()


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


def test_a_suitable_bazel_is_used_and_missing_optional_parts_do_not_stop_it(machine):
    machine.add("bazel", script=BAZEL.format("7.7.1"))
    done, _ = machine.run()
    assert (done.returncode, done.stdout) == (0, "ran <test>\nran <two words>\n")
    assert re.search(r"sudo apt-get install .*clang", done.stderr)
    assert machine.run()[0].stderr == ""


def test_missing_packages_are_named_and_installed(machine):
    machine.add("bazel", script=BAZEL.format("7.7.1"))
    machine.add("pkg-config", script="[[ $2 != jansson ]]")
    machine.add("apt-get")
    machine.add("sudo", script='exec "$@"')
    done, log = machine.run()
    assert done.returncode == 0
    assert "these packages are missing: libjansson-dev" in done.stderr
    assert "apt-get -qq install -y --no-install-recommends libjansson-dev\n" in log


@pytest.mark.parametrize(
    ("command", "wanted"),
    [
        ("test //conformance/...", True),
        ("--batch test //...", True),
        ("build //conformance/builds:all", True),
        ("build //conformance/adapters/native:libonednn.so", True),
        ("run //tools:karat -- run", False),
        ("run //tools:karat -- export test", False),
    ],
)
def test_the_packages_that_only_tests_use_are_installed_only_for_tests(machine, command, wanted):
    machine.add("gcc", script="[[ $1 != -E ]]")  # It finds no header.
    machine.add("bazel", script=BAZEL.format("7.7.1"))
    machine.add("apt-get")
    machine.add("sudo", script='exec "$@"')
    done, log = machine.run(command.split())
    assert done.returncode == 0
    for package in ("gcc-arm-linux-gnueabihf", "gcc-s390x-linux-gnu", "libxnnpack-dev"):
        assert (package in log) == wanted


@pytest.mark.parametrize("environment", [{}, {"KARAT_NO_INSTALL": "1"}])
def test_a_required_package_that_cannot_be_installed_gets_its_command(machine, environment):
    machine.add("pkg-config", script="[[ $2 != jansson ]]")
    machine.add("bazel", script=BAZEL.format("7.7.1"))
    machine.add("apt-get", "sudo", script="exit 100")
    done, log = machine.run(**environment)
    assert done.returncode == 2
    assert "sudo apt-get update && sudo apt-get install libjansson-dev\n" in done.stderr
    assert ("apt-get" in log) == (not environment)


def test_for_pip_root_installs_what_the_build_needs_and_nothing_optional(machine):
    machine.add("bazel", script=BAZEL.format("7.7.1"))
    machine.add("pkg-config", script="[[ $2 == glib-2.0 || $2 == libxxhash ]]")
    machine.add("apt-get", "sudo", "python3", "conda")
    done, log = machine.run(KARAT_MINIMAL="1", EUID="0")  # Bash takes it from there.
    assert done.returncode == 0
    assert re.findall(r"^(?:apt-get|sudo|python3|conda) .*", log, re.M) == [
        "apt-get -qq update",
        "apt-get -qq install -y --no-install-recommends libjansson-dev",
    ]


def test_for_pip_another_user_gets_one_command_and_no_sudo(machine):
    machine.add("pkg-config", script="[[ $2 == glib-2.0 ]]")
    machine.add("apt-get", "sudo", "python3")
    done, log = machine.run(KARAT_MINIMAL="1", EUID="1000")
    assert done.returncode == 2
    assert re.findall("sudo .*", done.stderr) == [
        "sudo apt-get update && sudo apt-get install "
        "libjansson-dev libxxhash-dev curl ca-certificates"
    ]
    assert not re.search(r"^(apt-get|sudo|python3) ", log, re.M)
    assert "sudo env" in machine.run(EUID="1000")[1]


def test_another_version_of_bazel_is_passed_over_for_condas(machine):
    machine.add("bazel", script=BAZEL.format("7.7.10"))
    machine.serve_bazel()
    machine.add(
        "conda",
        script=f"mkdir -p $5/bin; cp {machine.folder}/release $5/bin/bazel; chmod +x $5/bin/bazel",
    )
    done, log = machine.run()
    assert (done.returncode, done.stdout[:10]) == (0, "ran <test>")
    assert "--channel conda-forge bazel=7.7.1" in log
    assert "curl" not in log
    assert "bazel test" not in log


def test_a_download_is_run_only_if_its_checksum_is_right(machine):
    checksum = machine.serve_bazel()
    done, _ = machine.run()
    assert (done.returncode, done.stdout) == (2, "")
    assert "wrong checksum" in done.stderr
    assert not [path for path in Path(machine.folder, ".cache").rglob("bazel*") if path.is_file()]

    machine.launcher.write_text(re.sub("[0-9a-f]{64}", checksum, machine.launcher.read_text()))
    done, log = machine.run()
    assert (done.returncode, done.stdout[:10]) == (0, "ran <test>")
    assert "releases/download/7.7.1/bazel-7.7.1-linux-" in log
    assert "curl" not in machine.run()[1]
