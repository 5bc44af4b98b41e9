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

// A block makes a square of sums, from two panels of its factors at a time. A thread has kParts by
// kParts parts of the square, each of 4 by 4 sums, and fetches 4 channels of each panel.

constexpr unsigned kQuad = 4, kPartPitch = 64;
static_assert(kPartPitch * kPartPitch == kThreads * kQuad * kQuad);

template <typename Sum, unsigned kParts>
struct Square {
  using Number = typename Sum::Number;
  using Quad = Pack<typename Sum::Stored, kQuad>;
  static constexpr unsigned kSide = kParts * kPartPitch, kEach = kParts * kQuad;
  static constexpr unsigned kDepth = kThreads * kQuad / kSide;
  // The padding spreads a column over the banks, and keeps each row aligned for vectors.
  using Panel = Number[kDepth][kSide + kQuad];
  // One pair is filled while slower threads still read the other.
  struct Panels {
    Panel inputs[2], weights[2];
  };

  Number sums[kEach][kEach];

  __device__ Square() {
#pragma unroll
    for (unsigned k = 0; k < kEach * kEach; k++) assign(&sums[k / kEach][k % kEach], 0.0f);
  }

  // Whatever lies past the last channel is `padding`.
  __device__ static Quad fetch(const typename Sum::Stored *line, uint64_t first, uint64_t channels,
                               float padding) {
    if (channels % kQuad == 0 && first < channels) return load<kQuad>(line + first);
    Number absent;
    assign(&absent, padding);
    Quad quad;
#pragma unroll
    for (unsigned i = 0; i < kQuad; i++)
      quad.at[i] = first + i < channels ? line[first + i] : Sum::narrow(absent);
    return quad;
  }

  __device__ static void put(Panel &panel, unsigned channel, unsigned line, const Quad &quad) {
#pragma unroll
    for (unsigned i = 0; i < kQuad; i++) panel[channel + i][line] = Sum::widen(quad.at[i]);
  }

  __device__ void add_products(const Panel &inputs, const Panel &weights, unsigned y, unsigned x) {
#pragma unroll
    for (unsigned c = 0; c < kDepth; c++) {
      Pack<Number, kQuad> v[kParts], u[kParts];
#pragma unroll
      for (unsigned part = 0; part < kParts; part++) {
        v[part] = load<kQuad>(&inputs[c][part * kPartPitch + y]);
        u[part] = load<kQuad>(&weights[c][part * kPartPitch + x]);
      }
#pragma unroll
      for (unsigned k = 0; k < kEach * kEach; k++) {
        const unsigned i = k / kEach, j = k % kEach;
        sums[i][j] = Sum::step(sums[i][j], v[i / kQuad].at[i % kQuad], u[j / kQuad].at[j % kQuad]);
      }
    }
  }

  __device__ void write(const Products &all, typename Sum::Stored *to, uint64_t row,
                        uint64_t filter) const {
#pragma unroll
    for (unsigned k = 0; k < kEach * kParts; k++) {
      const unsigned i = k / kParts, part = k % kParts;
      const uint64_t y = row + (i / kQuad * kPartPitch + i % kQuad);
      const uint64_t x = filter + uint64_t{part} * kPartPitch;
      if (y >= all.rows || x >= all.filters) continue;
      Quad quad;
#pragma unroll
      for (unsigned j = 0; j < kQuad; j++) quad.at[j] = Sum::narrow(sums[i][part * kQuad + j]);
      if (all.filters % kQuad == 0) {
        store(to + y * all.filters + x, quad);
      } else {
        store_first(to + y * all.filters + x, quad, all.filters - x);
      }
    }
  }
};

__device__ uint64_t at_most(uint64_t value, uint64_t most) { return value < most ? value : most; }

template <typename Sum, unsigned kParts>
__global__ void __launch_bounds__(kThreads, 2)
    sum_squares(const __grid_constant__ Products all, Divisor across, Divisor down) {
  using Tile = Square<Sum, kParts>;
  auto &panels = shared_memory<typename Tile::Panels>();
  // A warp's parts lie 4 down and 8 across, which reads the least from the panels.
  const unsigned warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  const unsigned y = (warp / 2 * 4 + lane / 8) * kQuad, x = (warp % 2 * 8 + lane % 8) * kQuad;
  const unsigned line = threadIdx.x * kQuad / Tile::kDepth,
                 channel = threadIdx.x * kQuad % Tile::kDepth;
  unsigned turn = 0;
  for (uint64_t square = blockIdx.x; square < 36 * down.by * across.by; square += gridDim.x) {
    const auto [band, j] = across.divide(square);
    const auto [number, i] = down.divide(band);
    const Position<typename Sum::Stored> position(all, number);
    const uint64_t row = i * Tile::kSide, filter = j * Tile::kSide;
    const bool has_sums = row + y < all.rows && filter + x < all.filters;
    // A line past the matrix's last repeats that one. Its sums are not written.
    const auto *inputs = position.inputs + at_most(row + line, all.rows - 1) * all.channels;
    const auto *weights =
        position.weights + at_most(filter + line, all.filters - 1) * 36 * all.channels;

    // The padding's products are -0. Adding that changes no sum, where +0 would change one of -0.
    Tile tile;
    auto v = Tile::fetch(inputs, channel, all.channels, -0.0f);
    auto u = Tile::fetch(weights, channel, all.channels, 0.0f);
    for (uint64_t next = Tile::kDepth; next < all.channels + Tile::kDepth; next += Tile::kDepth) {
      Tile::put(panels.inputs[turn], channel, line, v);
      Tile::put(panels.weights[turn], channel, line, u);
      __syncthreads();  // The panels are full.
      v = Tile::fetch(inputs, next + channel, all.channels, -0.0f);
      u = Tile::fetch(weights, next + channel, all.channels, 0.0f);
      if (has_sums) tile.add_products(panels.inputs[turn], panels.weights[turn], y, x);
      turn ^= 1;
    }
    tile.write(all, position.sums, row + y, filter + x);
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

template <typename Sum, unsigned kParts>
void launch_squares(Queue &queue, const Products &all) {
  using Tile = Square<Sum, kParts>;
  const Divisor across(divide_up(all.filters, Tile::kSide)), down(divide_up(all.rows, Tile::kSide));
  queue.launch_blocks(sum_squares<Sum, kParts>, 36 * down.by * across.by,
                      sizeof(typename Tile::Panels), all, across, down);
}

template <typename Sum>
const char *launch_sums(Queue &queue, const Products &all) {
  // Large squares are faster, once there are enough of them to fill the device.
  if (std::min(all.rows, all.filters) > kPartPitch && all.rows * all.filters >= 1 << 15) {
    launch_squares<Sum, 2>(queue, all);
    return "large panels";
  }
  if (all.rows >= 4 && all.filters >= 16) {
    launch_squares<Sum, 1>(queue, all);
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
