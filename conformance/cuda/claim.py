"""Says whether the CUDA port, as it is now, has run on a GPU."""

import sys
from pathlib import Path

REPORTS = Path("conformance/cuda/reports")
DIGEST = Path("conformance/cuda/sources.sha256")
STAGES = ("suite", "memcheck", "racecheck", "synccheck", "bench")


def claim(reports: Path, digest: str) -> str:
    """A sentence for each report of the whole suite on a device. A rehearsal is no evidence."""
    sentences = []
    for path in sorted(reports.glob("*/summary.txt")):
        lines = (line.partition(" ") for line in path.read_text().splitlines())
        fields = {name: rest.strip() for name, _, rest in lines}
        if (fields.get("kind"), fields.get("cases")) != ("device", "all"):
            continue
        short = [name for name in STAGES if not fields.get(name, "").startswith("passed")]
        result = f"did not pass {', '.join(short)}" if short else "passed"
        age = "" if fields["sources"] == digest else " Stale: the sources have changed since."
        sentences.append(f"On {fields['device']}, {fields['date']}: {result}.{age}")
    return " ".join(sentences) or "None: the port has not yet run on a GPU."


def main() -> None:
    """The command behind //conformance/cuda:claim."""
    sys.stdout.write(claim(REPORTS, DIGEST.read_text().strip()) + "\n")


if __name__ == "__main__":
    main()
