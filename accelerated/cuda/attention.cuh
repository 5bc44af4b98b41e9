// What the attention kernels share: where queries and keys lie, and the arithmetic of one query. A
// row is one head of one token, and tokens are numbered through all the sequences.
#ifndef KARAT_ACCELERATED_CUDA_ATTENTION_CUH_
#define KARAT_ACCELERATED_CUDA_ATTENTION_CUH_

#include "accelerated/cuda/divisor.cuh"
#include "accelerated/cuda/elementary.cuh"
#include "accelerated/cuda/families.cuh"
#include "accelerated/cuda/quads.cuh"
#include "accelerated/cuda/warp.cuh"

namespace karat_cuda {

constexpr unsigned kKeys = 128;  // Of a block (ATT-5).

// The weight of a key that takes no part. No exponential is -0.
constexpr uint32_t kNoPart = 0x80000000;
__device__ inline bool takes_part(float weight) { return __float_as_uint(weight) != kNoPart; }

struct Sequence {
  uint64_t number, first_token, queries, keys;
};

struct KeyRange {
  uint64_t first, end;  // It is empty unless first < end.

  // Its part of the block that begins at `start`, counted from there.
  __device__ unsigned first_in(uint64_t start) const { return count_within(start, kKeys, first); }
  __device__ unsigned end_in(uint64_t start) const { return count_within(start, kKeys, end); }
};

// ATT-6's m and l.
struct Running {
  float largest, sum;

  struct Factors {
    float kept, added;

    __device__ float apply(float total, float block) const {
      return __fmaf_rn(block, added, total * kept);
    }
  };

  // A block in which no key takes part has only zeros, and changes nothing.
  __device__ Factors merge(const Exponentials &math, const Running &block) {
    if (block.sum == 0) return {1, 0};
    const float top = block.largest > largest ? block.largest : largest;
    const Factors factors = {math.exp(largest - top), math.exp(block.largest - top)};
    *this = {top, factors.apply(sum, block.sum)};
    return factors;
  }
};

struct Attention {
  Untyped q, k, v;
  karat_dtype dtype;
  const void *mask;  // This and the next four may be null.
  const float *sinks;
  const int32_t *key_lengths, *page_table, *query_starts;
  void *output;
  float *lse;  // May be null.
  uint64_t sequences, tokens, heads, depth, value_depth;
  uint64_t queries;     // Of each sequence, without pages.
  uint64_t most_pages;  // Without a table, each sequence is one page.
  Divisor key_heads, group, page_size;
  uint64_t mask_pitches[4];
  karat_causal causal;
  int64_t window;
  float scale, softcap, inverse_softcap, v_scale;
  Exponentials math;

  explicit Attention(const karat_call *call);

  __device__ uint64_t first_token(uint64_t sequence) const {
    return query_starts != nullptr ? static_cast<uint64_t>(query_starts[sequence])
                                   : sequence * queries;
  }

  // The last sequence whose `start(number)` is at most `place`.
  template <typename Start>
  __device__ Sequence find_sequence(uint64_t place, const Start &start) const {
    uint64_t number = 0;
    for (uint64_t end = sequences; end - number > 1;) {
      const uint64_t middle = (number + end) / 2;
      if (start(middle) <= place) {
        number = middle;
      } else {
        end = middle;
      }
    }
    return {number, first_token(number), first_token(number + 1) - first_token(number),
            key_lengths != nullptr ? static_cast<uint64_t>(key_lengths[number]) : page_size.by};
  }

  __device__ Sequence sequence_of(uint64_t token) const {
    return find_sequence(token, [&](uint64_t number) { return first_token(number); });
  }

  // In `q`, `output` and `lse`.
  __device__ uint64_t query_row(const Sequence &of, uint64_t head, uint64_t query) const {
    return query_starts != nullptr ? (of.first_token + query) * heads + head
                                   : (of.number * heads + head) * queries + query;
  }

  // In `k` and `v` (ATT-1 and ATT-2).
  __device__ uint64_t key_row(const Sequence &of, uint64_t key_head, uint64_t key) const {
    if (query_starts == nullptr) return (of.number * key_heads.by + key_head) * page_size.by + key;
    const auto [entry, slot] = page_size.divide(key);
    const auto page = static_cast<uint64_t>(page_table[of.number * most_pages + entry]);
    return (page * page_size.by + slot) * key_heads.by + key_head;
  }

