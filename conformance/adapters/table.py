"""The table of docs/libraries.md, from each library's report."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

Report = dict[str, Any]


def _cell(counts: Counter[str]) -> str:
    passed = ["bounded"] if counts["bounded"] else ["exact"] if counts["exact"] else []
    differing = counts.total() - counts["unsupported"] - counts["exact"] - counts["bounded"]
    return ", ".join(passed + [f"**differs** in {differing:,}"] * (differing > 0)) or "-"


def markdown(rows: Iterable[Iterable[str]]) -> str:
    """The first row is the heading."""
    head, *body = (list(row) for row in rows)
    return "".join(f"| {' | '.join(row)} |\n" for row in [head, ["---"] * len(head), *body])


def render(reports: Iterable[Report]) -> str:
    """Each report is of one port on the whole quick suite."""
    by_op: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    totals = [["Library", "Ran on", "Exact", "Bounded", "Differ", "Not offered"]]
    names = []
    for report in reports:
        (port,) = report["ports"]
        partial = report["filters"] or report["excluded"] or report["fail_fast"]
        partial = partial or "within" in report or "calls" in report
        if partial or "error" in report or "fresh" in report or report["depth"] != "quick":
            raise ValueError(f"the report of {port['name']} is not of the whole quick suite")
        names.append(port["name"])
        for case in report["cases"]:
            by_op[case["op"]][port["name"]][case["status"]] += 1
        counts = Counter(case["status"] for case in report["cases"])
        exact, bounded, declined = counts["exact"], counts["bounded"], counts["unsupported"]
        figures = (exact, bounded, counts.total() - exact - bounded - declined, declined)
        totals.append([f"`{port['name']}`", port["device"], *(f"{each:,}" for each in figures)])
    rows = ([f"`{op}`", *(_cell(cells[name]) for name in names)] for op, cells in by_op.items())
    return "\n" + markdown([["Operation", *names], *rows]) + "\n" + markdown(totals) + "\n"


def insert(page: str, table: str, name: str = "table") -> str:
    """The page, with the table between the markers of this name."""
    place = re.compile(rf"(?<=<!-- {name} -->\n).*(?=<!-- end of {name} -->)", re.S)
    if not place.search(page):
        raise ValueError(f"the page has lost the markers of its {name}")
    return place.sub(lambda _: table, page)
