// A team of 8 to 256 threads that works on one row, for the norms and softmax.
//
// The row is widened into shared memory, where each thread has the packs that it fetched. A sum
// must follow NORM-2's 32 parts, so eight of the threads walk the whole row there, with four parts
// each. A row that is too long for shared memory is fetched again, in pieces, for each pass.
#ifndef KARAT_ACCELERATED_CUDA_ROW_TEAM_CUH_
#define KARAT_ACCELERATED_CUDA_ROW_TEAM_CUH_

#include "accelerated/cuda/families.cuh"
#include "accelerated/cuda/formats.cuh"
#include "accelerated/cuda/warp.cuh"
#include "karat/ops.h"

namespace karat_cuda {

constexpr unsigned kParts = 32, kSummers = 8, kHeld = 32;  // The last is a thread's share.
constexpr int kRowLanes = 4;
constexpr int kRowBlocks = 5;  // For each processor, so that some fetch while others sum.

struct RowLayout {
  uint64_t rows, width;
  unsigned team_bits;  // The logarithm of a team's size.

  explicit RowLayout(const karat_tensor &input)
      : rows(count_of(input) / extent_from_end(input, 1)), width(extent_from_end(input, 1)) {
    // With few rows, larger teams end sooner.
    const uint64_t share = rows < 1024 ? kHeld / 4 : kHeld;
    for (team_bits = 3; 1 << team_bits < kThreads && share << team_bits < width;) team_bits++;
  }

  __host__ __device__ unsigned teams() const { return kThreads >> team_bits; }
  __host__ __device__ bool fits() const { return width <= uint64_t{kHeld} << team_bits; }
};

struct RowMemory {
  float values[kThreads * kHeld];
  float sums[kThreads / kSummers], maxima[kWarps];
};

// Every thread of the block must make the same calls, even if its team has no row.
template <typename Format, int kLanes>
class RowTeam {
 public:
  using Stored = typename Format::Stored;
  using Values = Pack<float, kLanes>;

  __device__ RowTeam(const RowLayout &layout, const void *input, uint64_t first_row)
      : layout_(layout),
        size_(1u << layout.team_bits),
        team_(threadIdx.x >> layout.team_bits),
        member_(threadIdx.x & (size_ - 1)),
        width_(first_row + team_ < layout.rows ? layout.width : 0),
        start_((first_row + team_) * width_),
        input_(static_cast<const Stored *>(input) + start_),
        values_(shared_memory<RowMemory>().values + size_t{team_ << layout.team_bits} * kHeld) {}

  // One pass over the row, which calls `visit` after each piece has been fetched through `prepare`.
  // A row that fits is fetched only in the first pass, and then keeps what `update` makes of it.
  template <typename Prepare, typename Visit>
  __device__ void pass(const Prepare &prepare, const Visit &visit) {
    for (first_ = 0; first_ < layout_.width; first_ += uint64_t{size_} * kHeld) {
      length_ = count_within(first_, size_ * kHeld, width_);
      if (!fetched_) fetch(prepare);
      visit();
    }
    fetched_ = layout_.fits();
  }

  // The next pass fetches the row, even if it fits.
  __device__ void forget() { fetched_ = false; }

  // Replaces each of this thread's values in the piece.
  template <typename Change>
  __device__ void update(const Change &change) {
#pragma unroll 2
    for (unsigned at = member_ * kLanes; at < length_; at += size_ * kLanes) {
      Values values = load<kLanes>(values_ + at);
#pragma unroll
      for (float &value : values.at) value = change(value);
      store_shared(values_ + at, values);
    }
  }

  // Writes this thread's share of the piece, as `finish(column, values)` makes it.
  template <typename Finish>
  __device__ void write(void *output, const Finish &finish) const {
    Stored *to = static_cast<Stored *>(output) + start_ + first_;
#pragma unroll 4
    for (unsigned at = member_ * kLanes; at < length_; at += size_ * kLanes)
      store(to + at, narrow(Format{}, finish(first_ + at, load<kLanes>(values_ + at))));
  }

