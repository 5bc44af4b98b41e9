"""The x86 port's targets, and the tables of docs/performance.md."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from statistics import geometric_mean
from typing import Any

from conformance.adapters.table import markdown

Result = dict[str, Any]

LIMIT = "memcpy"
NEAR_THE_LIMIT = 0.9


@dataclass(frozen=True)
class Target:
    """How many times as fast as the fastest of the peers the port is to be."""

    title: str
    globs: tuple[str, ...]
    peers: tuple[str, ...]
    worst: float
    mean: float | None = None  # The geometric one.
    or_limit: bool = False  # A workload near the memory limit meets `worst` too.
    worst_in_avx2: float | None = None
    port: str = "x86"

    def covers(self, workload: str) -> bool:
        return any(fnmatchcase(workload, each) for each in self.globs)


def _each(ops: str, types: str) -> tuple[str, ...]:
    return tuple(f"{op}/{each}/*" for op in ops.split() for each in types.split())


_ROW_OPS = "softmax rms_norm layer_norm activation rope"
_LIBRARIES = ("onednn", "openblas", "pytorch", "onnxruntime", "ggml")
_NORMAL, _TRUNCATED = "random_normal/f32/fill/*", "random_truncated_normal/f32/fill/*"
LARGE_WORK = (
    "matmul/f32/square_1024/model",
    "matmul/*/bert_down/model",
    "*conv2d/*/resnet_56x64/model",
    "winograd_conv2d/*/cache",
    "attention/f32/bert_384/model",
    "attention/f32/llama_8b_prefill/model",
    "random_*normal/f32/*/8M",
    "random_uniform/f32/*/8M",
)

TARGETS = (
    Target("`matmul` and `conv2d` in f32", _each("matmul conv2d", "f32"), _LIBRARIES, 0.85, 1),
    Target("The same in i8", _each("matmul quantized_conv2d", "i8 u8"), _LIBRARIES, 0.8, 1),
    Target("One row by `q4_0` or `q8_0`", ("quantized_matmul/*_decode/*",), _LIBRARIES, 0.9, 1.1),
    Target(
        "Softmax, norms, activations and RoPE in f32",
        _each(_ROW_OPS, "f32"),
        _LIBRARIES,
        1,
        1.2,
        True,
    ),
    Target("The same in f16 and bf16", _each(_ROW_OPS, "f16 bf16"), _LIBRARIES, 1, 1.2, True),
    Target("Attention in f32", _each("attention", "f32"), _LIBRARIES, 1, 1.2),
    Target("Attention in f16 and bf16", _each("attention", "f16 bf16"), _LIBRARIES, 1, 1.2),
    Target(
        "Pooling, NHWC",
        ("*/nhwc_*/cache", "*/nhwc_*/memory"),
        ("xnnpack", "onednn", "pytorch", "tensorflow"),
        1,
        1.1,
        True,
    ),
    Target("Pooling, NCHW", ("*/nchw_*/cache", "*/nchw_*/memory"), ("pytorch",), 10),
    Target(
        "Winograd, 64 to 256 channels",
        ("winograd_conv2d/*/cache",),
        ("onednn", "xnnpack", "pytorch", "tensorflow"),
        1.2,
        1.5,
    ),
    Target(
        "Winograd transforms", ("winograd_[fio]*/cache", "winograd_[fio]*/memory"), (LIMIT,), 0.7
    ),
    Target("Uniform f32", ("random_uniform/f32/fill/*",), ("random123",), 3, worst_in_avx2=5),
    Target(
        "Normal and truncated normal f32",
        (_NORMAL, _TRUNCATED),
        ("tensorflow",),
        15,
        worst_in_avx2=10,
    ),
    Target("Normal f32, against PyTorch", (_NORMAL,), ("torch_normal",), 5),
    Target("Validate 2-D indices", ("sparse_validate/*/rank2/*",), ("scalar32",), 3),
    Target("Slices, rows from 256 bytes", ("slice/*_256B_*", "slice/*_4096B_*"), (LIMIT,), 0.9),
    Target("Two threads, against one", LARGE_WORK, ("one-thread",), 1.8, port="two threads"),
)


def _time(result: Result) -> str:
    micro = f"{1e6 * result['seconds']:,.{1 if result['seconds'] < 1e-4 else 0}f}"
    if "high" not in result:
        return micro
    return f"{micro} ±{50 * (result['high'] - result['low']) / result['seconds']:.0f}%"


def _marked(text: str, met: bool) -> str:
    return text if met else f"**{text}**"


def _fastest(ours: Result, results: Sequence[Result], peers: Sequence[str]) -> Result | None:
    if LIMIT in peers:
        return {"port": LIMIT, "seconds": ours["seconds"] * ours["to_memory_limit"]}
    same = (each for each in results if each["benchmark"] == ours["benchmark"])
    return min(
        (each for each in same if each["port"] in peers),
        key=lambda each: each["seconds"],
        default=None,
    )


def _row(ours: Result, peer: Result | None, met: bool = True) -> list[str]:
    limit = f"{ours['to_memory_limit']:.2f}" if "to_memory_limit" in ours else ""
    if peer is None:
        return [f"`{ours['benchmark']}`", _time(ours), "none", "", "", limit]
    ratio = _marked(f"{peer['seconds'] / ours['seconds']:.2f}", met)
    return [f"`{ours['benchmark']}`", _time(ours), peer["port"], _time(peer), ratio, limit]


def judge(target: Target, results: Sequence[Result]) -> tuple[list[str], list[list[str]]]:
    """The cells of the target's line in the summary, and those of a line for each workload.

    A workload that no peer could run has a line, and is not counted.
    """
    rows, ratios, verdicts = [], [], []
    for ours in results:
        if ours["port"] != target.port or not target.covers(ours["benchmark"]):
            continue
        peer = _fastest(ours, results, target.peers)
        if peer is not None:
            ratios.append(peer["seconds"] / ours["seconds"])
            at_limit = target.or_limit and ours["to_memory_limit"] >= NEAR_THE_LIMIT
            verdicts.append(ratios[-1] >= target.worst or at_limit)
        rows.append(_row(ours, peer, peer is None or verdicts[-1]))
    if not ratios:
        raise ValueError(f"no peer was timed for the target '{target.title}'")
    mean = geometric_mean(ratios)
    line = [
        target.title,
        f"{target.mean:g}" if target.mean else "",
        _marked(f"{mean:.2f}", mean >= (target.mean or 0)),
        f"{target.worst:g}"
        + (f", or {NEAR_THE_LIMIT:.0%} of the limit" if target.or_limit else ""),
        _marked(f"{min(ratios):.2f}", all(verdicts)),
        _marked(f"{sum(verdicts)} of {len(verdicts)}", all(verdicts)),
    ]
    return line, rows


def _without_a_target(results: Sequence[Result]) -> list[list[str]]:
    peers = list({each["port"] for each in results} - {"x86", "two threads", "one-thread"})
    return [
        _row(each, _fastest(each, results, peers))
        for each in results
        if each["port"] == "x86" and not any(one.covers(each["benchmark"]) for one in TARGETS)
    ]


def render(results: Sequence[Result], machine: str, in_avx2: bool) -> tuple[str, str]:
    """The summary, and the rows: all of them in AVX2, and in AVX-512 those that miss a target."""
    summary = [
        [
            "Work",
            "Target for the mean",
            "Geometric mean",
            "Target for the worst",
            "Worst",
            "Workloads that meet it",
        ]
    ]
    rows = [["Workload", "x86, µs", "Fastest peer", "Peer, µs", "Ratio", "To the memory limit"]]
    for target in TARGETS:
        worst = (in_avx2 and target.worst_in_avx2) or target.worst
        line, lines = judge(replace(target, worst=worst), results)
        summary.append(line)
        if shown := [each for each in lines if in_avx2 or each[4].startswith("**")]:
            rows += [[f"*{target.title}*", *[""] * 5], *shown]
    if in_avx2:
        rows += [["*Without a target*", *[""] * 5], *_without_a_target(results)]
    return f"\n{machine}\n\n{markdown(summary)}\n", f"\n{markdown(rows)}\n"
