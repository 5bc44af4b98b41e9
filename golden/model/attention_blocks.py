"""The arithmetic of docs/spec/attention.md, for all sequences, heads and blocks at once.

A tile is a run of queries that share a sequence and a key head. A job is a tile with those keys of
one block that any of its queries sees. Jobs of like size are computed together, in any order. Each
leaves a softmax for each of its queries, and those are then merged in the spec's order.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from golden.casefile import Array, Tensor
from golden.model.arithmetic import fma, in_pieces, widen
from golden.model.chain import bands, chain, float_sums
from golden.model.functions import exp, log, row_sums, tanh

_BLOCK = 128
_TILE = 64  # Queries. More would compute more scores that causality hides.
_SCORE_COST = 32  # About as many fma as take the time of a score's own arithmetic.
_GROUP_COST = 2**17  # The same for starting on another group of jobs.


@dataclass(frozen=True)
class Options:
    """`scale` includes `k_scale`."""

    scale: np.float32
    softcap: np.float32
    v_scale: np.float32
    causal: str
    window: int


@dataclass(frozen=True)
class Call:
    """A valid call with at least one query, and `q` as f32 [tokens, Hq, D].

    `locate` turns sequences, key heads and key numbers into indices of `k` and `v`.
    """

    q: Array
    k: Tensor
    v: Tensor
    key_heads: int
    locate: Callable[[Array, Array, Array], tuple[Array, Array, Array]]
    query_starts: Array
    key_lengths: Array
    mask: Tensor | None
    sinks: Tensor | None


def _runs(counts: Array) -> tuple[Array, Array]:
    """For each element of runs of these lengths, its run and its place in that."""
    run = np.repeat(np.arange(len(counts)), counts)
    return run, np.arange(len(run)) - (np.cumsum(counts) - counts)[run]


class _Queries:
    """A call's queries, numbered by key head, then token, then head, so that a tile is a range."""

    def __init__(self, call: Call, options: Options) -> None:
        tokens, heads, _ = call.q.shape
        self.group = heads // call.key_heads  # ATT-1
        self.shape = (call.key_heads, tokens, self.group)
        key_head, self.token, member = np.indices(self.shape).reshape(3, -1)
        self.head = key_head * self.group + member

        # The rest is by token, each of which sees the keys from `first` up to `end` (ATT-3).
        counts = np.diff(call.query_starts)
        self.sequence, self.place = _runs(counts)
        self.end = call.key_lengths[self.sequence]
        self.first = np.zeros_like(self.end)
        if options.causal != "none":
            shift = self.end - counts[self.sequence] if options.causal == "bottom_right" else 0
            following = np.maximum(self.place + shift + 1, 0)
            self.end = np.minimum(following, self.end)
            if options.window:
                self.first = np.clip(following - options.window, 0, self.end)

    def by_token(self, x: Array) -> Array:
        """A value or a row for each query, as [tokens, Hq, ...]."""
        key_heads, tokens, group = self.shape
        x = x.reshape(*self.shape, *x.shape[1:]).swapaxes(0, 1)
        return x.reshape(tokens, key_heads * group, *x.shape[3:])


