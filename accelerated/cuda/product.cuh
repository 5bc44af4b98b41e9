// Batches of matrix products, for any Sources of factors (factors.cuh) and any Sink of sums.
//
// A Sink has `put(batch, row, column, sums)`, for one sum or, if it is `wide`, for four. Those run
// down a column if it is `planar`, and otherwise along a row.
#ifndef KARAT_ACCELERATED_CUDA_PRODUCT_CUH_
#define KARAT_ACCELERATED_CUDA_PRODUCT_CUH_

#include "accelerated/cuda/divisor.cuh"
#include "accelerated/cuda/tile.cuh"
#include "accelerated/cuda/warp.cuh"

namespace karat_cuda {

// PROD-1: which matrix of each side a batch takes. Without dimensions, it is the batch's own.
struct Broadcast {
  int rank = 0;
  uint64_t repeated[2] = {};  // For each side, a bit for each dimension in which it has one matrix.
  Divisor extents[KARAT_MAX_RANK - 2];  // Innermost first.

  __device__ uint64_t matrix(int side, uint64_t batch) const {
    if (repeated[side] == 0) return batch;
    uint64_t number = 0, pitch = 1;
#pragma unroll 1
    for (int i = 0; i < rank; i++) {
      const auto [outer, index] = extents[i].divide(batch);
      if ((repeated[side] >> i & 1) == 0) number += index * pitch, pitch *= extents[i].by;
      batch = outer;
    }
    return number;
  }
};

struct Extents {
  uint64_t batches, rows, columns, depth;
};

template <typename SumType, typename Rows, typename Columns, typename Sink>
struct Product {
  using Sum = SumType;
  Extents extents;
  Rows rows;
  Columns columns;
  Sink sink;
  int32_t zero_points = 0;  // For a ByteSum: what is taken from each row's factors, in each byte.
  Broadcast broadcast = {};
};

// The tiles that cover the outputs.
struct Tiling {
  Divisor across, down;
  uint64_t count;

  Tiling(const Extents &extents, unsigned height, unsigned width)
      : across(divide_up(extents.columns, width)),
        down(divide_up(extents.rows, height)),
        count(extents.batches * down.by * across.by) {}

  struct Corner {
    uint64_t batch, row, column;
  };

