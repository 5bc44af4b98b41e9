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
  uint64_t input_count, count;  // Of elements, and of outputs.
  bool count_include_pad;
};

// The first lane has a divisor of its own, since its window alone may hold padding.
template <typename Format, typename Reducer, int kLanes>
__device__ void finish(const Pool &pool, uint64_t at, const Reducer (&lanes)[kLanes], float first,
                       float others) {
  Pack<typename Format::Stored, kLanes> results;
#pragma unroll
  for (int i = 0; i < kLanes; i++) {
    results.at[i] = Format::narrow(lanes[i].result(i == 0 ? first : others));
    if constexpr (Reducer::kHasPlace) (pool.indices + at)[i] = lanes[i].place;
  }
  store(static_cast<typename Format::Stored *>(pool.output) + at, results);
}

// Windows that halve an image of one channel: 2x2, or 3x3 with one pad before it. A thread loads 16
// bytes from each row, and for 3x3 the element before them.

bool halves(const Axis &axis, int size) {
  return axis.kernel == size && axis.stride == 2 && axis.step == 1 && axis.before == size - 2 &&
         2 * axis.outputs.by <= static_cast<uint64_t>(axis.extent);
}

template <int kSize, typename Format, typename Reducer>
__global__ void __launch_bounds__(kThreads)
    pool_halving(const __grid_constant__ Pool pool, Divisor groups) {
  using Stored = typename Format::Stored;
  constexpr int kLoaded = kLanesOf<Stored>, kLanes = kLoaded / 2;
  const int64_t width = pool.across.extent;
  for (uint64_t item = thread_number(); item < pool.count / kLanes; item += thread_count()) {
    const auto [row, group] = groups.divide(item);
    const auto [image, y] = pool.down.outputs.divide(row);
    const auto *plane = static_cast<const Stored *>(pool.input) +
                        static_cast<int64_t>(image) * pool.down.extent * width;
    const int64_t corner =
        static_cast<int64_t>(2 * y) * width + static_cast<int64_t>(group * kLoaded);
    const bool has_above = kSize == 3 && y > 0, has_left = kSize == 3 && group > 0;

    // In place of padding, a neighbour is loaded and not taken. So no load waits for a branch.
    const int64_t places[3] = {has_above ? corner - width : corner, corner, corner + width};
    Pack<Stored, kLoaded> values[3];
    Stored left[3];
#pragma unroll
    for (int dy = 3 - kSize; dy < 3; dy++) {
      values[dy] = load<kLoaded>(plane + places[dy]);
      if (kSize == 3) left[dy] = plane[places[dy] - has_left];
    }
    Reducer lanes[kLanes];
#pragma unroll
    for (int dy = 3 - kSize; dy < 3; dy++) {
      if (dy == 0 && !has_above) continue;
      if (has_left) lanes[0].take(Format::widen(left[dy]), places[dy] - 1);
#pragma unroll
      for (int i = 0; i < kLoaded; i++) {
        const float value = Format::widen(values[dy].at[i]);
        lanes[i / 2].take(value, places[dy] + i);
        if (kSize == 3 && i % 2 == 1 && i + 1 < kLoaded)
          lanes[i / 2 + 1].take(value, places[dy] + i);
      }
    }
    const auto counted = [&](bool has_third) {
      return kSize == 3 && (has_third || pool.count_include_pad) ? 3.0f : 2.0f;
    };
    finish<Format>(pool, item * kLanes, lanes, counted(has_above) * counted(has_left),
                   counted(has_above) * kSize);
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
    const auto divisor = static_cast<float>(area);
    if (has_plane) finish<Format>(pool, first + threadIdx.x, lane, divisor, divisor);
  }
}

// Any other 2x2 or 3x3 window without dilation, in a tensor whose offsets have 32 bits. Working out
// where a window lies costs more than its taps do, and twice as much again in 64 bits. A thread
// takes kLanes channels of one output position, and has all its loads in flight.

struct SmallAxis {
  int extent, stride, before, padded_extent;
  DivisorOf<uint32_t> outputs;

  // A stride that does not fit is never taken.
  explicit SmallAxis(const Axis &axis)
      : extent(static_cast<int>(axis.extent)),
        stride(static_cast<int>(std::min(axis.stride, axis.extent + axis.before))),
        before(static_cast<int>(axis.before)),
        padded_extent(static_cast<int>(axis.extent + axis.after)),
        outputs(axis.outputs.by) {}

  __device__ int origin(uint32_t output) const {
    return static_cast<int>(output) * stride - before;
  }
  __device__ bool contains(int at) const { return at >= 0 && at < extent; }
  // POOL-7: how many of a window's taps an average counts.
  __device__ int counted(int origin, int size, bool with_padding) const {
    const int end = with_padding ? padded_extent : extent;
    return (origin + size < end ? origin + size : end) - (with_padding || origin > 0 ? origin : 0);
  }
};

bool is_small(const Axis &axis, int size) {
  return axis.kernel == size && axis.step == 1 && axis.extent > 0 && axis.before < size &&
         axis.after < size;
}

