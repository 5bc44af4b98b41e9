// Philox fills, and the block function by itself.
//
// A fill is cut into chunks of 16 bytes: one group, or two for the 16-bit types. A chunk depends
// only on its number, so the stream is the same for every launch shape. Where the output is aligned
// to 16 bytes, each whole chunk is one store. Otherwise, and for a ragged last chunk, each element
// is.
#include "accelerated/cuda/distributions.cuh"
#include "accelerated/cuda/families.cuh"

namespace karat_cuda {
namespace {

struct Fill {
  const uint64_t *key, *counter;
  void *output;
  uint64_t *output_counter;  // May be null.
  uint64_t count;
};

template <typename Distribution, typename Element = typename Distribution::Element>
__device__ Pack<Element, kLanesOf<Element>> chunk_of(const Distribution &distribution,
                                                     const Stream &stream, uint64_t number) {
  constexpr int kGroups = kLanesOf<Element> / kGroupOf<Element>;
  Pack<Group<Element>, kGroups> groups;
#pragma unroll
  for (int i = 0; i < kGroups; i++)
    groups.at[i] = distribution.group(stream, number * kGroups + static_cast<uint64_t>(i));
  return bits_as<Pack<Element, kLanesOf<Element>>>(groups);
}

template <Stores kStores, typename Distribution>
__global__ void __launch_bounds__(kThreads)
    fill_chunks(const Fill fill, const __grid_constant__ Distribution distribution) {
  using Element = typename Distribution::Element;
  constexpr int kLanes = kLanesOf<Element>;
  const Stream stream = {fill.key[0], fill.counter[0], fill.counter[1]};
  const uint64_t threads = thread_count(), whole = fill.count / kLanes;
  const uint64_t ragged = fill.count % kLanes;
  Element *output = static_cast<Element *>(fill.output);

  uint64_t number = thread_number();
  for (uint64_t at = number * kLanes; number < whole; number += threads, at += threads * kLanes) {
    if constexpr (kStores == Stores::kVector) {
      store(output + at, chunk_of(distribution, stream, number));
    } else {
      store_first(output + at, chunk_of(distribution, stream, number), kLanes);
    }
  }
  if (number == whole && ragged > 0)
    store_first(output + whole * kLanes, chunk_of(distribution, stream, whole), ragged);

  if (thread_number() == 0 && fill.output_counter != nullptr) {  // RAND-11.
    const uint64_t blocks = fill.count * KARAT_RESERVED_PER_VALUE, low = stream.low + blocks;
    fill.output_counter[0] = low;
    fill.output_counter[1] =
        stream.high + __umul64hi(fill.count, KARAT_RESERVED_PER_VALUE) + (low < blocks);
  }
}

template <typename Distribution>
void launch_fill(Queue &queue, karat_call *call, Stores stores, const Distribution &distribution) {
  const Fill fill = {static_cast<const uint64_t *>(call->inputs[0].data),
                     static_cast<const uint64_t *>(call->inputs[1].data), call->outputs[0].data,
                     static_cast<uint64_t *>(call->outputs[1].data), count_of(call->outputs[0])};
  const bool vector = stores == Stores::kVector && is_aligned(fill.output, kWidest);
  call->path = vector ? "16-byte stores" : "element stores";
  queue.launch(vector ? fill_chunks<Stores::kVector, Distribution>
                      : fill_chunks<Stores::kScalar, Distribution>,
               fill.count / kLanesOf<typename Distribution::Element> + 1, fill, distribution);
}

template <int kLanes>
__global__ void __launch_bounds__(kThreads)
    philox_blocks(const uint32_t *keys, const uint32_t *counters, uint32_t *output, uint64_t rows) {
  for (uint64_t row = thread_number(); row < rows; row += thread_count()) {
    Pack<Pack<uint32_t, kLanes>, 4 / kLanes> parts;
#pragma unroll
    for (int i = 0; i < 4; i += kLanes) parts.at[i] = load<kLanes>(counters + 4 * row + i);
    parts =
        bits_as<decltype(parts)>(philox(keys[2 * row], keys[2 * row + 1], bits_as<Block>(parts)));
#pragma unroll
    for (int i = 0; i < 4; i += kLanes) store(output + 4 * row + i, parts.at[i]);
  }
}

}  // namespace

void enqueue_fill(Queue &queue, karat_call *call, Stores stores) {
  const karat_random_params &params = call->params.random;
  const auto launch = [&](const auto &distribution) {
    launch_fill(queue, call, stores, distribution);
  };
  const auto integers = [&](auto word) {
    if (call->op == KARAT_RANDOM_BITS) return launch(Bits<decltype(word)>{});
    launch(Ranged<decltype(word)>(params));
  };
  const auto reals = [&](auto format) {
    if (call->op == KARAT_RANDOM_UNIFORM) return launch(Uniform<decltype(format)>{});
    if (call->op == KARAT_RANDOM_NORMAL) return launch(Normal<decltype(format), false>{});
    launch(Normal<decltype(format), true>{});
  };
  if (params.dtype == KARAT_I32 || params.dtype == KARAT_U32) return integers(uint32_t{});
  if (params.dtype == KARAT_I64 || params.dtype == KARAT_U64) return integers(uint64_t{});
  if (params.dtype == KARAT_F64) return reals(F64{});
  with_format(params.dtype, reals);
}

void enqueue_philox_block(Queue &queue, karat_call *call) {
  const auto *keys = static_cast<const uint32_t *>(call->inputs[0].data);
  const auto *counters = static_cast<const uint32_t *>(call->inputs[1].data);
  auto *output = static_cast<uint32_t *>(call->outputs[0].data);
  const uint64_t rows = count_of(call->outputs[0]) / 4;
  const bool vector = is_aligned(counters, kWidest) && is_aligned(output, kWidest);
  call->path = vector ? "16-byte stores" : "element stores";
  queue.launch(vector ? philox_blocks<4> : philox_blocks<1>, rows, keys, counters, output, rows);
}

}  // namespace karat_cuda
