// The three transforms. A thread holds a whole tile of one channel, or of two in f16, in registers.
// Neighbouring threads have neighbouring channels, and each has up to 36 loads in flight.
#include "accelerated/cuda/divisor.cuh"
#include "accelerated/cuda/formats.cuh"
#include "accelerated/cuda/winograd_stages.cuh"
#include "accelerated/cuda/winograd_tile.cuh"
#include "reference/winograd/matrices.h"

namespace karat_cuda {
namespace {

// WINO-3. Offsets and pitches count Values.
struct Tiles {
  Divisor lanes, across, down;
  uint64_t items, image_pitch, position_pitch;
  uint64_t height, width, top, left;  // Of the image.

  struct Tile {
    uint64_t lane, transformed;
    uint64_t corner;         // In the image. It wraps around if the corner is padding.
    unsigned rows, columns;  // A bit for each that lies in the image.

    __device__ bool contains(int y, int x) const { return (rows >> y & columns >> x & 1) != 0; }
  };

  __device__ uint64_t row_pitch() const { return width * lanes.by; }

  // As unsigned numbers, negative coordinates are too large.
  template <unsigned kSize>
  __device__ static unsigned inside(uint64_t first, uint64_t extent) {
    unsigned bits = 0;
#pragma unroll
    for (unsigned i = 0; i < kSize; i++) bits |= first + i < extent ? 1u << i : 0;
    return bits;
  }