template <int kSize, typename Format, typename Reducer, int kLanes>
__global__ void __launch_bounds__(kThreads)
    pool_small(const __grid_constant__ Pool pool, SmallAxis down, SmallAxis across,
               DivisorOf<uint32_t> groups) {
  using Stored = typename Format::Stored;
  const auto channels = static_cast<int>(pool.channels), pitch = across.extent * channels;
  const auto items = static_cast<uint32_t>(pool.count / kLanes);
  for (auto item = static_cast<uint32_t>(thread_number()); item < items;
       item += static_cast<uint32_t>(thread_count())) {
    const auto [position, group] = groups.divide(item);
    const auto [row, j] = across.outputs.divide(position);
    const auto [image, i] = down.outputs.divide(row);
    const int top = down.origin(i), left = across.origin(j);
    const int corner = (static_cast<int>(image) * down.extent + top) * pitch + left * channels +
                       static_cast<int>(group) * kLanes;
    Pack<Stored, kLanes> values[kSize * kSize] = {};
#pragma unroll
    for (int tap = 0; tap < kSize * kSize; tap++) {
      const int y = tap / kSize, x = tap % kSize, at = corner + y * pitch + x * channels;
      if (down.contains(top + y) && across.contains(left + x))
        values[tap] = load<kLanes>(static_cast<const Stored *>(pool.input) + at);
    }
    Reducer lanes[kLanes];
#pragma unroll
    for (int tap = 0; tap < kSize * kSize; tap++) {
      const int y = top + tap / kSize, x = left + tap % kSize;
      if (!down.contains(y) || !across.contains(x)) continue;
#pragma unroll
      for (int lane = 0; lane < kLanes; lane++)
        lanes[lane].take(Format::widen(values[tap].at[lane]), y * across.extent + x);
    }
    const auto divisor = static_cast<float>(down.counted(top, kSize, pool.count_include_pad) *
                                            across.counted(left, kSize, pool.count_include_pad));
    finish<Format>(pool, uint64_t{item} * kLanes, lanes, divisor, divisor);
  }
}

// Any window. A thread takes kLanes channels of one output position.

template <typename Format, typename Reducer, int kLanes>
__device__ void scan(const Pool &pool, const typename Format::Stored *plane, const Taps &rows,
                     const Taps &columns, Reducer (&lanes)[kLanes]) {
#pragma unroll 1
  for (int64_t y = 0; y < rows.count; y++) {
    const int64_t start = (rows.first + y * pool.down.step) * pool.across.extent + columns.first;
#pragma unroll 4
    for (int64_t x = 0; x < columns.count; x++) {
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
    if (size > 0) scan<Format>(pool, plane, rows, columns, lanes);
    const int64_t counted =
        pool.count_include_pad ? rows.padded_count * columns.padded_count : size;
    const auto divisor = static_cast<float>(size > 0 ? counted : 1);  // POOL-7.
    finish<Format>(pool, item * kLanes, lanes, divisor, divisor);
  }
}

// Returns whether the window was a small one.
template <typename Format, typename Reducer, int kLanes>
bool launch_windows(Queue &queue, const Pool &pool, int size) {
  const int64_t groups = pool.channels / kLanes;
  // No tap of padding is more than four rows away from the tensor.
  const bool small =
      is_small(pool.down, size) && is_small(pool.across, size) &&
      std::max(pool.count, pool.input_count) <= INT32_MAX &&
      pool.across.extent * pool.channels <= static_cast<int64_t>(INT32_MAX - pool.input_count) / 4;
  if (small) {
    queue.launch(
        size == 2 ? pool_small<2, Format, Reducer, kLanes> : pool_small<3, Format, Reducer, kLanes>,
        pool.count / kLanes, pool, SmallAxis(pool.down), SmallAxis(pool.across),
        DivisorOf<uint32_t>(groups));
  } else {
    queue.launch(pool_windows<Format, Reducer, kLanes>, pool.count / kLanes, pool, Divisor(groups));
  }
  return small;
}

// Returns the path.
template <typename Format, typename Reducer>
const char *launch_pool(Queue &queue, const Pool &pool) {
  constexpr int kLanes = kLanesOf<typename Format::Stored>;
  const int64_t width = pool.across.extent;
  const bool planar = pool.channels == 1, wide_loads = is_aligned(pool.input, kWidest);
  const int size = pool.across.kernel == 2 ? 2 : 3;
  if (planar && halves(pool.down, size) && halves(pool.across, size) && width % kLanes == 0 &&
      wide_loads && is_aligned(pool.output, kWidest / 2)) {
    queue.launch(size == 2 ? pool_halving<2, Format, Reducer> : pool_halving<3, Format, Reducer>,
                 pool.count / (kLanes / 2), pool, Divisor(width / kLanes));
    return size == 2 ? "2x2 vectors" : "3x3 vectors";
  }
  if (planar && is_whole(pool.down) && is_whole(pool.across) && pool.count >= 16 &&
      pool.down.extent * width >= 16) {
    queue.launch_blocks(pool_planes<Format, Reducer>, divide_up(pool.count, kThreads),
                        sizeof(Strips), pool);
    return "shared strips";
  }
  if (pool.channels % kLanes == 0 && wide_loads && is_aligned(pool.output, kWidest)) {
    return launch_windows<Format, Reducer, kLanes>(queue, pool, size) ? "small window, vectors"
                                                                      : "channel vectors";
  }
  return launch_windows<Format, Reducer, 1>(queue, pool, size) ? "small window"
                                                               : "a thread an output";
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
                     count_of(call->inputs[0]),
                     count_of(call->outputs[0]),
                     params.count_include_pad};
  with_format(call->inputs[0].dtype, [&](auto format) {
    using Format = decltype(format);
    if (call->op == KARAT_AVG_POOL2D) {
      call->path = launch_pool<Format, Average>(queue, pool);
    } else if (pool.indices != nullptr) {
      call->path = launch_pool<Format, IndexedMaximum>(queue, pool);
    } else {
      call->path = launch_pool<Format, Maximum>(queue, pool);
    }
  });
}

}  // namespace karat_cuda
