// conv2d and quantized_conv2d. A group with several filters is a matrix product, whose rows are
// gathered from the image as they are needed. Others, such as depthwise ones, are summed directly.
#include "accelerated/cuda/epilogue.cuh"
#include "accelerated/cuda/families.cuh"
#include "accelerated/cuda/product.cuh"
#include "reference/convolution/geometry.h"

namespace karat_cuda {
namespace {

// PROD-6. Coordinates are unsigned, so that those before the image are too large too.
struct ImageAxis {
  uint64_t extent, taps, stride, dilation, before;
  uint64_t pitch;  // In the input.
  Divisor outputs;

  __device__ uint64_t origin(uint64_t output) const { return output * stride - before; }
};

struct Geometry {
  bool planar;
  uint64_t images, groups, channels, filters;  // The last two are those of a group.
  uint64_t image_pitch, channel_pitch;
  ImageAxis down, across;

  explicit Geometry(const karat_call *call) : planar(call->params.conv.layout == KARAT_NCHW) {
    const karat_conv_params &params = call->params.conv;
    const karat_images input = karat_images_of(params.layout, &call->inputs[0]),
                       weights = karat_images_of(params.layout, &call->inputs[1]),
                       output = karat_images_of(params.layout, &call->outputs[0]);
    images = static_cast<uint64_t>(input.count);
    groups = static_cast<uint64_t>(params.groups);
    channels = static_cast<uint64_t>(weights.channels);
    filters = static_cast<uint64_t>(weights.count) / groups;
    const auto axis = [&](int i, uint64_t pitch) {
      return ImageAxis{static_cast<uint64_t>(input.size[i]),
                       channels > 0 ? static_cast<uint64_t>(weights.size[i]) : 0,
                       static_cast<uint64_t>(params.stride[i]),
                       static_cast<uint64_t>(params.dilation[i]),
                       static_cast<uint64_t>(params.padding[i]),
                       pitch,
                       Divisor(output.size[i])};
    };
    across = axis(1, planar ? 1 : groups * channels);
    down = axis(0, across.extent * across.pitch);
    channel_pitch = planar ? down.extent * across.extent : 1;
    image_pitch = down.extent * across.extent * groups * channels;
  }

  uint64_t depth() const { return down.taps * across.taps * channels; }
  uint64_t area() const { return down.outputs.by * across.outputs.by; }
  bool is_product() const { return filters >= 4 && depth() > 0 && depth() <= INT32_MAX; }
  // The sum takes a tap's channels together, and planar weights have them apart.
  bool moves_weights() const { return is_product() && planar && down.taps * across.taps > 1; }
};

// The Source of a product's rows. A term has 32 bits here, which halves the work of finding it.
template <typename Storage>
struct Windows {
  static constexpr bool along_depth = true;
  Storage elements;
  Geometry geometry;
  DivisorOf<uint32_t> channels, columns;
  uint64_t pixels, depth;
  uint32_t padding;  // As a word of a Raw.

  struct Place {
    uint64_t start, top, left;
  };

  Windows(const karat_tensor &input, const Geometry &g, uint32_t padding_byte)
      : elements(input, g.planar ? 1 : g.channels),
        geometry(g),
        channels(g.channels),
        columns(g.across.taps),
        pixels(g.images * g.area()),
        depth(g.depth()),
        padding(padding_byte * (elements.wide ? 0x01010101 : 1)) {}

  __device__ Place place(uint64_t group, uint64_t pixel) const {
    const auto [row, x] = geometry.across.outputs.divide(pixel < pixels ? pixel : 0);
    const auto [image, y] = geometry.down.outputs.divide(row);
    return {image * geometry.image_pitch + group * geometry.channels * geometry.channel_pitch,
            geometry.down.origin(y), geometry.across.origin(x)};
  }

  __device__ Raw fetch(const Place &place, uint64_t term) const {
    Raw raw = filled<kQuad>(padding);
    uint64_t at = 0;
    if (channels.by % kQuad != 0) {
#pragma unroll
      for (unsigned i = 0; i < kQuad; i++) {
        if (find(place, term + i, &at)) raw.at[i] = elements.one(at);
      }
    } else if (find(place, term, &at)) {
      if (elements.wide) return elements.packed(at);
#pragma unroll
      for (unsigned i = 0; i < kQuad; i++)
        raw.at[i] = elements.one(at + i * geometry.channel_pitch);
    }
    return raw;
  }

