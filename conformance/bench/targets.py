"""The x86 port's targets, and the tables of docs/performance.md."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from conformance.adapters.table import markdown

Result = dict[str, Any]

LIMIT = "memcpy"
ONE_THREAD = "one thread"
WITHOUT_TARGET = "*/layer"  # These workloads are not on the page.


@dataclass(frozen=True)
class Target:
    """The port is to be `least` times as fast as the fastest of the peers."""

    title: str
    globs: tuple[str, ...]
    peers: tuple[str, ...]
    least: float
    port: str = "x86"

    def covers(self, workload: str) -> bool:
        matches = any(fnmatchcase(workload, each) for each in self.globs)
        return matches and not fnmatchcase(workload, WITHOUT_TARGET)


_NORMAL, _TRUNCATED = "random_normal/f32/*", "random_truncated_normal/f32/*"
COMPUTE_BOUND = ("random_*normal/f32/*/8M", "random_uniform/f32/*/8M", "winograd_conv2d/*/cache")

TARGETS = (
    Target("Uniform f32", ("random_uniform/f32/*",), ("random123",), 3),
    Target("Normal and truncated normal f32", (_NORMAL, _TRUNCATED), ("tensorflow",), 15),
    Target("Normal f32", (_NORMAL,), ("torch.normal_",), 5),
    Target("Validate 2-D indices", ("sparse_validate/*/rank2/*",), ("scalar32",), 3),
    Target("Pooling, NHWC", ("*/nhwc_*",), ("xnnpack", "onednn", "tensorflow"), 1),
    Target("Pooling, NCHW", ("*/nchw_*",), ("pytorch",), 10),
    Target("Slices, rows from 256 bytes", ("slice/*_256B_*", "slice/*_4096B_*"), (LIMIT,), 0.9),
    Target("Winograd transforms", ("winograd_[fio]*",), (LIMIT,), 0.7),
    Target("Convolution, 64 to 256 channels", ("winograd_conv2d/*/cache",), ("onednn",), 1.5),
    Target("Two threads", COMPUTE_BOUND, (ONE_THREAD,), 1.8, "two threads"),
)


def _time(result: Result) -> str:
    micro = f"{1e6 * result['seconds']:,.{1 if result['seconds'] < 1e-4 else 0}f}"
    if "high" not in result:
        return micro
    return f"{micro} ±{50 * (result['high'] - result['low']) / result['seconds']:.0f}%"


def judge(target: Target, results: Sequence[Result]) -> tuple[list[str], list[list[str]]]:
    """The cells of the target's line in the summary, and those of a line for each workload."""
    rows, ratios = [], []
    for ours in results:
        if ours["port"] != target.port or not target.covers(ours["benchmark"]):
            continue
        same = [each for each in results if each["benchmark"] == ours["benchmark"]]
        peers = [each for each in same if each["port"] in target.peers]
        if LIMIT in target.peers:
            peers = [{"port": LIMIT, "seconds": ours["seconds"] * ours["to_memory_limit"]}]
        if not peers:
            raise ValueError(f"no peer was timed on {ours['benchmark']}")
        peer = min(peers, key=lambda each: each["seconds"])
        ratios.append(peer["seconds"] / ours["seconds"])
        ratio = f"{ratios[-1]:.2f}" if ratios[-1] >= target.least else f"**{ratios[-1]:.2f}**"
        rows.append([f"`{ours['benchmark']}`", _time(ours), peer["port"], _time(peer), ratio])
    met = sum(each >= target.least for each in ratios)
    span = " to ".join(dict.fromkeys(f"{each:.2f}" for each in (min(ratios), max(ratios))))
    count = f"{met} of {len(ratios)}" if met == len(ratios) else f"**{met} of {len(ratios)}**"
    return [target.title, ", ".join(target.peers), f"{target.least:g}", span, count], rows


def render(
    results: Sequence[Result], machine: str, in_avx2: Sequence[Result] = ()
) -> tuple[str, str]:
    """The summary, and the rows. Results of the same workloads in AVX2 get columns of their own."""
    judged = [judge(target, results) for target in TARGETS]
    head = ["Work", "Against", "Target ratio", "Measured", "Workloads that meet it"]
    rows = [["Workload", "x86, µs", "Peer", "Peer, µs", "Ratio"]]
    if in_avx2:
        head += ["In AVX2", "Of those, meet it"]
        rows[0] += ["In AVX2, µs", "Its ratio"]
        for (line, lines), target in zip(judged, TARGETS, strict=True):
            narrow_line, narrow_lines = judge(target, in_avx2)
            line += narrow_line[-2:]
            for row, narrow in zip(lines, narrow_lines, strict=True):
                row += [narrow[1], narrow[-1]]
    summary = markdown([head, *(line for line, _ in judged)])
    for line, lines in judged:
        rows += [[f"*{line[0]}*", *[""] * (len(rows[0]) - 1)], *lines]
    others = [["Workload", "x86, µs", "Fastest other", "Ratio to it", "To the memory limit"]]
    for each in results:
        if each["port"] == "x86" and not any(one.covers(each["benchmark"]) for one in TARGETS):
            ratios = (each.get(key) for key in ("to_fastest_other", "to_memory_limit"))
            cells = (f"{ratio:.2f}" if ratio else "" for ratio in ratios)
            others.append(
                [f"`{each['benchmark']}`", _time(each), each.get("fastest_other", ""), *cells]
            )
    return (
        f"\n{machine}\n\n{summary}\n",
        f"\n{markdown(rows)}\nWithout a target:\n\n{markdown(others)}\n",
    )
