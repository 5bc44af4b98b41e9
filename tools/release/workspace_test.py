"""karat_conformance_test, in another workspace that takes Karat from a git repository."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

CHECKOUT = Path("tools/defs.bzl").resolve().parent.parent

# Bazel's own toolchain loads this, and the test fetches nothing.
RULES_CC = "".join(
    f"{rule} = native.{rule}\n" for rule in ("cc_library", "cc_toolchain", "cc_toolchain_suite")
)


def commit_copy(repository):
    """Of the files as they are now, which need not be committed."""
    left_out = shutil.ignore_patterns(".*", "bazel-*", "external", "__pycache__", "user.bazelrc")
    shutil.copytree(CHECKOUT, repository, ignore=left_out)
    git = [
        "git",
        "-C",
        repository,
        "-c",
        "user.name=test",
        "-c",
        "user.email=",
        "-c",
        "commit.gpgsign=false",
    ]
    for words in (["init", "--quiet"], ["add", "."], ["commit", "--quiet", "--message=Copy"]):
        subprocess.run([*git, *words], check=True)
    return subprocess.run(
        [*git, "rev-parse", "HEAD"], capture_output=True, text=True, check=True
    ).stdout.strip()


def test_the_macro_passes_shards_and_fails_with_a_finding(tmp_path):
    commit, theirs = commit_copy(tmp_path / "karat"), tmp_path / "theirs"
    workspace, build = re.findall(r"```starlark\n(.*?)```", Path("docs/bazel.md").read_text(), re.S)
    port = (CHECKOUT / "tools/template/port.c").read_text()
    files = {
        "WORKSPACE": workspace.replace("COMMIT", commit).replace(
            "URL", (tmp_path / "karat").as_uri()
        ),
        "BUILD": build
        + 'karat_conformance_test(name = "bad_test", srcs = ["bad.c"])\n'
        + 'karat_conformance_test(name = "waived_test", library = ":libbad_test.so",'
        + ' waivers = "waivers")\n',
        "port.c": port,
        "bad.c": port.replace("best = -INFINITY", "best = 0"),
        "waivers": "max_pool2d/* rule=POOL-4 Known.\n",
        "rules_cc/WORKSPACE": "",
        "rules_cc/cc/BUILD": "",
        "rules_cc/cc/defs.bzl": RULES_CC,
        ".bazelignore": "rules_cc\n",
        ".bazelrc": "common --noenable_bzlmod --repository_disable_download\n"
        f"common --override_repository=rules_java_builtin={CHECKOUT}/tools/toolchains/no_java\n"
        f"common --override_repository=rules_cc={theirs}/rules_cc\n",
    }
    for name, text in files.items():
        (theirs / name).parent.mkdir(parents=True, exist_ok=True)
        (theirs / name).write_text(text)

    bazel = [CHECKOUT / "tools/bazel", "--batch", f"--output_user_root={tmp_path}/output"]
    outer = ("TEST_", "RUNFILES_", "XML_")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(outer)}
    command = [*bazel, "test", "//:all", "--test_filter=max_pool2d/f32/nchw/2x3x*"]
    done = subprocess.run(
        command,
        cwd=theirs,
        env=environment | {"KARAT_NO_INSTALL": "1"},
        capture_output=True,
        text=True,
        check=False,
    )
    print(done.stdout, done.stderr)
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
