// Attention with many queries. A block takes 64 of the rows that share a key head, and up to 128
// columns of their outputs. For each block of keys it makes two products, and the weights between
// them stay in shared memory.
#include "accelerated/cuda/attention.cuh"
#include "accelerated/cuda/tile.cuh"

namespace karat_cuda {
namespace {

// The 16 threads of a row lie in one warp.
constexpr unsigned kLanes = 16;
using Scores = Tile<FusedSum, 1, 2>;
static_assert(Scores::kWidth == kKeys);

constexpr uint64_t kNoRow = ~uint64_t{0};

template <typename Outputs>
struct Memory {
  union {
    Scores::Panels factors;
    Scores::RowPanel weights[kKeys / kTileDepth];
  };
  typename Outputs::ColumnPanel values[2];
  uint64_t key_rows[kKeys];  // kNoRow for a key that no query of the tile sees (ATT-8).
};

// The Sources (factors.cuh) of q and k. `row_of` finds a line in the tensor.
template <typename RowOf>
struct Heads {
  static constexpr bool along_depth = true;
  using Place = uint64_t;
  const Untyped &elements;
  uint64_t depth;
  RowOf row_of;

  __device__ Place place(uint64_t /*matrix*/, uint64_t line) const { return row_of(line) * depth; }
  __device__ Raw fetch(Place start, uint64_t term) const {
    return fetch_run(elements, start + term, count_within(term, kQuad, depth));
  }
  __device__ auto widen(const Raw &raw) const { return elements.widen(raw); }
};

template <typename RowOf>
__device__ Heads<RowOf> heads_of(const Untyped &elements, uint64_t depth, const RowOf &row_of) {
  return {elements, depth, row_of};
}

// That of v, whose terms are the keys of a block.
struct Values {
  static constexpr bool along_depth = false;
  using Place = uint64_t;
  const Attention &call;
  const uint64_t *key_rows;