  __device__ auto widen(const Raw &raw) const { return elements.widen(raw); }

 private:
  // Returns whether the term lies in the image.
  __device__ bool find(const Place &place, uint64_t term, uint64_t *at) const {
    const auto [tap, channel] = channels.divide(static_cast<uint32_t>(term));
    const auto [r, c] = columns.divide(tap);
    const ImageAxis &down = geometry.down, &across = geometry.across;
    const uint64_t y = place.top + r * down.dilation, x = place.left + c * across.dilation;
    *at = place.start + y * down.pitch + x * across.pitch + channel * geometry.channel_pitch;
    return term < depth && y < down.extent && x < across.extent;
  }
};

// A thread makes a few outputs of one filter that lie under each other, and so share its weights.
// Neighbouring threads have neighbouring outputs.
constexpr unsigned kRun = 4;

struct Direct {
  Geometry geometry;
  const void *input, *weights;
  Epilogue epilogue;
  int32_t zero_point;
  Divisor filters, all_filters, runs;
  uint64_t items;
};

__device__ float add_term(float sum, float x, float w, int32_t /*zero_point*/) {
  return __fmaf_rn(x, w, sum);
}

__device__ int32_t add_term(int32_t sum, int32_t x, int32_t w, int32_t zero_point) {
  return wrapping_difference(sum, (zero_point - x) * w);
}

template <typename Format>
__global__ void __launch_bounds__(kThreads) convolve_directly(const __grid_constant__ Direct call) {
  using Stored = typename Format::Stored;
  using Number = decltype(Format::widen(Stored{}));
  const Geometry &g = call.geometry;
  const uint64_t taps = g.down.taps * g.across.taps;
  for (uint64_t item = thread_number(); item < call.items; item += thread_count()) {
    const auto inner = g.planar ? Divisor::Result{item, 0} : call.all_filters.divide(item);
    const auto [band, j] = g.across.outputs.divide(inner.quotient);
    const auto [plane, run] = call.runs.divide(band);
    const auto [image, filter] =
        g.planar ? call.all_filters.divide(plane) : Divisor::Result{plane, inner.rest};
    const auto [group, column] = call.filters.divide(filter);
    const Stored *input = static_cast<const Stored *>(call.input) + image * g.image_pitch +
                          group * g.channels * g.channel_pitch;
    const Stored *weights = static_cast<const Stored *>(call.weights) + filter * taps * g.channels;
    const unsigned count = count_within(run * kRun, kRun, g.down.outputs.by);

    Number sums[kRun] = {};
    for (uint64_t r = 0; r < g.down.taps; r++) {
      uint64_t rows[kRun];
      bool has_row[kRun];
#pragma unroll
      for (unsigned i = 0; i < kRun; i++) {
        const uint64_t y = g.down.origin(run * kRun + i) + r * g.down.dilation;
        rows[i] = y * g.down.pitch;
        has_row[i] = i < count && y < g.down.extent;
      }
      // The row's terms are one loop, so that several loads are in flight even with one channel.
      uint64_t x = g.across.origin(j), channel = 0, tap = r * g.across.taps;
#pragma unroll 3
      for (uint64_t term = 0; term < g.across.taps * g.channels; term++) {
        const Number w =
            Format::widen(weights[g.planar ? channel * taps + tap : tap * g.channels + channel]);
        const uint64_t at = x * g.across.pitch + channel * g.channel_pitch;
#pragma unroll
        for (unsigned i = 0; i < kRun; i++) {
          const Stored value = has_row[i] && x < g.across.extent
                                   ? input[rows[i] + at]
                                   : static_cast<Stored>(call.zero_point);
          sums[i] = add_term(sums[i], Format::widen(value), w, call.zero_point);
        }
        if (++channel == g.channels) channel = 0, tap++, x += g.across.dilation;
      }
    }
    const uint64_t pixel = (image * g.down.outputs.by + run * kRun) * g.across.outputs.by + j;
#pragma unroll
    for (unsigned i = 0; i < kRun; i++) {
      if (i < count)
        call.epilogue.put(group, pixel + i * g.across.outputs.by, column, filled<1>(sums[i]));
    }
  }
}

Epilogue epilogue_of(const karat_call *call, const Geometry &g) {
  const karat_conv_params &params = call->params.conv;
  const uint64_t plane = g.planar ? g.area() : 1;
  Epilogue epilogue(call->outputs[0], 0, g.planar ? plane : g.filters);
  epilogue.planar = g.planar;
  epilogue.area = Divisor(plane);
  epilogue.batch_pitch = g.filters * plane;
  epilogue.row_pitch = g.groups * g.filters * plane;
  epilogue.channels_per_batch = g.filters;
  epilogue.bias = input_of(call, call->op == KARAT_CONV2D ? 2 : 3);
  if (call->op == KARAT_QUANTIZED_CONV2D) {
    epilogue.column_scales = Scales(call, 2);
    epilogue.requantization = {params.rounding, static_cast<int32_t>(params.output_zero_point)};
  }
  return epilogue;
}

void launch_direct(Queue &queue, const karat_call *call, const Geometry &g) {
  const uint64_t runs = divide_up(g.down.outputs.by, kRun), filters = g.groups * g.filters;
  const Direct direct = {g,
                         call->inputs[0].data,
                         call->inputs[1].data,
                         epilogue_of(call, g),
                         static_cast<int32_t>(call->params.conv.input_zero_point),
                         Divisor(g.filters),
                         Divisor(filters),
                         Divisor(runs),
                         g.images * filters * runs * g.across.outputs.by};
  const auto launch = [&](auto format) {
    queue.launch(convolve_directly<decltype(format)>, direct.items, direct);
  };
  if (call->op == KARAT_QUANTIZED_CONV2D) launch(I8{});
  with_format(call->inputs[0].dtype, launch);
}

template <typename Storage>
const char *launch_windows(Queue &queue, const karat_call *call, const Geometry &g,
                           const karat_tensor &weights) {
  const auto zero_point = static_cast<uint8_t>(call->params.conv.input_zero_point);
  const Windows<Storage> rows(call->inputs[0], g, zero_point);
  const auto columns = matrices_of<Storage>(weights, true, g.filters, g.depth());
  Extents extents = {g.groups, rows.pixels, g.filters, g.depth()};
  if constexpr (std::is_same_v<Storage, Typed<I8>>) {
    extents.depth = divide_up(extents.depth, kQuad);
    return launch_tiles(
        queue, Product<ByteSum, Words<Windows<Storage>>, Words<Matrices<Storage>>, Epilogue>{
                   extents, Words(rows), Words(columns), epilogue_of(call, g),
                   static_cast<int32_t>(zero_point * 0x01010101u)});
  } else {
    return launch_tiles(queue, Product<FusedSum, Windows<Storage>, Matrices<Storage>, Epilogue>{
                                   extents, rows, columns, epilogue_of(call, g)});
  }
}

}  // namespace

size_t convolution_scratch_bytes(const karat_call *call) {
  return count_of(call->outputs[0]) > 0 && Geometry(call).moves_weights()
             ? karat_byte_count(&call->inputs[1])
             : 0;
}

void enqueue_convolution(Queue &queue, karat_call *call) {
  const Geometry g(call);
  if (!g.is_product()) {
    call->path = "direct";
    return launch_direct(queue, call, g);
  }
  karat_tensor weights = call->inputs[1];
  if (g.moves_weights()) {
    weights.data = call->scratch.data;
    enqueue_channels_last(queue, call->inputs[1], weights.data);
  }
  call->path = weights.dtype == KARAT_I8    ? launch_windows<Typed<I8>>(queue, call, g, weights)
               : weights.dtype == KARAT_F32 ? launch_windows<Typed<F32>>(queue, call, g, weights)
                                            : launch_windows<Untyped>(queue, call, g, weights);
}

}  // namespace karat_cuda