  template <unsigned kSize>
  __device__ Tile locate(uint64_t item) const {
    const auto [number, lane] = lanes.divide(item);
    const auto [row, j] = across.divide(number);
    const auto [image, i] = down.divide(row);
    const uint64_t y = 4 * i - top, x = 4 * j - left;
    return {lane, image * image_pitch + (i * across.by + j) * lanes.by + lane,
            ((image * height + y) * width + x) * lanes.by + lane, inside<kSize>(y, height),
            inside<kSize>(x, width)};
  }
};

template <typename Value>
__global__ void __launch_bounds__(kThreads)
    input_tiles(const __grid_constant__ Tiles tiles, const __grid_constant__ Matrix<Value, 6, 6> b,
                const Value *input, Value *output) {
  for (uint64_t item = thread_number(); item < tiles.items; item += thread_count()) {
    const Tiles::Tile tile = tiles.locate<6>(item);
    Value d[6][6];
    uint64_t line = tile.corner;  // No pointer, since it may lie before the input.
#pragma unroll
    for (int y = 0; y < 6; y++, line += tiles.row_pitch()) {
      uint64_t from = line;
#pragma unroll
      for (int x = 0; x < 6; x++, from += tiles.lanes.by) {
        assign(&d[y][x], 0.0f);
        if (tile.contains(y, x)) d[y][x] = load<1>(input + from).at[0];
      }
    }
    Value *to = output + tile.transformed;
#pragma unroll
    for (int r = 0; r < 6; r++) {
      Value v[6];
      input_row(b.at, d, r, v);
#pragma unroll
      for (int c = 0; c < 6; c++, to += tiles.position_pitch) store(to, Pack<Value, 1>{{v[c]}});
    }
  }
}

template <typename Value>
__global__ void __launch_bounds__(kThreads)
    output_tiles(const __grid_constant__ Tiles tiles, const __grid_constant__ Matrix<Value, 4, 6> a,
                 const Value *input, const Value *biases, Value *output) {
  for (uint64_t item = thread_number(); item < tiles.items; item += thread_count()) {
    const Tiles::Tile tile = tiles.locate<4>(item);
    const Value bias = load<1>(biases + tile.lane).at[0];
    Value m[6][6];
    const Value *from = input + tile.transformed;
#pragma unroll
    for (int i = 0; i < 36; i++, from += tiles.position_pitch)
      m[i / 6][i % 6] = load<1>(from).at[0];
    Value *line = output + tile.corner;
#pragma unroll
    for (int r = 0; r < 4; r++, line += tiles.row_pitch()) {
      Value y[4];
      output_row(a.at, m, r, y);
      Value *to = line;
#pragma unroll
      for (int c = 0; c < 4; c++, to += tiles.lanes.by) {
        if (tile.contains(r, c)) store(to, Pack<Value, 1>{{add(y[c], bias)}});
      }
    }
  }
}

// WINO-5's sum of three terms, from +0.
__device__ float dot(const float (&row)[3], float first, float second, float third) {
  return add(add(add(0.0f, mul(row[0], first)), mul(row[1], second)), mul(row[2], third));
}

// A thread takes kLanes channels of a filter, so `groups` of them make one position.
template <typename Format, int kLanes, typename Stored = typename Format::Stored>
__global__ void __launch_bounds__(kThreads)
    filter_tiles(const __grid_constant__ Matrix<float, 6, 3> g, Divisor groups, uint64_t items,
                 const Stored *weights, Stored *output) {
  const uint64_t channels = groups.by * kLanes;
  for (uint64_t item = thread_number(); item < items; item += thread_count()) {
    const auto [filter, group] = groups.divide(item);
    float w[kLanes][9];
#pragma unroll
    for (unsigned i = 0; i < 9; i++) {
      const auto values = load<kLanes>(weights + (9 * filter + i) * channels + group * kLanes);
#pragma unroll
      for (int lane = 0; lane < kLanes; lane++) w[lane][i] = Format::widen(values.at[lane]);
    }
    Stored *to = output + 36 * filter * channels + group * kLanes;
#pragma unroll
    for (const auto &row : g.at) {
      float t[kLanes][3];
#pragma unroll
      for (int i = 0; i < 3 * kLanes; i++)
        t[i / 3][i % 3] = dot(row, w[i / 3][i % 3], w[i / 3][i % 3 + 3], w[i / 3][i % 3 + 6]);
#pragma unroll
      for (const auto &column : g.at) {
        Pack<Stored, kLanes> results;
#pragma unroll
        for (int lane = 0; lane < kLanes; lane++)
          results.at[lane] = Format::narrow(dot(column, t[lane][0], t[lane][1], t[lane][2]));
        store(to, results);
        to += channels;
      }
    }
  }
}

// Calls `launch` with a Value and the tiles in its units, and returns the path.
template <typename Launch>
const char *with_tiles(const karat_call *call, const karat_tensor &image, Transformed transformed,
                       const void *bias, const Launch &launch) {
  const int64_t *shape = image.shape.at;
  const bool pairs = image.dtype == KARAT_F16 && shape[3] % 2 == 0 && is_aligned(image.data, 4) &&
                     is_aligned(transformed.data, 4) && is_aligned(bias, 4);
  const karat_tiling tiling = karat_tiling_of(call);
  const int64_t lanes = shape[3] / (pairs ? 2 : 1);
  const auto per_image = static_cast<uint64_t>(tiling.down * tiling.across * lanes);
  const uint64_t items = static_cast<uint64_t>(shape[0]) * per_image;
  const Tiles tiles = {Divisor(lanes),
                       Divisor(tiling.across),
                       Divisor(tiling.down),
                       items,
                       transformed.positions_first ? per_image : 36 * per_image,
                       transformed.positions_first ? items : per_image,
                       static_cast<uint64_t>(shape[1]),
                       static_cast<uint64_t>(shape[2]),
                       0,
                       0};
  if (image.dtype == KARAT_F32) {
    launch(float{}, tiles);
    return "f32";
  }
  if (pairs) {
    launch(__half2{}, tiles);
    return "half2";
  }
  launch(__half{}, tiles);
  return "half";
}

}  // namespace

const char *transform_input(Queue &queue, const karat_call *call, Transformed output) {
  return with_tiles(call, call->inputs[0], output, nullptr, [&](auto value, Tiles tiles) {
    using Value = decltype(value);
    tiles.top = static_cast<uint64_t>(call->params.winograd.padding[0]);
    tiles.left = static_cast<uint64_t>(call->params.winograd.padding[1]);
    queue.launch(input_tiles<Value>, tiles.items, tiles, Matrix<Value, 6, 6>(karat_winograd_b),
                 static_cast<const Value *>(call->inputs[0].data),
                 static_cast<Value *>(output.data));
  });
}

const char *transform_output(Queue &queue, const karat_call *call, Transformed input,
                             const void *bias) {
  return with_tiles(call, call->outputs[0], input, bias, [&](auto value, const Tiles &tiles) {
    using Value = decltype(value);
    queue.launch(output_tiles<Value>, tiles.items, tiles, Matrix<Value, 4, 6>(karat_winograd_a),
                 static_cast<const Value *>(input.data), static_cast<const Value *>(bias),
                 static_cast<Value *>(call->outputs[0].data));
  });
}

const char *transform_filter(Queue &queue, const karat_tensor &weights, void *output) {
  const auto launch = [&](auto format) {
    using Format = decltype(format);
    using Stored = typename Format::Stored;
    constexpr int kWide = 4;
    const bool wide = weights.shape.at[3] % kWide == 0 &&
                      is_aligned(weights.data, kWide * sizeof(Stored)) &&
                      is_aligned(output, kWide * sizeof(Stored));
    const int lanes = wide ? kWide : 1;
    const uint64_t items = count_of(weights) / 9 / static_cast<uint64_t>(lanes);
    queue.launch(wide ? filter_tiles<Format, kWide> : filter_tiles<Format, 1>, items,
                 Matrix<float, 6, 3>(karat_winograd_g), Divisor(weights.shape.at[3] / lanes), items,
                 static_cast<const Stored *>(weights.data), static_cast<Stored *>(output));
    return wide ? "four channels" : "one channel";
  };
  return weights.dtype == KARAT_F32 ? launch(F32{}) : launch(F16{});
}

}  // namespace karat_cuda
