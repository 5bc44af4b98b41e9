// WINO-7: 36 products of matrices. Each sum belongs to one thread, which takes the channels in
// order. Tensor cores sum in an order of their own, so they are not used.
#include "accelerated/cuda/divisor.cuh"
#include "accelerated/cuda/formats.cuh"
#include "accelerated/cuda/winograd_stages.cuh"
#include "accelerated/cuda/winograd_tile.cuh"

namespace karat_cuda {
namespace {

template <typename Format>
struct Fused : Format {
  using Number = float;
  __device__ static float step(float sum, float v, float u) { return __fmaf_rn(v, u, sum); }
};

struct InHalf {
  using Stored = uint16_t;
  using Number = __half;
  __device__ static __half widen(uint16_t bits) { return __ushort_as_half(bits); }
  __device__ static uint16_t narrow(__half value) { return __half_as_ushort(value); }
  __device__ static __half step(__half sum, __half v, __half u) { return add(sum, mul(v, u)); }
};

// The matrices of one position.
template <typename Stored>
struct Position {
  const Stored *inputs, *weights;
  Stored *sums;

  __device__ Position(const Products &all, uint64_t number)
      : inputs(static_cast<const Stored *>(all.inputs) + number * all.rows * all.channels),
        weights(static_cast<const Stored *>(all.weights) + number * all.channels),
        sums(static_cast<Stored *>(all.sums) + number * all.rows * all.filters) {}
};

// A block makes a square of sums, kDepth channels at a time. A thread has kEach by kEach of them.

constexpr unsigned kSquare = 64, kEach = 4, kDepth = 16, kSide = kSquare / kEach;
static_assert(kSide * kSide == kThreads && kDepth == kSide);

template <typename Number>
struct Panels {
  // The padding spreads a column over the banks, and keeps each row aligned for vectors.
  Number inputs[kDepth][kSquare + kEach], weights[kDepth][kSquare + kEach];
};

template <typename Sum>
__global__ void __launch_bounds__(kThreads)
    sum_squares(const __grid_constant__ Products all, Divisor across, Divisor down) {
  using Number = typename Sum::Number;
  auto &panels = shared_memory<Panels<Number>>();
  const size_t tx = threadIdx.x % kSide, ty = threadIdx.x / kSide;
  for (uint64_t square = blockIdx.x; square < 36 * down.by * across.by; square += gridDim.x) {
    const auto [band, j] = across.divide(square);
    const auto [number, i] = down.divide(band);
    const Position<typename Sum::Stored> position(all, number);
    const uint64_t row = i * kSquare + ty * kEach, filter = j * kSquare;
    Number sums[kEach][kEach];
#pragma unroll
    for (unsigned k = 0; k < kEach * kEach; k++) assign(&sums[k / kEach][k % kEach], 0.0f);

    for (uint64_t first = 0; first < all.channels; first += kDepth) {
      const uint64_t channel = first + tx;
#pragma unroll
      for (unsigned k = 0; k < kEach; k++) {
        const uint64_t loaded = filter + ty * kEach + k;
        const bool has_input = channel < all.channels && row + k < all.rows;
        const bool has_weight = channel < all.channels && loaded < all.filters;
        panels.inputs[tx][ty * kEach + k] =
            Sum::widen(has_input ? position.inputs[(row + k) * all.channels + channel] : 0);
        panels.weights[tx][ty * kEach + k] =
            Sum::widen(has_weight ? position.weights[36 * loaded * all.channels + channel] : 0);
      }
      __syncthreads();  // The panels are full.
      // Their padding is not summed: adding +0 would turn a sum of -0 into +0.
      const uint64_t left =
          row < all.rows && filter + tx * kEach < all.filters ? all.channels - first : 0;
      const unsigned depth = left < kDepth ? static_cast<unsigned>(left) : kDepth;
#pragma unroll 4
      for (unsigned c = 0; c < depth; c++) {
        const auto v = load<kEach>(&panels.inputs[c][ty * kEach]);
        const auto u = load<kEach>(&panels.weights[c][tx * kEach]);
#pragma unroll
        for (unsigned k = 0; k < kEach * kEach; k++) {
          Number &sum = sums[k / kEach][k % kEach];
          sum = Sum::step(sum, v.at[k / kEach], u.at[k % kEach]);
        }
      }
      __syncthreads();  // They may be filled again.
    }

#pragma unroll
    for (unsigned k = 0; k < kEach * kEach; k++) {
      const uint64_t y = row + k / kEach, x = filter + tx * kEach + k % kEach;
      if (y < all.rows && x < all.filters)
        position.sums[y * all.filters + x] = Sum::narrow(sums[k / kEach][k % kEach]);
    }
  }
}

// For matrices that would leave most of a square idle.
template <typename Sum>
__global__ void __launch_bounds__(kThreads)
    sum_singly(const __grid_constant__ Products all, Divisor filters, Divisor rows) {
  for (uint64_t item = thread_number(); item < 36 * all.rows * all.filters;
       item += thread_count()) {
    const auto [line, filter] = filters.divide(item);
    const auto [number, row] = rows.divide(line);
    const Position<typename Sum::Stored> position(all, number);
    const auto *v = position.inputs + row * all.channels;
    const auto *u = position.weights + 36 * filter * all.channels;
    typename Sum::Number sum;
    assign(&sum, 0.0f);
    for (uint64_t c = 0; c < all.channels; c++)
      sum = Sum::step(sum, Sum::widen(v[c]), Sum::widen(u[c]));
    position.sums[row * all.filters + filter] = Sum::narrow(sum);
  }
}

template <typename Sum>
const char *launch_sums(Queue &queue, const Products &all) {
  if (all.rows >= 4 && all.filters >= 16) {
    const Divisor across(divide_up(all.filters, kSquare)), down(divide_up(all.rows, kSquare));
    queue.launch_blocks(sum_squares<Sum>, 36 * down.by * across.by,
                        sizeof(Panels<typename Sum::Number>), all, across, down);
    return "shared panels";
  }
  queue.launch(sum_singly<Sum>, 36 * all.rows * all.filters, all, Divisor(all.filters),
               Divisor(all.rows));
  return "a thread a sum";
}

}  // namespace

const char *sum_channels(Queue &queue, karat_precision precision, const Products &products) {
  if (precision == KARAT_PRECISION_F32) return launch_sums<Fused<F32>>(queue, products);
  if (precision == KARAT_PRECISION_F32_F16) return launch_sums<Fused<F16>>(queue, products);
  return launch_sums<InHalf>(queue, products);
}

}  // namespace karat_cuda
