// Rotary position embedding. A thread takes the same pairs of one token in several heads, which
// share its cosines and sines. It reads both elements of a pair before it writes either (GEN-11).
#include "accelerated/cuda/divisor.cuh"
#include "accelerated/cuda/families.cuh"
#include "accelerated/cuda/formats.cuh"

namespace karat_cuda {
namespace {

constexpr unsigned kHeads = 4;

// A unit is two packs of a head. After the units that turn come those that are copied.
struct Rope {
  const void *input;
  void *output;
  const float *cos, *sin;
  const int32_t *positions;
  Divisor units, tokens, head_groups;
  uint64_t items, heads, depth, pairs;
};

// ROPE-2 and ROPE-3, on the elements of both packs.
template <bool kInterleaved, int kLanes>
__device__ void turn(Pack<float, kLanes> (&packs)[2], const Pack<float, kLanes> &cos,
                     const Pack<float, kLanes> &sin) {
#pragma unroll
  for (int i = 0; i < kLanes; i++) {
    const int first = kInterleaved ? 2 * i : i, second = kInterleaved ? first + 1 : i + kLanes;
    float &x = packs[first / kLanes].at[first % kLanes];
    float &y = packs[second / kLanes].at[second % kLanes];
    const float turned = __fmaf_rn(x, cos.at[i], -(y * sin.at[i]));
    y = __fmaf_rn(y, cos.at[i], x * sin.at[i]);
    x = turned;
  }
}

template <typename Format, bool kInterleaved, int kLanes>
__global__ void __launch_bounds__(kThreads) rope_pairs(const __grid_constant__ Rope rope) {
  using Stored = typename Format::Stored;
  const uint64_t head_pitch = rope.tokens.by * rope.depth;
  for (uint64_t item = thread_number(); item < rope.items; item += thread_count()) {
    const auto [row, unit] = rope.units.divide(item);
    const auto [band, token] = rope.tokens.divide(row);
    const auto [sequence, group] = rope.head_groups.divide(band);
    const uint64_t pair = unit * kLanes;
    const bool turns = pair < rope.pairs, adjacent = kInterleaved || !turns;
    const uint64_t first = adjacent ? 2 * pair : pair;
    // The last element of an odd head is its own partner.
    const uint64_t apart = !adjacent ? rope.pairs : first + kLanes < rope.depth ? kLanes : 0;
    const uint64_t start =
        (sequence * rope.heads + group * kHeads) * head_pitch + token * rope.depth + first;
    const unsigned heads = count_within(group * kHeads, kHeads, rope.heads);

    Pack<Stored, kLanes> stored[kHeads][2];
#pragma unroll
    for (unsigned h = 0; h < kHeads; h++) {
      const Stored *from =
          static_cast<const Stored *>(rope.input) + start + (h < heads ? h : 0) * head_pitch;
      stored[h][0] = load<kLanes>(from);
      stored[h][1] = load<kLanes>(from + apart);
    }
    if (turns) {
      const auto position =
          static_cast<uint64_t>(rope.positions[sequence * rope.tokens.by + token]);
      const auto cos = load<kLanes>(rope.cos + position * rope.pairs + pair);
      const auto sin = load<kLanes>(rope.sin + position * rope.pairs + pair);
#pragma unroll
      for (auto &head : stored) {
        Pack<float, kLanes> packs[2] = {widen(Format{}, head[0]), widen(Format{}, head[1])};
        turn<kInterleaved>(packs, cos, sin);
        head[0] = narrow(Format{}, packs[0]);
        head[1] = narrow(Format{}, packs[1]);
      }
    }
#pragma unroll
    for (unsigned h = 0; h < kHeads; h++) {
      Stored *to = static_cast<Stored *>(rope.output) + start + h * head_pitch;
      if (h < heads) store(to, stored[h][0]), store(to + apart, stored[h][1]);
    }
  }
}

}  // namespace

void enqueue_rope(Queue &queue, karat_call *call) {
  constexpr int kWide = 4;
  const karat_tensor &input = call->inputs[0];
  const uint64_t depth = extent_from_end(input, 1), tokens = extent_from_end(input, 2),
                 heads = extent_from_end(input, 3), pairs = extent_from_end(call->inputs[1], 1);
  const bool wide =
      depth % kWide == 0 && pairs % kWide == 0 &&
      are_aligned({input.data, call->outputs[0].data}, kWide * karat_dtype_size(input.dtype)) &&
      are_aligned({call->inputs[1].data, call->inputs[2].data}, kWidest);
  const uint64_t units = divide_up(depth, wide ? 2 * kWide : 2), groups = divide_up(heads, kHeads);
  const Rope rope = {input.data,
                     call->outputs[0].data,
                     input_of<float>(call, 1),
                     input_of<float>(call, 2),
                     input_of<int32_t>(call, 3),
                     Divisor(units),
                     Divisor(tokens),
                     Divisor(groups),
                     extent_from_end(input, 4) * groups * tokens * units,
                     heads,
                     depth,
                     pairs};
  call->path = wide ? "vectors" : "elements";
  with_format(input.dtype, [&](auto format) {
    using Format = decltype(format);
    const auto vectors = call->params.rope.interleaved ? rope_pairs<Format, true, kWide>
                                                       : rope_pairs<Format, false, kWide>;
    const auto elements =
        call->params.rope.interleaved ? rope_pairs<Format, true, 1> : rope_pairs<Format, false, 1>;
    queue.launch(wide ? vectors : elements, rope.items, rope);
  });
}

}  // namespace karat_cuda
