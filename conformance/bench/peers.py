"""Times the x86 port against its peers, and rewrites the figures of docs/performance.md."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from conformance.adapters import survey, table
from conformance.bench import targets

HERE = Path("conformance/bench").absolute()

# The families whose peers are not those of models. Their layers are not on the page.
_CLASSIC = ("random_*", "*slice/*", "sparse_*", "*_pool2d/*", "winograd_*")
_CLASSIC_PEERS = ("random123", "xnnpack", "onednn", "pytorch", "tensorflow")
_MODEL_PEERS = ("onednn", "openblas", "pytorch", "onnxruntime", "ggml")

# An idle thread spins for a moment, as outside Karat, but not through the other port's turn.
_TWO_THREADS = {"GOMP_SPINCOUNT": "50000", "OMP_PROC_BIND": "spread"}


def _bench(report: Path, *words: str | Path, **settings: str) -> dict[str, Any]:
    """A peer that fails on a workload, as one that saturates does, gets no time there."""
    report.unlink(missing_ok=True)
    command = ["tools/karat", "bench", "x86", *words, f"--json={report}"]
    environment = os.environ | {"KARAT_PYTHON": sys.executable} | settings
    if subprocess.run(command, env=environment, check=False).returncode not in (0, 1):
        sys.exit("peers: the benchmark could not run, so the page is left as it is")
    whole = dict(json.loads(report.read_text()))
    if any(each["port"] == "x86" for each in whole["untimed"]):
        sys.exit("peers: the x86 port fell short, so the page is left as it is")
    return whole


def _filters(globs: tuple[str, ...], option: str = "filter") -> list[str]:
    return [f"--{option}={each}" for each in globs]


def _describe(ports: list[dict[str, Any]]) -> str:
    cpuinfo = Path("/proc/cpuinfo").read_text()
    facts = dict(re.findall(r"^(model name|cpu family|model)\s*: (.*)", cpuinfo, re.M))
    cpu = f"{facts['model name']} (family {facts['cpu family']}, model {facts['model']})"
    devices = (each["device"].removeprefix("CPU, ") for each in ports if each["name"] != "scalar32")
    port, *peers = dict.fromkeys(devices)
    return (
        f"On {os.cpu_count()} cores of an {cpu}, in {port.rpartition(' ')[2]}.\n"
        f"The peers: {'; '.join(peers)}."
    )


def main() -> None:
    """The command behind //conformance/bench:peers. Its argument is the folder for the reports."""
    if not os.getenv("KARAT_GGML"):
        sys.exit("peers: set KARAT_GGML to the libraries of a ggml that was built for this CPU")
    reports, docs = Path(sys.argv[1]), Path(os.environ["BUILD_WORKSPACE_DIRECTORY"], "docs")
    reports.mkdir(parents=True, exist_ok=True)
    libraries = [survey.PORTS[name] for name in _MODEL_PEERS]
    chart = reports / "speed.svg"
    runs = [
        _bench(reports / "models.json", *libraries, "--filter=*/model", f"--chart={chart}"),
        _bench(
            reports / "layers.json", *libraries, "--filter=*/layer", *_filters(_CLASSIC, "exclude")
        ),
        _bench(
            reports / "classic.json",
            *(survey.PORTS[name] for name in _CLASSIC_PEERS),
            HERE / "libscalar32.so",
            f"--peer={HERE / 'torch_normal.py'}",
            *_filters(_CLASSIC),
            "--exclude=*/layer",
        ),
    ]
    threads = _bench(
        reports / "threads.json",
        HERE / "libone_thread.so",
        "--threads=2",
        *_filters(targets.LARGE_WORK),
        **_TWO_THREADS,
    )
    results = [each for run in runs for each in run["results"]]
    results += [
        each | {"port": "two threads"} if each["port"] == "x86" else each
        for each in threads["results"]
    ]
    ports = [each for run in runs for each in run["ports"]]
    in_avx2 = ports[0]["device"].endswith("AVX2")
    isa = "AVX2" if in_avx2 else "AVX-512"
    summary, rows = targets.render(results, _describe(ports), in_avx2)
    page = docs / "performance.md"
    text = table.insert(page.read_text(), summary, f"{isa} summary")
    page.write_text(table.insert(text, rows, f"{isa} rows"))
    if in_avx2:
        shutil.copyfile(chart, docs / chart.name)
    print(f"Wrote the figures for {isa} into docs/, from the reports in {reports}.")


if __name__ == "__main__":
    main()
