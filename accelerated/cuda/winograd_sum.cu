// WINO-7: 36 products of matrices.
#include "accelerated/cuda/product.cuh"
#include "accelerated/cuda/winograd_stages.cuh"
#include "accelerated/cuda/winograd_tile.cuh"

namespace karat_cuda {
namespace {

template <typename Format>
struct Fused : Format, FusedSum {};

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

// The Sink of product.cuh. It adds nothing, which would change a sum of -0.
template <typename Sum>
struct Sums {
  static constexpr bool planar = false;
  typename Sum::Stored *output;
  uint64_t rows, filters;
  bool wide;

  template <int kLanes>
  __device__ void put(uint64_t position, uint64_t row, uint64_t filter,
                      const Pack<typename Sum::Number, kLanes> &sums) const {
    store(output + (position * rows + row) * filters + filter, narrow(Sum{}, sums));
  }
};

// For matrices that would leave most of a tile idle.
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
    using Source = Matrices<Typed<Sum>>;
    const Source inputs({all.inputs, all.channels}, true, all.rows, all.channels);
    Source weights({all.weights, all.channels}, true, all.filters, all.channels);
    weights.matrix_pitch = all.channels;
    weights.line_pitch = 36 * all.channels;
    const Sums<Sum> sums = {static_cast<typename Sum::Stored *>(all.sums), all.rows, all.filters,
                            all.filters % kQuad == 0};
    return launch_tiles(queue,
                        Product<Sum, Source, Source, Sums<Sum>>{
                            {36, all.rows, all.filters, all.channels}, inputs, weights, sums});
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
