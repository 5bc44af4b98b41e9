"""Runs the quick suite on each library, confirms each known difference, and rewrites the table."""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

from conformance.adapters import table

HERE = Path("conformance/adapters").absolute()  # karat goes back to where Bazel was started.
PORTS = {
    name: HERE / f"native/lib{name}.so"
    for name in ("random123", "curand", "xnnpack", "onednn", "openblas")
}
# These are run by name, which brings their waivers.
PORTS |= {
    name: Path(name)
    for name in ("numpy", "onnxruntime", "pytorch", "jax", "tensorflow", "torchao", "gguf")
}
PORTS |= {name: HERE / f"{name}.py" for name in ("ggml", "pytorch_math", "pytorch_flex")}


def _survey(name: str, report: Path) -> list[str]:
    """What went wrong with one library."""
    port = PORTS[name]
    waivers = port.with_name(f"{name}.waivers")
    options = [f"--json={report}", *([f"--waivers={waivers}"] if waivers.exists() else [])]
    commands = {name: ["tools/karat", "run", str(port), *options]}
    commands |= {path.name: [str(path)] for path in HERE.glob(f"native/confirm/{name}_*")}
    commands |= {path.name: [sys.executable, str(path)] for path in HERE.glob(f"confirm/{name}_*")}
    environment = os.environ | {"KARAT_PYTHON": sys.executable}
    if name == "onednn":  # PyTorch has a copy of oneDNN too, which it chooses by the real CPU.
        environment["DNNL_MAX_CPU_ISA"] = "AVX2"
    failed = []
    for label, command in sorted(commands.items()):
        print(f"== {label}", flush=True)
        if subprocess.run(command, env=environment, check=False).returncode != 0:
            failed.append(label)
    return failed


def main() -> None:
    """The command behind //conformance/adapters:survey."""
    parser = argparse.ArgumentParser(prog="survey", description=__doc__)
    parser.add_argument("reports", type=Path, help="where each library's last report is kept")
    parser.add_argument("names", nargs="*", help=f"of {', '.join(PORTS)} [all]")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(PORTS):
        parser.error(f"there is no adapter for {', '.join(sorted(unknown))}")

    arguments.reports.mkdir(parents=True, exist_ok=True)
    paths = {name: arguments.reports / f"{name}.json" for name in PORTS}
    failed = [each for name in arguments.names or PORTS for each in _survey(name, paths[name])]
    if failed:
        sys.exit(f"survey: these differ from what docs/libraries.md says: {', '.join(failed)}")
    if lacking := [name for name, path in paths.items() if not path.exists()]:
        print(f"The table is left as it is, for want of a report on {', '.join(lacking)}.")
        return
    page = Path(os.environ["BUILD_WORKSPACE_DIRECTORY"], "docs/libraries.md")
    reports = (json.loads(path.read_text()) for path in paths.values())
    page.write_text(table.insert(page.read_text(), table.render(reports)))
    print(f"Wrote the table of docs/libraries.md, from the reports in {arguments.reports}.")


if __name__ == "__main__":
    main()
