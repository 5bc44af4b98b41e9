"""karat_conformance_test in another workspace, from a git repository and from the release."""

import re
import subprocess
import tarfile
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tools.release.nested import CHECKOUT, copy_checkout, run

MODULE, BUILD, WORKSPACE = re.findall(
    r"```starlark\n(.*?)```", Path("docs/porting.md").read_text(), re.S
)

# The test fetches nothing, so these modules are stand-ins for the rules that Bazel 7 has built in.
STAND_INS = {
    "rules_cc": {
        "cc/defs.bzl": ("cc_library", "cc_toolchain", "cc_toolchain_suite"),
        "cc/cc_binary.bzl": ("cc_binary",),
        "cc/cc_library.bzl": ("cc_library",),
    },
    "rules_shell": {"shell/sh_test.bzl": ("sh_test",)},
}


def stand_ins():
    files = {}
    for module, contents in STAND_INS.items():
        files[f"{module}/WORKSPACE"] = ""
        for name, rules in contents.items():
            files[f"{module}/{name}"] = "".join(f"{rule} = native.{rule}\n" for rule in rules)
            files[f"{module}/{Path(name).parent}/BUILD"] = ""
    return files


def from_git(folder):
    repository = copy_checkout(folder / "karat")
    settings = ["-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    git = ["git", "-C", repository, *settings]
    for words in (["init", "--quiet"], ["add", "."], ["commit", "--quiet", "--message=Copy"]):
        subprocess.run([*git, *words], check=True)
    commit = subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()
    return WORKSPACE.replace("COMMIT", commit).replace("URL", repository.as_uri())


def from_the_release(folder):
    """With the manual's path. MODULE.bazel itself needs a registry, which the test does without."""
    with tarfile.open("tools/release/karat.tar.gz") as archive:
        archive.extractall(folder, filter="data")
    path = Path(re.search(r'path = "(.*)"', MODULE)[1].replace("/opt", str(folder)))
    module = (path / "MODULE.bazel").read_text()
    assert re.search(r'name = "karat",\s+version = "\d+\.\d+\.\d+"', module)
    assert set(re.findall(r'bazel_dep\(name = "(\w+)"', module)) == set(STAND_INS)
    return f'local_repository(name = "karat", path = "{path}")\n'


@pytest.mark.parametrize("source", [from_git, from_the_release])
def test_the_macro_passes_shards_and_fails_with_a_finding(tmp_path, source):
    theirs = tmp_path / "theirs"
    port = (CHECKOUT / "tools/template/port.c").read_text()
    files = stand_ins() | {
        "WORKSPACE": source(tmp_path)
        + 'local_repository(name = "rules_shell", path = "rules_shell")\n',
        "BUILD": BUILD
        + 'karat_conformance_test(name = "bad_test", srcs = ["bad.c"])\n'
        + 'karat_conformance_test(name = "waived_test", library = ":libbad_test.so",'
        + ' waivers = "waivers")\n',
        "port.c": port + '#include "karat/ops.h"\nvoid *linked = (void *)karat_plan;\n',
        "bad.c": port.replace("best = -INFINITY", "best = 0"),
        "waivers": "max_pool2d/* rule=POOL-4 Known.\n",
        ".bazelignore": "\n".join(STAND_INS),
        ".bazelrc": "common --noenable_bzlmod --repository_disable_download\n"
        f"common --override_repository=rules_java_builtin={CHECKOUT}/tools/toolchains/no_java\n"
        f"common --override_repository=rules_cc={theirs}/rules_cc\n",
    }
    for name, text in files.items():
        (theirs / name).parent.mkdir(parents=True, exist_ok=True)
        (theirs / name).write_text(text)

    bazel = [CHECKOUT / "tools/bazel", "--batch", f"--output_user_root={tmp_path}/output"]
    done = run([*bazel, "test", "//:all", "--test_filter=max_pool2d/f32/nchw/2x3x*"], theirs)
    verdicts = dict(re.findall(r"^//:(\w+) +(PASSED|FAILED)", done.stdout, re.M))
    assert verdicts == {"acme_test": "PASSED", "bad_test": "FAILED", "waived_test": "PASSED"}

    logs = theirs / "bazel-testlogs"
    assert "Finding 1 of 1: POOL-4" in (logs / "bad_test/test.log").read_text()
    first, second, whole = (
        {case.get("name") for case in ElementTree.parse(path).iter("testcase")}
        for path in [*logs.glob("acme_test/shard_*/test.xml"), logs / "bad_test/test.xml"]
    )
    assert first | second == whole
    assert 0 < len(first) == len(whole) - len(second) < len(whole)
