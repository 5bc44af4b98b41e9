// Pooling. NCHW is taken as NHWC with N * C images of one channel. Neighbouring threads read
// neighbouring addresses: channels if there are several, and otherwise columns.
#include "accelerated/cuda/families.cuh"
#include "accelerated/cuda/formats.cuh"
#include "accelerated/cuda/pool_window.cuh"
#include "reference/pool/window.h"

namespace karat_cuda {
namespace {

struct Pool {
  const void *input;
  void *output;
  int64_t *indices;  // May be null.
  Axis down, across;
  int64_t channels;
  uint64_t count;  // Of outputs.
  bool count_include_pad;
};

template <typename Format, typename Reducer, int kLanes>
__device__ void finish(const Pool &pool, uint64_t at, const Reducer (&lanes)[kLanes],
                       int64_t divisor) {
  Pack<typename Format::Stored, kLanes> results;
#pragma unroll
  for (int i = 0; i < kLanes; i++) {
    results.at[i] = Format::narrow(lanes[i].result(static_cast<float>(divisor)));
    if constexpr (Reducer::kHasPlace) (pool.indices + at)[i] = lanes[i].place;
  }
  store(static_cast<typename Format::Stored *>(pool.output) + at, results);
}

// 2x2 windows that tile rows of one channel. A thread loads 16 bytes from each of two rows.

bool tiles_by_two(const Axis &axis) {
  return axis.kernel == 2 && axis.stride == 2 && axis.step == 1 && axis.before == 0 &&
         2 * axis.outputs.by <= static_cast<uint64_t>(axis.extent);
}

template <typename Format, typename Reducer>
__global__ void __launch_bounds__(kThreads)
    pool_2x2(const __grid_constant__ Pool pool, Divisor groups) {
  constexpr int kLoaded = kLanesOf<typename Format::Stored>, kLanes = kLoaded / 2;
  const int64_t width = pool.across.extent;
  for (uint64_t item = thread_number(); item < pool.count / kLanes; item += thread_count()) {
    const auto [row, group] = groups.divide(item);
    const auto [image, y] = pool.down.outputs.divide(row);
    const auto *plane = static_cast<const typename Format::Stored *>(pool.input) +
                        static_cast<int64_t>(image) * pool.down.extent * width;
    const int64_t corner =
        static_cast<int64_t>(2 * y) * width + static_cast<int64_t>(group * kLoaded);
    Reducer lanes[kLanes];
#pragma unroll
    for (int dy = 0; dy < 2; dy++) {
      const int64_t place = corner + dy * width;
      const auto values = load<kLoaded>(plane + place);
#pragma unroll
      for (int i = 0; i < kLoaded; i++) lanes[i / 2].take(Format::widen(values.at[i]), place + i);
    }
    finish<Format>(pool, item * kLanes, lanes, 4);
  }
}

// Windows that are whole planes of one channel. A thread needs its plane in order, so by itself it
// would read far from its neighbours. Instead the block fetches a strip of each plane together.

constexpr int kStrip = 32;

struct Strips {
  float at[kThreads][kStrip + 1];  // The odd length puts a column's values in different banks.
};

bool is_whole(const Axis &axis) {
  return axis.outputs.by == 1 && axis.kernel == axis.extent && axis.step == 1 && axis.before == 0;
}

template <typename Format, typename Reducer>
__global__ void __launch_bounds__(kThreads) pool_planes(const __grid_constant__ Pool pool) {
  Strips &strips = shared_memory<Strips>();
  const auto *input = static_cast<const typename Format::Stored *>(pool.input);
  const auto area = static_cast<uint64_t>(pool.down.extent * pool.across.extent);
  const unsigned tap = threadIdx.x % kStrip;
  for (uint64_t first = uint64_t{blockIdx.x} * kThreads; first < pool.count;
       first += thread_count()) {
    const bool has_plane = first + threadIdx.x < pool.count;
    Reducer lane[1];
    for (uint64_t start = 0; start < area; start += kStrip) {
#pragma unroll 8
      for (unsigned i = 0; i < kStrip; i++) {
        const unsigned plane = i * (kThreads / kStrip) + threadIdx.x / kStrip;
        if (first + plane < pool.count && start + tap < area)
          strips.at[plane][tap] = Format::widen(input[(first + plane) * area + start + tap]);
      }
      __syncthreads();  // The strips are full.
      for (unsigned i = 0; has_plane && i < kStrip && start + i < area; i++)
        lane[0].take(strips.at[threadIdx.x][i], static_cast<int64_t>(start + i));
      __syncthreads();  // They may be filled again.
    }
    if (has_plane) finish<Format>(pool, first + threadIdx.x, lane, static_cast<int64_t>(area));
  }
}

// Any window. A thread takes kLanes channels of one output position.

// With a size, the window is that square. The loops then unroll, and all its loads are in flight.
template <int kSize, typename Format, typename Reducer, int kLanes>
__device__ void scan(const Pool &pool, const typename Format::Stored *plane, const Taps &rows,
                     const Taps &columns, Reducer (&lanes)[kLanes]) {
  const int64_t height = kSize ? kSize : rows.count, width = kSize ? kSize : columns.count;
#pragma unroll(kSize ? kSize : 1)
  for (int64_t y = 0; y < height; y++) {
    const int64_t start = (rows.first + y * pool.down.step) * pool.across.extent + columns.first;
#pragma unroll(kSize ? kSize : 4)
    for (int64_t x = 0; x < width; x++) {
      const int64_t place = start + x * pool.across.step;
      const auto values = load<kLanes>(plane + place * pool.channels);
#pragma unroll
      for (int i = 0; i < kLanes; i++) lanes[i].take(Format::widen(values.at[i]), place);
    }
  }
}

template <typename Format, typename Reducer, int kLanes>
__global__ void __launch_bounds__(kThreads)
    pool_windows(const __grid_constant__ Pool pool, Divisor groups) {
  const int64_t image_pitch = pool.down.extent * pool.across.extent * pool.channels;
  for (uint64_t item = thread_number(); item < pool.count / kLanes; item += thread_count()) {
    const auto [position, group] = groups.divide(item);
    const auto [row, x] = pool.across.outputs.divide(position);
    const auto [image, y] = pool.down.outputs.divide(row);
    const Taps rows = pool.down.taps(y), columns = pool.across.taps(x);
    const auto *plane = static_cast<const typename Format::Stored *>(pool.input) +
                        static_cast<int64_t>(image) * image_pitch + group * kLanes;
    const int64_t size = rows.count * columns.count;
    Reducer lanes[kLanes];
    if (rows.count == 2 && columns.count == 2) {
      scan<2, Format>(pool, plane, rows, columns, lanes);
    } else if (rows.count == 3 && columns.count == 3) {
      scan<3, Format>(pool, plane, rows, columns, lanes);
    } else if (size > 0) {
      scan<0, Format>(pool, plane, rows, columns, lanes);
    }
    const int64_t divisor =
        pool.count_include_pad ? rows.padded_count * columns.padded_count : size;
    finish<Format>(pool, item * kLanes, lanes, size > 0 ? divisor : 1);  // POOL-7.
  }
}

// Returns the path.
template <typename Format, typename Reducer>
const char *launch_pool(Queue &queue, const Pool &pool) {
  constexpr int kLanes = kLanesOf<typename Format::Stored>;
  const int64_t width = pool.across.extent;
  const bool planar = pool.channels == 1, wide_loads = is_aligned(pool.input, kWidest);
  if (planar && tiles_by_two(pool.down) && tiles_by_two(pool.across) && width % kLanes == 0 &&
      wide_loads && is_aligned(pool.output, kWidest / 2)) {
    queue.launch(pool_2x2<Format, Reducer>, pool.count / (kLanes / 2), pool,
                 Divisor(width / kLanes));
    return "2x2 vectors";
  }
  if (planar && is_whole(pool.down) && is_whole(pool.across) && pool.count >= 16 &&
      pool.down.extent * width >= 16) {
    queue.launch_blocks(pool_planes<Format, Reducer>, divide_up(pool.count, kThreads),
                        sizeof(Strips), pool);
    return "shared strips";
  }
  if (pool.channels % kLanes == 0 && wide_loads && is_aligned(pool.output, kWidest)) {
    queue.launch(pool_windows<Format, Reducer, kLanes>, pool.count / kLanes, pool,
                 Divisor(pool.channels / kLanes));
    return "channel vectors";
  }
  queue.launch(pool_windows<Format, Reducer, 1>, pool.count, pool, Divisor(pool.channels));
  return "a thread an output";
}

}  // namespace

void enqueue_pool(Queue &queue, karat_call *call) {
  const karat_pool_params &params = call->params.pool;
  const int64_t *in = call->inputs[0].shape.at + karat_pool_dim(&params, 0);
  const int64_t *out = call->outputs[0].shape.at + karat_pool_dim(&params, 0);
  const Pool pool = {call->inputs[0].data,
                     call->outputs[0].data,
                     static_cast<int64_t *>(call->outputs[1].data),
                     Axis(params, 0, in[0], out[0]),
                     Axis(params, 1, in[1], out[1]),
                     params.layout == KARAT_NCHW ? 1 : in[2],
                     count_of(call->outputs[0]),
                     params.count_include_pad};
  with_format(call->inputs[0].dtype, [&](auto format) {
    using Format = decltype(format);
    if (call->op == KARAT_AVG_POOL2D) {
      call->path = launch_pool<Format, Average>(queue, pool);
    } else if (pool.indices != nullptr) {
      call->path = launch_pool<Format, Maximum<true>>(queue, pool);
    } else {
      call->path = launch_pool<Format, Maximum<false>>(queue, pool);
    }
  });
}

}  // namespace karat_cuda
