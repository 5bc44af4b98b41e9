"""Rehearses the GPU bundle on the simulator, away from the checkout."""

import gzip
import json
import re
import subprocess
import tarfile
from collections import defaultdict
from fnmatch import fnmatch
from pathlib import Path

import pytest

ARCHIVE = Path("conformance/cuda/karat-cuda.tar.gz")

# It prints compute-sanitizer's options, and has karat run the first case only.
SANITIZER = """#!/bin/sh
tool=$2
while [ "${1##*/}" != karat ]; do printf '%s ' "$1"; shift; done
echo "$4 $5"
"$1" "$2" "$3" "$6" || exit
[ "$tool" != racecheck ] || { echo 1 hazard; exit 1; }
"""


@pytest.fixture(scope="module")
def top(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a folder")
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(folder, filter="data")
    return folder / "karat-cuda"


def run(top, *words, tools="/nowhere"):
    environment = {"PATH": f"{tools}:/usr/bin:/bin", "CUDA_VISIBLE_DEVICES": ""}
    environment["CUDA_HOME"] = "/nowhere"
    return subprocess.run(
        [top / "run.sh", *words],
        env=environment,
        cwd=top.parent,
        capture_output=True,
        text=True,
        check=False,
    )


@pytest.fixture(scope="module")
def rehearsal(top):
    (top.parent / "compute-sanitizer").write_text(SANITIZER)
    (top.parent / "compute-sanitizer").chmod(0o755)
    done = run(top, "--rehearse", "--sample", "--jobs", "2", "the report", tools=top.parent)
    return done, top.parent / "the report"


def test_the_archive_is_small_and_has_its_libraries(top):
    assert ARCHIVE.stat().st_size < 40e6
    found = subprocess.check_output(
        ["/usr/bin/ldd", top / "karat"], env={"LD_LIBRARY_PATH": str(top / "lib")}, text=True
    )
    for library in ("glib", "jansson", "xxhash"):
        assert re.search(rf"lib{library}\S* => {re.escape(str(top))}/lib/", found)


def test_a_stage_that_hangs_is_stopped_and_the_rest_go_on(top, tmp_path):
    (tmp_path / "compute-sanitizer").write_text("#!/bin/sh\nexec sleep 9999\n")
    (tmp_path / "compute-sanitizer").chmod(0o755)
    done = run(top, "--rehearse", "--seconds", "4", tmp_path, tools=tmp_path)
    assert done.returncode == 1
    stopped = re.findall(r"^(\w+) +FAILED, out of time", done.stdout, re.M)
    assert stopped[:4] == ["suite", "memcheck", "racecheck", "synccheck"]
    assert re.search(r"^bench .*\ncudnn +SKIPPED", done.stdout, re.M)
    with tarfile.open(tmp_path / "results.tar.gz") as archive:
        assert archive.extractfile("summary.txt").read().decode() == done.stdout
        assert "compute-sanitizer" not in archive.getnames()


def test_one_archive_has_every_report(rehearsal):
    folder = rehearsal[1]
    with tarfile.open(folder / "results.tar.gz") as archive:
        packed = {each.name: archive.extractfile(each).read() for each in archive}
    assert {"summary.txt", "suite.json.gz", "bench.json"} < set(packed)
    loose = [path for path in folder.iterdir() if path.name != "results.tar.gz"]
    assert packed == {path.name: path.read_bytes() for path in loose}


def test_memcheck_pads_the_buffers_and_every_checker_gets_the_workers(rehearsal):
    for tool in ("memcheck", "racecheck", "synccheck"):
        options = (rehearsal[1] / f"{tool}.txt").read_text().splitlines()[0]
        assert ("--padding " in options, options[-8:]) == (tool == "memcheck", "--jobs 2")


def test_each_stage_is_reported_and_one_failure_fails_the_run(rehearsal):
    done, folder = rehearsal
    summary = (folder / "summary.txt").read_text()
    assert (done.returncode, done.stdout, done.stderr) == (1, summary, "")
    assert re.search(r"^kind +rehearsal\ndevice +a GPU simulated", summary, re.M)
    assert re.search(r"^sources +[0-9a-f]{64}$", summary, re.M)
    assert dict(re.findall(r"^(\w+) +(\w+) after", summary, re.M)) == {
        "suite": "passed",
        "memcheck": "passed",
        "racecheck": "FAILED",
        "synccheck": "passed",
        "bench": "passed",
    }


@pytest.mark.parametrize("library", ["cudnn", "cublas"])
def test_a_library_is_skipped_with_a_reason(rehearsal, library):
    reasons = "no NVIDIA GPU can be used|cannot be loaded|without its headers"
    assert re.search(rf"^{library} +SKIPPED: .*({reasons})", rehearsal[0].stdout, re.M)


def test_the_sample_takes_every_path_that_the_manual_lists(rehearsal):
    report = json.loads(gzip.decompress((rehearsal[1] / "suite.json.gz").read_bytes()))
    assert {case["status"] for case in report["cases"]} == {"exact"}
    taken = defaultdict(set)
    for case in report["cases"]:
        taken[case["op"]].update(case.get("paths", []))
    assert len(taken) == 31
    notes = Path("accelerated/cuda/README.md").read_text()
    table = notes.partition("| Path |")[2].partition("\n\n")[0]
    listed, ops = defaultdict(set), []
    for line in table.splitlines()[2:]:
        names, paths = (re.findall(r"`(.*?)`", cell) for cell in line.split("|")[1:3])
        ops = [op for op in taken if any(fnmatch(op, name) for name in names)] or ops
        for op in ops:
            listed[op].update(paths)
    taken["sparse_to_dense"] -= listed["sparse_validate"]  # A call that fails ends with its check.
    assert taken == listed


def test_a_simulated_benchmark_gives_no_speed(rehearsal):
    report = json.loads((rehearsal[1] / "bench.json").read_text())
    assert report["complete"]
    statuses = {(result["port"], result["status"]) for result in report["results"]}
    assert statuses == {("cuda", "exact"), ("cuda-scalar", "exact"), ("copy", "unjudged")}
    assert not any("seconds" in result for result in report["results"])
    assert "targets: 0 met, 0 missed, 43 not" in (rehearsal[1] / "bench.txt").read_text()


def test_the_real_workloads_are_accepted_and_rehearsed(top):
    def kinds(*words):
        listed = subprocess.check_output([top / "bench.sh", *words, "--list"], text=True)
        return [line.split("/")[:2] for line in listed.splitlines()]

    assert kinds() == kinds("--rehearse")
    assert len(kinds()) == 68


@pytest.mark.parametrize(
    ("workload", "peer", "verdict"),
    [
        ("slice/f32", "copy  80.00", "80% of the speed of copy: met"),
        ("slice/f32", "copy  79.99", "80% of the speed of copy: MISSED"),
        ("max_pool2d/f16", "cudnn  99.08", "100% of the speed of cudnn: MISSED"),
        ("max_pool2d/f16", "copy  500.00", "100% of the speed of cudnn: not tested"),
        ("softmax/f16", "copy  79.00", "80% of the speed of copy: MISSED"),
        ("matmul/f32", "cublas  80.00", "80% of the speed of cublas: met"),
        ("random_normal/f64", "curand  100.00", "100% of the speed of curand: met"),
    ],
)
def test_a_target_is_judged_against_its_own_peer(top, workload, peer, verdict):
    printed = f"\n{workload}/own_call\n  cuda  100.00 us\n  {peer} us\n\nPASSED: 2 timed\n"
    lines = subprocess.check_output([top / "targets.sh"], input=printed, text=True).splitlines()
    assert lines[4].endswith(verdict)
    assert f"1 {verdict.rpartition(': ')[2].lower()}" in lines[-1]


def test_a_report_is_not_overwritten(top, rehearsal):
    done = run(top, "--rehearse", rehearsal[1])
    assert done.returncode == 2
    assert "already holds a report" in done.stderr


def test_without_a_gpu_it_says_so_at_once(top):
    done = run(top, "no gpu")
    assert (done.returncode, done.stdout) == (2, "")
    assert "no NVIDIA GPU can be used" in done.stderr