  // Takes the piece into the parts, each value by `part = step(part, value)`.
  template <typename Step>
  __device__ void accumulate(const Step &step) {
    __syncthreads();  // The piece is complete.
    if (member_ < kSummers) {
      unsigned at = 4 * member_;
      const unsigned quads = (length_ + kParts - 4 - at) / kParts;
#pragma unroll 8
      for (unsigned quad = 0; quad < quads; quad++, at += kParts) {
        const auto values = load<4>(values_ + at);
#pragma unroll
        for (int i = 0; i < 4; i++) parts_[i] = step(parts_[i], values.at[i]);
      }
#pragma unroll
      for (unsigned i = 0; i < 3; i++) {
        if (at + i < length_) parts_[i] = step(parts_[i], values_[at + i]);
      }
    }
    if (!layout_.fits()) __syncthreads();  // The next may be fetched.
  }

  // Adds the parts by NORM-2's tree, and starts them afresh. Returns what `use` makes of the sum.
  template <typename Use>
  __device__ float total(const Use &use) {
    float &result = shared_memory<RowMemory>().sums[team_];
    if (member_ < kWarp) {
#pragma unroll
      for (float &part : parts_) part = sum_across(part, kSummers);
      if (member_ == 0) result = use((parts_[0] + parts_[2]) + (parts_[1] + parts_[3]));
    }
#pragma unroll
    for (float &part : parts_) part = 0;
    __syncthreads();
    return result;
  }

  // The largest of the members' values. A sum must come between two of these.
  __device__ float largest(float value) const {
    value = largest_across(value, at_most(size_, kWarp));
    if (size_ <= kWarp) return value;
    float *maxima = shared_memory<RowMemory>().maxima + team_ * size_ / kWarp;
    if (lane_number() == 0) maxima[member_ / kWarp] = value;
    __syncthreads();
    for (unsigned warp = 0; warp < size_ / kWarp; warp++) value = max(value, maxima[warp]);
    return value;
  }

 private:
  // Eight loads are in flight before the first is used. In place of a pack past the end, the first
  // is loaded again, so that no load waits for a branch.
  template <typename Prepare>
  __device__ void fetch(const Prepare &prepare) {
    constexpr unsigned kLoads = 8;
    const unsigned step = size_ * kLanes;
    for (unsigned at = member_ * kLanes; at < length_; at += kLoads * step) {
      const Stored *from = input_ + first_ + at;
      const unsigned left = length_ - at;
      Pack<Stored, kLanes> stored[kLoads];
#pragma unroll
      for (unsigned i = 0; i < kLoads; i++)
        stored[i] = load<kLanes>(from + (i * step < left ? i * step : 0));
#pragma unroll
      for (unsigned i = 0; i < kLoads; i++) {
        Values values = widen(Format{}, stored[i]);
#pragma unroll
        for (float &value : values.at) value = prepare(value);
        store_shared(values_ + (at + i * step), values);
      }
    }
  }

  const RowLayout &layout_;
  const unsigned size_, team_, member_;
  const uint64_t width_, start_;
  const Stored *const input_;
  float *const values_;
  uint64_t first_ = 0;   // The piece's first column.
  unsigned length_ = 0;  // Of the piece.
  bool fetched_ = false;
  float parts_[4] = {};
};

// Launches `kernel_of(format, lanes)`, whose blocks stride over the rows. Returns the path.
template <typename KernelOf, typename Arguments>
const char *launch_rows(Queue &queue, const karat_call *call, const KernelOf &kernel_of,
                        const Arguments &arguments) {
  const karat_tensor &input = call->inputs[0];
  const RowLayout layout(input);
  const size_t bytes = kRowLanes * karat_dtype_size(input.dtype);
  bool wide = layout.width % kRowLanes == 0 && is_aligned(call->outputs[0].data, bytes);
  for (int i = 0; i < karat_ops[call->op].input_count; i++)
    wide &= is_aligned(input_of(call, i), bytes);
  with_format(input.dtype, [&](auto format) {
    queue.launch_blocks(wide ? kernel_of(format, std::integral_constant<int, kRowLanes>{})
                             : kernel_of(format, std::integral_constant<int, 1>{}),
                        divide_up(layout.rows, layout.teams()), sizeof(RowMemory), layout,
                        arguments);
  });
  if (layout.fits()) return wide ? "shared rows, vectors" : "shared rows";
  return wide ? "long rows, vectors" : "long rows";
}

}  // namespace karat_cuda

#endif  // KARAT_ACCELERATED_CUDA_ROW_TEAM_CUH_
