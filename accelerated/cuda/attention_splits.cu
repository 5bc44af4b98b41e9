// Attention with few queries, as in decoding. Each block of keys has a softmax of its own (ATT-5),
// so a warp takes one block for a few heads of one token. A second kernel merges the blocks in
// order.
#include "accelerated/cuda/attention.cuh"

namespace karat_cuda {
namespace {

// For each row and block, in scratch: m', l', and then o'.
struct Splits {
  float *results;
  Divisor blocks;  // The most that a sequence can have.

  __device__ float *of(const Attention &call, uint64_t row, uint64_t block) const {
    return results + (row * blocks.by + block) * (2 + call.value_depth);
  }
};

template <int kHeads>
struct WarpMemory {
  uint64_t key_rows[kKeys];
  Pack<float, kHeads> cells[kKeys];  // First pieces of the queries, and then the weights.
};

// A thread has every 32nd key.
constexpr unsigned kOwn = kKeys / kWarp;

struct E4M3 {
  using Stored = uint8_t;
  __device__ static float widen(uint8_t code) { return e4m3().widen(code); }
};

// Adds kLanes terms from `d` on to the dot products. The queries' elements begin at `cells`.
template <typename Format, int kLanes, int kHeads>
__device__ void add_terms(const typename Format::Stored *const (&keys)[kOwn], uint64_t d,
                          const Pack<float, kHeads> *cells, float (&dots)[kHeads][kOwn]) {
  Pack<typename Format::Stored, kLanes> stored[kOwn];
#pragma unroll
  for (unsigned j = 0; j < kOwn; j++) stored[j] = load_run<kLanes>(keys[j] + d);
#pragma unroll
  for (int i = 0; i < kLanes; i++) {
    const auto q = load<kHeads>(cells[i].at);
#pragma unroll
    for (unsigned j = 0; j < kOwn; j++) {
      const float k = Format::widen(stored[j].at[i]);
#pragma unroll
      for (int h = 0; h < kHeads; h++) dots[h][j] = __fmaf_rn(q.at[h], k, dots[h][j]);
    }
  }
}

// The heads of one token that a warp takes, and the keys that they see in its block.
struct Share {
  Sequence of;
  uint64_t query, first_head;
  unsigned heads, first, end;