  __device__ Place place(uint64_t /*matrix*/, uint64_t column) const { return column; }
  __device__ Raw fetch(Place column, uint64_t key) const {
    const uint64_t row = key_rows[key];
    return fetch_run(call.v, row * call.value_depth + column,
                     row != kNoRow ? count_within(column, kQuad, call.value_depth) : 0);
  }
  __device__ auto widen(const Raw &raw) const { return call.v.widen(raw); }
};

// ATT-5's o', for the keys from `first` to `end` of the block.
template <typename Outputs>
__device__ void add_values(const Attention &call, uint64_t first_column, unsigned first,
                           unsigned end, bool has_sums, Outputs &sums) {
  auto &memory = shared_memory<Memory<Outputs>>();
  const Values source = {call, memory.key_rows};
  Feeder<Values, Outputs::kWidth, kTileDepth> values(source, 0, first_column);
  unsigned step = first / kTileDepth;
  values.fetch(uint64_t{step} * kTileDepth);
#pragma unroll 1
  for (; step * kTileDepth < end; step++) {
    auto &panel = memory.values[step % 2];
    float probe = 0;  // It becomes a NaN if a value is not finite.
    values.put(panel, [&](const Pack<float, kQuad> &quad) {
#pragma unroll
      for (const float value : quad.at) probe = __fmaf_rn(value, 0, probe);
    });
    const bool all_finite = __syncthreads_or(isnan(probe)) == 0;
    if ((step + 1) * kTileDepth < end) values.fetch(uint64_t{step + 1} * kTileDepth);
    if (!has_sums) continue;
    // ATT-6 lets a key that takes no part have the weight 0, but only if its value is finite.
    if (all_finite) {
      sums.add_products(memory.weights[step], panel, kTileDepth);
      continue;
    }
#pragma unroll 1
    for (unsigned key = 0; key < kTileDepth; key++) {
      Outputs::for_each([&](unsigned i, unsigned j) {
        const float weight = memory.weights[step].at(sums.y + i, key);
        if (takes_part(weight))
          sums.sums[i][j] =
              __fmaf_rn(weight, panel.at(sums.x + Outputs::offset(j), key), sums.sums[i][j]);
      });
    }
  }
}

// The rows of one sequence and key head count through the group's heads, and then the queries.
template <typename Outputs>
__device__ void attend(const Attention &call, const Sequence &of, uint64_t key_head, uint64_t top,
                       uint64_t first_column) {
  auto &memory = shared_memory<Memory<Outputs>>();
  const uint64_t last = at_most(top + kPart, of.queries * call.group.by) - 1;
  // A row past the last repeats that one, and is not written.
  const auto query_of = [&](uint64_t row) {
    const auto [query, member] = call.group.divide(at_most(row, last));
    return Divisor::Result{query, key_head * call.group.by + member};
  };
  const auto row_of = [&](uint64_t row) {
    const auto [query, head] = query_of(row);
    return call.query_row(of, head, query);
  };
  const KeyRange seen = {call.visible(of, query_of(top).quotient).first,
                         call.visible(of, query_of(last).quotient).end};
  Outputs totals(kLanes);
  const unsigned lane = threadIdx.x % kLanes;
  const bool warp_has_rows = top + (totals.y & ~(2 * kQuad - 1)) <= last;
  Running running[kQuad];
#pragma unroll
  for (unsigned i = 0; i < kQuad; i++) running[i] = call.begin(query_of(top + totals.y + i).rest);

  for (uint64_t start = seen.first / kKeys * kKeys; seen.first < seen.end && start < seen.end;
       start += kKeys) {
    const unsigned first = seen.first_in(start), end = seen.end_in(start);
    __syncthreads();  // The block before is done with.
    if (threadIdx.x < kKeys) {
      memory.key_rows[threadIdx.x] = threadIdx.x >= first && threadIdx.x < end
                                         ? call.key_row(of, key_head, start + threadIdx.x)
                                         : kNoRow;
    }
    // The tile's columns are dealt so that a thread has whole parts of ATT-5's sum.
    const auto keys = heads_of(call.k, call.depth, [&](uint64_t line) {
      const auto key = static_cast<unsigned>(line % kPart / kQuad +
                                             (line / kPart * kQuad + line % kQuad) * kLanes);
      return call.key_row(of, key_head, start + (key >= first && key < end ? key : first));
    });
    const auto queries = heads_of(call.q, call.depth, row_of);
    Scores scores(kLanes);
    Scores::sweep<decltype(queries), decltype(keys)>(
        memory.factors, {queries, 0, top}, {keys, 0, 0}, call.depth,
        [&](const auto &rows, const auto &columns, uint64_t /*first*/, unsigned terms) {
          if (warp_has_rows) scores.add_products(rows, columns, terms);
        });

    Running::Factors factors[kQuad] = {};
#pragma unroll
    for (unsigned i = 0; i < kQuad; i++) {
      if (!warp_has_rows) continue;
      const auto [query, head] = query_of(top + scores.y + i);
      factors[i] = running[i].merge(
          call.math,
          call.weigh<kLanes>(of, head, query, call.visible(of, query), start, scores.sums[i]));
    }
    __syncthreads();  // The factors have been read, and the weights take their place.
#pragma unroll
    for (unsigned j = 0; j < Scores::kColumns; j++) {
      memory.weights[j].put(
          scores.y, lane, false,
          {{scores.sums[0][j], scores.sums[1][j], scores.sums[2][j], scores.sums[3][j]}});
    }

    Outputs sums(kLanes);
    add_values(call, first_column, first, end,
               top + sums.y <= last && first_column + sums.x < call.value_depth, sums);
    Outputs::for_each([&](unsigned i, unsigned j) {
      totals.sums[i][j] = factors[i].apply(totals.sums[i][j], sums.sums[i][j]);
    });
  }

#pragma unroll
  for (unsigned i = 0; i < kQuad; i++) {
    if (top + totals.y + i > last) continue;
    const uint64_t row = row_of(top + totals.y + i);
    const float factor = call.factor(running[i]);
#pragma unroll
    for (unsigned j = 0; j < Outputs::kColumns; j++)
      call.put_output(row, first_column + (totals.x + Outputs::offset(j)), totals.sums[i][j],
                      factor);
    if (first_column + lane == 0) call.put_lse(row, running[i]);
  }
}

// The host does not know each sequence's share of the tokens. So the tiles lie in slots, of which a
// sequence has at most one to spare. The last slots come first, since causal ones take longest.
template <typename Outputs>
__global__ void __launch_bounds__(kThreads, 2)
    attend_tiles(const __grid_constant__ Attention call, Divisor bands, uint64_t items) {
  const auto first_slot = [&](uint64_t sequence) {
    return call.first_token(sequence) * call.group.by / kPart + sequence;
  };
  for (uint64_t item = blockIdx.x; item < items; item += gridDim.x) {
    const auto [tile, band] = bands.divide(items - 1 - item);
    const auto [slot, key_head] = call.key_heads.divide(tile);
    const Sequence of = call.find_sequence(slot, first_slot);
    const uint64_t top = (slot - first_slot(of.number)) * kPart;
    if (top < of.queries * call.group.by)
      attend<Outputs>(call, of, key_head, top, band * Outputs::kWidth);
  }
}

template <typename Outputs>
void launch_tiles(Queue &queue, const Attention &call) {
  const uint64_t slots = call.tokens * call.group.by / kPart + call.sequences;
  const Divisor bands(std::max<uint64_t>(divide_up(call.value_depth, Outputs::kWidth), 1));
  const uint64_t items = slots * call.key_heads.by * bands.by;
  queue.launch_grid(attend_tiles<Outputs>, items, sizeof(Memory<Outputs>), call, bands, items);
}

}  // namespace

const char *attend_in_tiles(Queue &queue, const Attention &call) {
  if (call.value_depth > kPart) {
    launch_tiles<Tile<FusedSum, 1, 2>>(queue, call);
    return "wide tiles";
  }
  launch_tiles<Tile<FusedSum, 1, 1>>(queue, call);
  return "narrow tiles";
}

}  // namespace karat_cuda