  __device__ Corner corner(uint64_t number, unsigned height, unsigned width) const {
    const auto [band, j] = across.divide(number);
    const auto [batch, i] = down.divide(band);
    return {batch, i * height, j * width};
  }
};

template <typename Sum>
constexpr bool kHasZeroPoint = std::is_same_v<Sum, ByteSum>;

__device__ inline int32_t wrapping_difference(int32_t a, int32_t b) {
  return static_cast<int32_t>(static_cast<uint32_t>(a) - static_cast<uint32_t>(b));
}

template <typename Shape>
union TileMemory {
  typename Shape::Panels panels;
  typename Shape::Number part[kQuad * kQuad][kThreads];
};

// A loop cannot index registers, and a copy of the sink's code for each quad would be long. So a
// thread's sums go through cells of its own in shared memory, a part at a time.
template <typename Shape, typename Sink>
__device__ void write_tile(const Shape &tile, const Sink &sink, const Extents &extents,
                           const Tiling::Corner &corner) {
  constexpr unsigned kAcross = Shape::kColumns / kQuad, kParts = Shape::kRows / kQuad * kAcross;
  auto &cells = shared_memory<TileMemory<Shape>>().part;
  __syncthreads();  // The panels have been read.
#pragma unroll 1
  for (unsigned part = 0; part < kParts; part++) {
    const uint64_t top = corner.row + (part / kAcross * kPart + tile.y);
    const uint64_t left = corner.column + (part % kAcross * kPart + tile.x);
    const unsigned rows = count_within(top, kQuad, extents.rows);
    const unsigned columns = count_within(left, kQuad, extents.columns);
    if (rows == 0 || columns == 0) continue;
    Shape::for_each([&](unsigned i, unsigned j) {
      if (part == i / kQuad * kAcross + j / kQuad)
        cells[i % kQuad * kQuad + j % kQuad][threadIdx.x] = tile.sums[i][j];
    });
#pragma unroll 1
    for (unsigned k = 0; k < (sink.wide ? (sink.planar ? columns : rows) : kQuad * kQuad); k++) {
      if (sink.wide) {
        Pack<typename Shape::Number, kQuad> quad;
#pragma unroll
        for (unsigned i = 0; i < kQuad; i++)
          quad.at[i] = cells[sink.planar ? i * kQuad + k : k * kQuad + i][threadIdx.x];
        sink.put(corner.batch, top + (sink.planar ? 0 : k), left + (sink.planar ? k : 0), quad);
      } else if (k / kQuad < rows && k % kQuad < columns) {
        sink.put(corner.batch, top + k / kQuad, left + k % kQuad, filled<1>(cells[k][threadIdx.x]));
      }
    }
  }
  __syncthreads();  // The panels may be filled again.
}

template <unsigned kParts, typename Call>
__global__ void __launch_bounds__(kThreads, 2)
    multiply_tiles(const __grid_constant__ Call call, const __grid_constant__ Tiling tiling) {
  using Sum = typename Call::Sum;
  using Number = typename Sum::Number;
  using Shape = Tile<Sum, kParts, kParts>;
  using Rows = decltype(call.rows);
  using Columns = decltype(call.columns);
  for (uint64_t number = blockIdx.x; number < tiling.count; number += gridDim.x) {
    const Tiling::Corner corner = tiling.corner(number, Shape::kHeight, Shape::kWidth);
    Shape tile;
    Number shifts[Shape::kColumns] = {};  // What the zero points add to each column.
    const bool has_sums =
        corner.row + tile.y < call.extents.rows && corner.column + tile.x < call.extents.columns;
    const auto take = [&](unsigned i, unsigned j, Number x, Number w) {
      tile.sums[i][j] = Sum::step(tile.sums[i][j], x, w);
      if constexpr (kHasZeroPoint<Sum>) {
        if (i == 0) shifts[j] = Sum::step(shifts[j], call.zero_points, w);
      }
    };
    Shape::template sweep<Rows, Columns>(
        shared_memory<TileMemory<Shape>>().panels,
        {call.rows, call.broadcast.matrix(0, corner.batch), corner.row},
        {call.columns, call.broadcast.matrix(1, corner.batch), corner.column}, call.extents.depth,
        [&](const auto &rows, const auto &columns, uint64_t /*first*/, unsigned terms) {
          if (has_sums) tile.for_each_product(rows, columns, terms, take);
        });
    if constexpr (kHasZeroPoint<Sum>) {
      Shape::for_each([&](unsigned i, unsigned j) {
        tile.sums[i][j] = wrapping_difference(tile.sums[i][j], shifts[j]);
      });
    }
    write_tile(tile, call.sink, call.extents, corner);
  }
}

// Few outputs with long sums, as in decoding. A thread has one sum, and its chain cannot be split.
// So that the weights still stream in, each block takes few columns and fetches deep panels.

constexpr unsigned kStripDepth = 256;

template <typename Number>
struct StripMemory {
  Panel<Number, kWarps, kStripDepth, true> rows;
  Panel<Number, kWarp, kStripDepth, true> columns;
};

template <typename Call>
__global__ void __launch_bounds__(kThreads)
    multiply_strips(const __grid_constant__ Call call, const __grid_constant__ Tiling tiling) {
  using Sum = typename Call::Sum;
  using Number = typename Sum::Number;
  auto &panels = shared_memory<StripMemory<Number>>();
  const unsigned y = threadIdx.x / kWarp, x = lane_number();
  const uint64_t depth = call.extents.depth;
  for (uint64_t number = blockIdx.x; number < tiling.count; number += gridDim.x) {
    const auto [batch, top, left] = tiling.corner(number, kWarps, kWarp);
    const bool has_sum = top + y < call.extents.rows && left + x < call.extents.columns;
    Feeder<decltype(call.rows), kWarps, kStripDepth> rows(call.rows,
                                                          call.broadcast.matrix(0, batch), top);
    Feeder<decltype(call.columns), kWarp, kStripDepth> columns(
        call.columns, call.broadcast.matrix(1, batch), left);
    Number sum = {}, shift = {};
    const auto take = [&](Number v, Number w) {
      sum = Sum::step(sum, v, w);
      if constexpr (kHasZeroPoint<Sum>) shift = Sum::step(shift, call.zero_points, w);
    };
    // Each turn fetches one pair of panels, and meanwhile adds the pair before.
    unsigned terms = 0;
    for (uint64_t first = 0;; first += kStripDepth) {
      if (first < depth) rows.fetch(first), columns.fetch(first);
      unsigned term = 0;
#pragma unroll 8
      for (; term + kQuad <= terms; term += kQuad) {
        const auto v = panels.rows.quad(y, term), w = panels.columns.quad(x, term);
#pragma unroll
        for (unsigned i = 0; i < kQuad; i++) take(v.at[i], w.at[i]);
      }
#pragma unroll 1
      for (; term < terms; term++) take(panels.rows.at(y, term), panels.columns.at(x, term));
      if (first >= depth) break;
      __syncthreads();  // The panels have been read.
      rows.put(panels.rows);
      columns.put(panels.columns);
      __syncthreads();  // They are full.
      terms = has_sum ? count_within(first, kStripDepth, depth) : 0;
    }
    if constexpr (kHasZeroPoint<Sum>) sum = wrapping_difference(sum, shift);
    if (has_sum) call.sink.put(batch, top + y, left + x, filled<1>(sum));
  }
}

// Each of these returns the path.

template <typename Call>
const char *launch_tiles(Queue &queue, const Call &call) {
  using Sum = typename Call::Sum;
  // Large tiles are faster, once there are enough of them to fill a device.
  const Tiling large(call.extents, 2 * kPart, 2 * kPart), small(call.extents, kPart, kPart);
  if (std::min(call.extents.rows, call.extents.columns) > kPart && large.count >= 96) {
    queue.launch_blocks(multiply_tiles<2, Call>, large.count, sizeof(TileMemory<Tile<Sum, 2, 2>>),
                        call, large);
    return "large tiles";
  }
  queue.launch_blocks(multiply_tiles<1, Call>, small.count, sizeof(TileMemory<Tile<Sum, 1, 1>>),
                      call, small);
  return "tiles";
}

template <typename Call>
const char *launch_product(Queue &queue, const Call &call) {
  const Extents &extents = call.extents;
  const bool few = extents.rows <= kWarps || Tiling(extents, kPart, kPart).count < 32;
  if (!few || extents.depth < kStripDepth / 2) return launch_tiles(queue, call);
  const Tiling strips(extents, kWarps, kWarp);
  queue.launch_blocks(multiply_strips<Call>, strips.count,
                      sizeof(StripMemory<typename Call::Sum::Number>), call, strips);
  return "strips";
}

}  // namespace karat_cuda

#endif  // KARAT_ACCELERATED_CUDA_PRODUCT_CUH_