  // A head past the last repeats the first, and is not written.
  __device__ uint64_t head(unsigned number) const {
    return first_head + (number < heads ? number : 0);
  }
};

template <typename Format, int kHeads>
__device__ void find_dots(const Attention &call, const Share &share, WarpMemory<kHeads> &memory,
                          float (&dots)[kHeads][kOwn]) {
  using Stored = typename Format::Stored;
  constexpr int kLanes = 2 * kLanesOf<Stored>;  // A whole sector of the cache.
  const Stored *keys[kOwn];
#pragma unroll
  for (unsigned j = 0; j < kOwn; j++)
    keys[j] = reinterpret_cast<const Stored *>(call.k.data) +
              memory.key_rows[lane_number() + j * kWarp] * call.depth;
  const bool wide =
      (reinterpret_cast<uintptr_t>(call.k.data) | call.depth * sizeof(Stored)) % kWidest == 0;
  for (uint64_t start = 0; start < call.depth; start += kKeys) {
    const unsigned length = count_within(start, kKeys, call.depth);
    __syncwarp();  // The piece before has been read.
#pragma unroll 4
    for (unsigned d = lane_number(); d < length; d += kWarp) {
      Pack<float, kHeads> q;
#pragma unroll
      for (unsigned h = 0; h < kHeads; h++) {
        const uint64_t row = call.query_row(share.of, share.head(h), share.query);
        q.at[h] = load_floats<1>(call.dtype, call.q.data, row * call.depth + start + d).at[0];
      }
      store_shared(memory.cells[d].at, q);
    }
    __syncwarp();
    unsigned d = 0;
#pragma unroll 1
    for (; wide && d + kLanes <= length; d += kLanes)
      add_terms<Format, kLanes>(keys, start + d, memory.cells + d, dots);
#pragma unroll 1
    for (; d < length; d++) add_terms<Format, 1>(keys, start + d, memory.cells + d, dots);
  }
}

// A thread has four columns of the values.
template <typename Format, int kHeads>
__device__ void add_values(const Attention &call, const Share &share,
                           const WarpMemory<kHeads> &memory, const Typed<Format> &values,
                           uint64_t column, float (&sums)[kHeads][kQuad]) {
  constexpr unsigned kLoads = sizeof(typename Format::Stored) == 4 ? 8 : 16;
  const unsigned columns = count_within(column, kQuad, call.value_depth);
#pragma unroll 1
  for (unsigned key = share.first / kLoads * kLoads; key < share.end; key += kLoads) {
    Raw raw[kLoads];
#pragma unroll
    for (unsigned i = 0; i < kLoads; i++)
      raw[i] = fetch_run(values, memory.key_rows[key + i] * call.value_depth + column, columns);
#pragma unroll
    for (unsigned i = 0; i < kLoads; i++) {
      const auto weights = load<kHeads>(memory.cells[key + i].at);
      const auto v = values.widen(raw[i]);
#pragma unroll
      for (unsigned k = 0; k < kHeads * kQuad; k++) {
        float &sum = sums[k / kQuad][k % kQuad];
        if (takes_part(weights.at[k / kQuad]))
          sum = __fmaf_rn(weights.at[k / kQuad], v.at[k % kQuad], sum);
      }
    }
  }
}

template <typename Format, int kHeads>
__global__ void __launch_bounds__(kThreads, 2)
    attend_splits(const __grid_constant__ Attention call, const __grid_constant__ Splits splits,
                  const __grid_constant__ Typed<Format> values, Divisor teams, uint64_t items) {
  auto &memory = shared_memory<WarpMemory<kHeads>[kWarps]>()[threadIdx.x / kWarp];
  const unsigned lane = lane_number();
  for (uint64_t item = warp_number(); item < items; item += warp_count()) {
    const auto [cache, team] = teams.divide(item);
    const auto [split, key_head] = call.key_heads.divide(cache);
    const auto [token, block] = splits.blocks.divide(split);
    const Sequence of = call.sequence_of(token);
    const uint64_t query = token - of.first_token, start = block * kKeys;
    const KeyRange seen = call.visible(of, query);
    const Share share = {of,
                         query,
                         key_head * call.group.by + team * kHeads,
                         count_within(team * kHeads, kHeads, call.group.by),
                         seen.first_in(start),
                         seen.end_in(start)};
    if (share.first >= share.end) continue;

    __syncwarp();  // The item before is done with.
#pragma unroll
    for (unsigned j = 0; j < kOwn; j++) {
      // In place of a key that is not seen, one that is seen is loaded (ATT-8).
      const unsigned key = lane + j * kWarp;
      memory.key_rows[key] = call.key_row(
          of, key_head, start + (key >= share.first && key < share.end ? key : share.first));
    }
    float scores[kHeads][kOwn] = {};
    find_dots<Format>(call, share, memory, scores);
    __syncwarp();  // The queries have been read.
    float *results[kHeads];
#pragma unroll
    for (unsigned h = 0; h < kHeads; h++) {
      const Running partial = call.weigh<kWarp>(of, share.head(h), query, seen, start, scores[h]);
      results[h] = splits.of(call, token * call.heads + share.head(h), block);
      if (lane == 0 && h < share.heads)
        results[h][0] = partial.largest, results[h][1] = partial.sum;
#pragma unroll
      for (unsigned j = 0; j < kOwn; j++) memory.cells[lane + j * kWarp].at[h] = scores[h][j];
    }
    __syncwarp();

    for (uint64_t column = uint64_t{lane} * kQuad; column < call.value_depth; column += kKeys) {
      float sums[kHeads][kQuad] = {};
      add_values(call, share, memory, values, column, sums);
#pragma unroll
      for (unsigned h = 0; h < kHeads; h++) {
        if (h < share.heads)
          store_first(results[h] + 2 + column, bits_as<Pack<float, kQuad>>(sums[h]),
                      call.value_depth - column);
      }
    }
  }
}

// ATT-6. A thread has one output.
__global__ void __launch_bounds__(kThreads)
    merge_splits(const __grid_constant__ Attention call, const __grid_constant__ Splits splits,
                 Divisor columns, Divisor heads, uint64_t items) {
  constexpr unsigned kLoads = 8;
  for (uint64_t item = thread_number(); item < items; item += thread_count()) {
    const auto [row, column] = columns.divide(item);
    const auto [token, head] = heads.divide(row);
    const Sequence of = call.sequence_of(token);
    const KeyRange seen = call.visible(of, token - of.first_token);
    Running running = call.begin(head);
    float total = 0;
    for (uint64_t block = seen.first / kKeys; seen.first < seen.end && block * kKeys < seen.end;
         block += kLoads) {
      Running partials[kLoads] = {};
      float sums[kLoads] = {};
#pragma unroll
      for (unsigned i = 0; i < kLoads; i++) {
        if ((block + i) * kKeys >= seen.end) continue;
        const float *result = splits.of(call, row, block + i);
        partials[i] = {result[0], result[1]};
        if (column < call.value_depth) sums[i] = result[2 + column];
      }
#pragma unroll
      for (unsigned i = 0; i < kLoads; i++)
        total = running.merge(call.math, partials[i]).apply(total, sums[i]);
    }
    const uint64_t place = call.query_row(of, head, token - of.first_token);
    call.put_output(place, column, total, call.factor(running));
    if (column == 0) call.put_lse(place, running);
  }
}

template <typename Format, int kHeads>
void launch_splits(Queue &queue, const Attention &call, const Splits &splits) {
  const Divisor teams(divide_up(call.group.by, kHeads));
  const uint64_t items = call.tokens * splits.blocks.by * call.key_heads.by * teams.by;
  queue.launch_grid(attend_splits<Format, kHeads>, warp_blocks(items),
                    kWarps * sizeof(WarpMemory<kHeads>), call, splits,
                    Typed<Format>(call.v.data, call.value_depth), teams, items);
}

// As a double, since the extents of empty tensors may be anything.
double most_blocks(const Attention &call) {
  return ceil(static_cast<double>(call.most_pages) * static_cast<double>(call.page_size.by) /
              kKeys);
}

}  // namespace

double split_scratch_bytes(const Attention &call) {
  return static_cast<double>(call.tokens) * static_cast<double>(call.heads) * most_blocks(call) *
         static_cast<double>(2 + call.value_depth) * sizeof(float);
}

const char *attend_in_splits(Queue &queue, const Attention &call, void *scratch) {
  const Splits splits = {static_cast<float *>(scratch),
                         Divisor(divide_up(call.most_pages * call.page_size.by, kKeys))};
  const bool grouped = call.group.by > 1;
  const auto launch = [&](auto format) {
    (grouped ? launch_splits<decltype(format), 4> : launch_splits<decltype(format), 1>)(queue, call,
                                                                                        splits);
  };
  if (call.k.kind == Untyped::kMinifloat) {
    launch(E4M3{});
  } else {
    with_format(call.dtype, launch);
  }
  const Divisor columns(std::max<uint64_t>(call.value_depth, 1));
  const uint64_t items = call.tokens * call.heads * columns.by;
  queue.launch(merge_splits, items, call, splits, columns, Divisor(call.heads), items);
  return grouped ? "splits of four heads" : "splits of one head";
}

}  // namespace karat_cuda