  // ATT-3. Neither end falls as the query rises.
  __device__ KeyRange visible(const Sequence &of, uint64_t query) const {
    if (causal == KARAT_CAUSAL_NONE) return {0, of.keys};
    const auto next = static_cast<int64_t>(
        query + 1 + (causal == KARAT_CAUSAL_BOTTOM_RIGHT ? of.keys - of.queries : 0));
    return {window > 0 && next > window ? static_cast<uint64_t>(next - window) : 0,
            next > 0 ? at_most(static_cast<uint64_t>(next), of.keys) : 0};
  }

  // ATT-4 and ATT-5, for a thread's share of a query's block: the keys `lane + i * kLanes`, counted
  // from `start`. Turns their dot products into weights. All of the warp must take part.
  template <unsigned kLanes, unsigned kCount>
  __device__ Running weigh(const Sequence &of, uint64_t head, uint64_t query, KeyRange seen,
                           uint64_t start, float (&scores)[kCount]) const {
    static_assert(kLanes * kCount == kKeys);
    const unsigned lane = threadIdx.x % kLanes, first = seen.first_in(start),
                   end = seen.end_in(start);
    const auto is_seen = [&](unsigned i) {
      return lane + i * kLanes >= first && lane + i * kLanes < end;
    };
#pragma unroll
    for (float &score : scores) score *= scale;
    if (softcap != 0) {
#pragma unroll
      for (float &score : scores) score = softcap * math.tanh(score * inverse_softcap);
    }
    if (mask != nullptr) {
      const uint64_t row =
          of.number * mask_pitches[0] + head * mask_pitches[1] + query * mask_pitches[2];
#pragma unroll
      for (unsigned i = 0; i < kCount; i++) {
        if (is_seen(i))
          scores[i] +=
              load_floats<1>(dtype, mask, row + (start + (lane + i * kLanes)) * mask_pitches[3])
                  .at[0];
      }
    }
    float largest = -INFINITY;
#pragma unroll
    for (unsigned i = 0; i < kCount; i++) {
      if (!is_seen(i)) scores[i] = -INFINITY;
      largest = max(largest, scores[i]);
    }
    largest = largest_across(largest, kLanes);
    float parts[kWarp / kLanes] = {};
#pragma unroll
    for (unsigned i = 0; i < kCount; i++) {
      scores[i] = scores[i] == -INFINITY ? __uint_as_float(kNoPart) : math.exp(scores[i] - largest);
      parts[i % (kWarp / kLanes)] += scores[i];
    }
    if constexpr (kLanes < kWarp) parts[0] += parts[1];
    return {largest, sum_across(parts[0], kLanes)};
  }

  // ATT-7.
  __device__ Running begin(uint64_t head) const {
    const float sink = sinks != nullptr ? sinks[head] : -INFINITY;
    return {sink, sink == -INFINITY ? 0.0f : 1.0f};
  }

  // ATT-6 and ATT-10: what the weighted sums are multiplied by.
  __device__ float factor(const Running &total) const {
    return total.sum == 0 ? 0 : __fdiv_rn(v_scale, total.sum);
  }

  __device__ void put_output(uint64_t row, uint64_t column, float sum, float factor) const {
    if (column < value_depth)
      store_floats(dtype, output, row * value_depth + column, filled<1>(__fmaf_rn(sum, factor, 0)));
  }

  // ATT-11.
  __device__ void put_lse(uint64_t row, const Running &total) const {
    if (lse != nullptr) lse[row] = total.sum == 0 ? -INFINITY : total.largest + math.log(total.sum);
  }
};

// Each of the two ways returns its path. The second needs this much scratch.
const char *attend_in_tiles(Queue &queue, const Attention &call);
double split_scratch_bytes(const Attention &call);
const char *attend_in_splits(Queue &queue, const Attention &call, void *scratch);

}  // namespace karat_cuda

#endif  // KARAT_ACCELERATED_CUDA_ATTENTION_CUH_