class _Jobs:
    """Each job's first query and first key, and how many it has of each.

    They are in order of `step`, which counts the blocks of a tile.
    """

    def __init__(self, call: Call, queries: _Queries) -> None:
        key_heads, tokens, group = queries.shape
        starts = call.query_starts * group
        sequence, nth = _runs((np.diff(starts) + _TILE - 1) // _TILE)
        query = starts[sequence] + nth * _TILE
        rows = np.minimum(starts[sequence + 1] - query, _TILE)
        # Neither end of what a query sees ever falls within a sequence.
        first, end = queries.first[query // group], queries.end[(query + rows - 1) // group]
        tile, step = _runs(np.where(first < end, (end - 1) // _BLOCK - first // _BLOCK + 1, 0))

        order = np.argsort(step, kind="stable").repeat(key_heads)
        tile, self.step = tile[order], step[order]
        self.key_head = np.arange(len(order)) % key_heads
        self.sequence = sequence[tile]
        self.query, self.rows = query[tile] + self.key_head * (tokens * group), rows[tile]
        block_start = (first[tile] // _BLOCK + self.step) * _BLOCK
        self.key = np.maximum(first[tile], block_start)
        self.keys = np.minimum(end[tile], block_start + _BLOCK) - self.key

    def groups(self, chosen: Array, cost: int) -> Iterator[Array]:
        """Splits jobs into groups that fit in memory and lose little by padding to one size."""
        if len(chosen) == 0:
            return
        rows, keys = self.rows[chosen], self.keys[chosen]
        largest, needed = int(rows.max() * keys.max()) * cost, int(rows @ keys) * cost
        if largest * len(chosen) <= needed * 1.125 + _GROUP_COST:
            yield from (chosen[band] for band in bands(len(chosen), largest))
            return
        sizes = max(rows, keys, key=lambda sizes: sizes.max() / sizes.mean())
        large = 2 * sizes > sizes.min() + sizes.max()
        yield from self.groups(chosen[large], cost)
        yield from self.groups(chosen[~large], cost)


def _padded(first: Array, counts: Array) -> tuple[Array, Array]:
    """Ranges as rows of one length that repeat their last number, and which are not repeats."""
    places = np.arange(counts.max())
    return first[:, None] + np.minimum(places, counts[:, None] - 1), places < counts[:, None]


def _gather(tensor: Tensor, index: tuple[Array, ...]) -> Array:
    return widen(Tensor(tensor.dtype, tensor.bits[index]))


def _broadcast_gather(tensor: Tensor, index: tuple[Array, ...]) -> Array:
    bits = tensor.bits.reshape((1,) * (len(index) - tensor.bits.ndim) + tensor.bits.shape)
    index = tuple(i if n > 1 else np.zeros(1, int) for i, n in zip(index, bits.shape, strict=True))
    return _gather(Tensor(tensor.dtype, bits), index)


def _weighted_sums(e: Array, takes_part: Array, v: Array) -> Array:
    """ATT-5's o' for v [job, key, d] and e [job, query, key], which is 0 if a key takes no part.

    Such a key can only change the sign of a zero, which ATT-6 drops, unless its value is not
    finite. The columns that have such a value are summed again without it.
    """
    sums = float_sums(e.transpose(2, 0, 1), v.transpose(1, 0, 2))
    finite = np.isfinite(v)
    if not finite.all():
        passed_over = ~np.all(takes_part, axis=1, keepdims=True).swapaxes(1, 2)
        jobs, columns = np.nonzero((passed_over & ~finite).any(axis=1))
        for band in bands(len(jobs), e[0].size):
            job, d = jobs[band], columns[band]
            values = np.where(takes_part[job], v[job, :, d][:, None], 0)
            sums[job, :, d] = chain(e[job].transpose(2, 0, 1), values.transpose(2, 0, 1))
    return sums


def _softmaxes(
    call: Call, options: Options, queries: _Queries, jobs: _Jobs, chosen: Array
) -> tuple[Array, Array, Array, Array]:
    """The step, the query, m', and o' followed by l', for each block that is not passed over."""
    query, is_query = _padded(jobs.query[chosen], jobs.rows[chosen])
    key, is_key = _padded(jobs.key[chosen], jobs.keys[chosen])
    sequence, token, head = jobs.sequence[chosen, None], queries.token[query], queries.head[query]
    at = call.locate(sequence, jobs.key_head[chosen, None], key)
    q, k, j = call.q[token, head], _gather(call.k, at), key[:, None, :]

    s = float_sums(q.transpose(2, 0, 1), k.transpose(2, 0, 1)) * options.scale  # ATT-4
    if options.softcap:
        s = options.softcap * in_pieces(tanh, s * (1 / options.softcap))
    if call.mask is not None:
        rows = (x[:, :, None] for x in (sequence, head, queries.place[token]))
        s += _broadcast_gather(call.mask, (*rows, j))

    first, end = queries.first[token][:, :, None], queries.end[token][:, :, None]
    takes_part = is_key[:, None, :] & (first <= j) & (j < end) & (s != -np.inf)  # ATT-5
    m = np.fmax.reduce(np.where(takes_part, s, -np.inf), axis=2, initial=-np.inf)
    e = np.zeros(s.shape, np.float32)
    e[takes_part] = in_pieces(exp, (s - m[:, :, None])[takes_part])
    # A job that starts within its block has the 32 parts rotated. The tree adds the same pairs.
    sums = np.concatenate([_weighted_sums(e, takes_part, _gather(call.v, at)), row_sums(e)], axis=2)
    kept = is_query & takes_part.any(axis=2)
    return jobs.step[chosen].repeat(kept.sum(axis=1)), query[kept], m[kept], sums[kept]


def _merge(m: Array, sums: Array, blocks: list[tuple[Array, Array, Array, Array]]) -> None:
    """ATT-6 in place, where `sums` has o followed by l. No query comes twice in a step."""
    step, query, block_m, block_sums = (np.concatenate(x) for x in zip(*blocks, strict=True))
    order = np.argsort(step, kind="stable")
    query, block_m = query[order], block_m[order]
    steps = [slice(*ends) for ends in pairwise([0, *np.cumsum(np.bincount(step)).tolist()])]
    # The maxima do not depend on the sums, so all of a and b can come from one exp.
    differences = np.empty((2, len(query)), np.float32)
    for now in steps:
        old, new = m[query[now]], block_m[now]
        m[query[now]] = largest = np.where(new > old, new, old)
        differences[:, now] = old - largest, new - largest
    a, b = in_pieces(exp, differences)[:, :, None]
    for now in steps:
        sums[query[now]] = in_pieces(fma, block_sums[order[now]], b[now], sums[query[now]] * a[now])


def attend(call: Call, options: Options) -> tuple[Array, Array]:
    """The outputs in f32, as [tokens, Hq, Dv] and [tokens, Hq]."""
    queries = _Queries(call, options)
    jobs = _Jobs(call, queries)
    depth, value_depth = call.q.shape[2], call.v.bits.shape[3]
    count = len(queries.head)
    m = (
        np.full(count, -np.inf, np.float32)
        if call.sinks is None
        else widen(call.sinks)[queries.head]
    )
    sums = np.zeros((count, value_depth + 1), np.float32)
    sums[:, -1] = m != -np.inf  # ATT-7
    groups = jobs.groups(np.arange(len(jobs.step)), depth + value_depth + _SCORE_COST)
    if blocks := [_softmaxes(call, options, queries, jobs, chosen) for chosen in groups]:
        _merge(m, sums, blocks)

    o, total = sums[:, :-1], sums[:, -1]
    output = in_pieces(lambda o, factor: fma(o, factor, 0), o, options.v_scale / total[:, None])
    lse = m + in_pieces(log, total)  # ATT-11
    output[total == 0], lse[total == 0] = 0, -np.inf  # ATT-10
    return queries.by_token(output), queries.by_token(lse)
