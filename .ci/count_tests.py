"""Prints "N passed, N failed, N skipped" for the run that a Bazel build event file describes."""

import json
import sys
from collections import Counter
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse
from xml.etree import ElementTree


def _test_cases(result: dict[str, Any]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for output in result.get("testActionOutput", []):
        if output["name"] == "test.xml":
            for case in ElementTree.parse(unquote(urlparse(output["uri"]).path)).iter("testcase"):
                tags = {child.tag for child in case}
                outcome = "skipped" if "skipped" in tags else "passed"
                counts["failed" if tags & {"failure", "error"} else outcome] += 1
    # A test program can fail outside its cases.
    if result["status"] != "PASSED" and not counts["failed"]:
        counts["failed"] = 1
    return counts


def main(events: Path) -> int:
    """A test target that was skipped, or any target that did not build, counts as one."""
    counts: Counter[str] = Counter()
    tests = set()
    for event in map(json.loads, events.read_text().splitlines()):
        label = next(iter(event["id"].values())).get("label")
        if "testResult" in event:
            counts += _test_cases(event["testResult"])
        elif "testSize" in event.get("configured", {}):
            tests.add(label)
        elif event.get("aborted", {}).get("reason") == "SKIPPED":
            counts["skipped"] += label in tests
        elif "completed" in event and not event["completed"].get("success"):
            counts["failed"] += 1
    print(f"{counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped")
    return 0 if counts["passed"] and not counts["failed"] else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
