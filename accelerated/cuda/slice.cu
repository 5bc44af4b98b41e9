// Slices, as a gather of units: the widest accesses that both addresses and every pitch allow.
//
// The output is contiguous, so whatever the unit, a thread collects the units of one aligned
// 16-byte chunk of it and stores them at once. Only the chunks at its two ends can be partial.
#include "accelerated/cuda/access.cuh"
#include "accelerated/cuda/divisor.cuh"
#include "accelerated/cuda/families.cuh"
extern "C" {
#include "reference/slice/selection.h"
}

namespace karat_cuda {
namespace {

constexpr int kMaxRank = KARAT_SLICE_MAX_RANK + 1;  // A unit's bytes start as a dimension too.

struct Dimension {
  Divisor count;
  int64_t pitch;  // In bytes of the input.
};

struct Gather {
  const uint8_t *input;  // The first unit.
  uint8_t *output;
  int64_t units;
  int rank;
  Dimension dimensions[kMaxRank];  // Innermost first.

  struct Place {
    const uint8_t *source;
    uint64_t column;
  };

  __device__ Place locate(int64_t unit) const {
    auto [outer, column] = dimensions[0].count.divide(static_cast<uint64_t>(unit));
    int64_t offset = static_cast<int64_t>(column) * dimensions[0].pitch;

#pragma unroll 1
    for (int i = 1; i < rank; i++) {
      const auto [quotient, index] = dimensions[i].count.divide(outer);
      offset += static_cast<int64_t>(index) * dimensions[i].pitch;
      outer = quotient;
    }
    return {input + offset, column};
  }
};

template <typename Unit>
__device__ Unit unit_at(const uint8_t *source) {
  return load<1>(reinterpret_cast<const Unit *>(source)).at[0];
}

// `skew` is how many units the output starts after an aligned address.
template <typename Unit>
__global__ void __launch_bounds__(kThreads)
    gather_chunks(const __grid_constant__ Gather gather, int64_t skew, uint64_t chunks) {
  constexpr int kLanes = kLanesOf<Unit>;
  const Dimension &row = gather.dimensions[0];
  Unit *output = reinterpret_cast<Unit *>(gather.output);
  for (uint64_t chunk = thread_number(); chunk < chunks; chunk += thread_count()) {
    const int64_t first = static_cast<int64_t>(chunk) * kLanes - skew;
    if (first < 0 || first + kLanes > gather.units) {
#pragma unroll 1
      for (int64_t unit = first < 0 ? 0 : first; unit < first + kLanes && unit < gather.units;
           unit++)
        output[unit] = unit_at<Unit>(gather.locate(unit).source);
      continue;
    }
    Pack<Unit, kLanes> units;
    Gather::Place place = gather.locate(first);
    if (place.column + kLanes <= row.count.by) {
#pragma unroll
      for (int i = 0; i < kLanes; i++) units.at[i] = unit_at<Unit>(place.source + i * row.pitch);
    } else {
#pragma unroll
      for (int i = 0; i < kLanes; i++) {
        if (place.column == row.count.by) place = gather.locate(first + i);
        units.at[i] = unit_at<Unit>(place.source);
        place = {place.source + row.pitch, place.column + 1};
      }
    }
    store(output + first, units);
  }
}

// Adds an outer dimension, or merges it with the last if it only continues that.
void extend(Gather *gather, int64_t count, int64_t pitch) {
  Dimension &last = gather->dimensions[gather->rank - 1];
  const auto inner = static_cast<int64_t>(last.count.by);
  if (inner * last.pitch == pitch) {
    last.count = Divisor(inner * count);
  } else {
    gather->dimensions[gather->rank++] = {Divisor(count), pitch};
  }
}

// A gather of bytes that so far covers one element.
Gather gather_of(const karat_tensor &input, const karat_tensor &output) {
  return {static_cast<const uint8_t *>(input.data),
          static_cast<uint8_t *>(output.data),
          static_cast<int64_t>(karat_byte_count(&output)),
          1,
          {{Divisor(karat_dtype_size(input.dtype)), 1}}};
}

// Turns a gather of bytes into one of units, and returns their size.
size_t widen(Gather *gather) {
  Dimension *dimensions = gather->dimensions;
  uint64_t bits = kWidest | reinterpret_cast<uintptr_t>(gather->input) |
                  reinterpret_cast<uintptr_t>(gather->output) | dimensions[0].count.by;
  for (int i = 1; i < gather->rank; i++) bits |= static_cast<uint64_t>(dimensions[i].pitch);
  const uint64_t size = bits & -bits;

  gather->units /= static_cast<int64_t>(size);
  dimensions[0] = {Divisor(dimensions[0].count.by / size), static_cast<int64_t>(size)};
  if (dimensions[0].count.by == 1 && gather->rank > 1) {
    std::copy(dimensions + 1, dimensions + gather->rank, dimensions);
    gather->rank--;
  }
  return size;
}

// Returns the path.
const char *launch_gather(Queue &queue, Gather gather) {
  const size_t size = widen(&gather);
  const size_t skew = reinterpret_cast<uintptr_t>(gather.output) % kWidest / size;
  const uint64_t chunks = divide_up(skew + static_cast<uint64_t>(gather.units), kWidest / size);
  const auto launch = [&](auto unit) {
    queue.launch(gather_chunks<decltype(unit)>, chunks, gather, static_cast<int64_t>(skew), chunks);
  };
  if (size == kWidest) launch(Pack<uint32_t, 4>{});
  with_unit(size, launch);
  static const char *const paths[] = {"1-byte loads", "2-byte loads", "4-byte loads",
                                      "8-byte loads", "16-byte loads"};
  return paths[__builtin_ctzll(size)];
}

}  // namespace

void enqueue_slice(Queue &queue, karat_call *call) {
  const karat_tensor &input = call->inputs[0];
  karat_selection selection;
  (void)karat_select(call, &selection);  // The plan has refused any call that this would.

  Gather gather = gather_of(input, call->outputs[0]);
  auto pitch = static_cast<int64_t>(karat_dtype_size(input.dtype));
  for (int64_t dim = input.shape.length - 1; dim >= 0; pitch *= input.shape.at[dim--]) {
    const karat_range &range = selection.ranges[dim];
    gather.input += range.start * pitch;
    // A step that is never taken may be too large to multiply.
    if (range.count > 1) extend(&gather, range.count, range.step * pitch);
  }
  call->path = launch_gather(queue, gather);
}

void enqueue_channels_last(Queue &queue, const karat_tensor &input, void *output) {
  karat_tensor moved = input;
  moved.data = output;
  const int64_t *shape = input.shape.at, taps = shape[2] * shape[3];
  const auto size = static_cast<int64_t>(karat_dtype_size(input.dtype));
  Gather gather = gather_of(input, moved);
  extend(&gather, shape[1], taps * size);
  extend(&gather, taps, size);
  extend(&gather, shape[0], shape[1] * taps * size);
  launch_gather(queue, gather);
}

void enqueue_broadcast(Queue &queue, const karat_tensor &scalar, const karat_tensor &output) {
  if (count_of(output) == 0) return;
  Gather gather = gather_of(scalar, output);
  extend(&gather, karat_element_count(&output), 0);
  launch_gather(queue, gather);
}

}  // namespace karat_cuda
