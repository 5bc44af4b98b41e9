"""Times the x86 port against its peers, and rewrites the figures of docs/performance.md."""

import json
import os
import re
import statistics
import subprocess
import sys
import timeit
from pathlib import Path
from typing import Any

import torch

from conformance.adapters import survey, table
from conformance.bench import targets

PEERS = [
    *(survey.PORTS[name] for name in ("random123", "xnnpack", "onednn", "pytorch", "tensorflow")),
    Path("conformance/bench/libscalar32.so").absolute(),
]
_ROUNDS = 15


# The peers that can be held to AVX2 are.
_AS_AVX2 = {"DNNL_MAX_CPU_ISA": "AVX2", "ATEN_CPU_CAPABILITY": "avx2"}
# With no other port to starve, an idle thread may spin, as it does by default outside Karat.
_ALONE = {"OMP_WAIT_POLICY": "active", "OMP_PROC_BIND": "spread"}


def _bench(port: str, report: Path, *words: str | Path) -> dict[str, Any]:
    command = ["tools/karat", "bench", port, *words, f"--json={report}"]
    command += [f"--exclude={targets.WITHOUT_TARGET}"]
    environment = os.environ | {"KARAT_PYTHON": sys.executable}
    environment |= _AS_AVX2 if port == "x86-avx2" else {}
    environment |= {} if PEERS[0] in words else _ALONE
    if subprocess.run(command, env=environment, check=False).returncode != 0:
        sys.exit("peers: the benchmark failed, so the page is left as it is")
    whole = dict(json.loads(report.read_text()))
    whole["results"] = [
        each | {"port": "x86"} if each["port"] == port else each for each in whole["results"]
    ]
    return whole


def _torch_normal(ours: targets.Result) -> targets.Result:
    """Its generator is not Philox, so no port could have its result verified."""
    torch.set_num_threads(1)
    output = torch.zeros(ours["bytes"] // 4)
    low, seconds, high = statistics.quantiles(
        timeit.repeat(output.normal_, number=1, repeat=_ROUNDS)
    )
    return ours | {"port": "torch.normal_", "seconds": seconds, "low": low, "high": high}


def _measure(port: str, reports: Path, *words: str) -> dict[str, Any]:
    """A report on one build, in which it is called x86."""
    whole = _bench(port, reports / f"{port}.json", *PEERS, *words)
    results = whole["results"]
    ours = [each for each in results if each["port"] == "x86"]
    results += [
        _torch_normal(each) for each in ours if each["benchmark"].startswith("random_normal/f32/")
    ]
    filters = [f"--filter={each}" for each in targets.COMPUTE_BOUND]
    for threads, name in ((1, targets.ONE_THREAD), (2, "two threads")):
        report = _bench(port, reports / f"{port}-{threads}.json", f"--threads={threads}", *filters)
        results += [each | {"port": name} for each in report["results"]]
    return whole


def main() -> None:
    """The command behind //conformance/bench:peers. Its argument is the folder for the reports."""
    reports, docs = Path(sys.argv[1]), Path(os.environ["BUILD_WORKSPACE_DIRECTORY"], "docs")
    reports.mkdir(parents=True, exist_ok=True)
    whole = _measure("x86", reports, f"--chart={docs / 'speed.svg'}")
    with_targets = (f"--filter={glob}" for each in targets.TARGETS for glob in each.globs)
    narrow = (
        _measure("x86-avx2", reports, *with_targets)["results"]
        if "AVX-512" in whole["ports"][0]["device"]
        else []
    )

    facts = dict(
        re.findall(
            r"^(model name|cpu family|model)\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.M
        )
    )
    cpu = f"{facts['model name']} (family {facts['cpu family']}, model {facts['model']})"
    port, *peers = (each["device"].removeprefix("CPU, ") for each in whole["ports"][:-1])
    machine = f"On {os.cpu_count()} cores of an {cpu}, in {port.rpartition(' ')[2]}.\n"
    machine += f"The peers: {'; '.join(peers)}."
    summary, rows = targets.render(whole["results"], machine, narrow)
    page = docs / "performance.md"
    page.write_text(table.insert(table.insert(page.read_text(), summary, "summary"), rows, "rows"))
    print(f"Wrote docs/performance.md and docs/speed.svg, from the reports in {reports}.")


if __name__ == "__main__":
    main()
