// The planted port's fills: a grid of threads strides over batches of groups.
#include "conformance/families/random/planted/kernel.h"

#include <string.h>

#include "conformance/planted/machine.h"
#include "conformance/planted/planted.h"

#define BATCH 16           // Groups that one vector holds.
#define THREADS_A_CORE 32  // Of the simulated grid.

static karat_status plan_planted(karat_call *call) {
  karat_random_params *params = &call->params.random;
  if (call->op == KARAT_PHILOX_BLOCK) {
    if (IS(rows_of_keys_unchecked)) call->inputs[0].shape.at[0] = call->inputs[1].shape.at[0];
    return karat_plan(call);
  }
  const int64_t count = karat_element_count(&(karat_tensor){.shape = params->shape});
  if (IS(only_product_of_extents_checked) && params->shape.length == 2 && params->shape.at[0] < 0)
    params->shape = KARAT_LIST(count);
  if (IS(size_wraps_to_zero) && count == 0 && params->shape.at[0] > INT32_MAX)
    params->shape.at[0] = 0;
  if (IS(i32_limits_cut) && params->dtype == KARAT_I32)
    params->maxval = karat_narrow(params->maxval);
  if (IS(equal_limits_accepted) && params->minval == params->maxval && params->maxval < INT32_MAX)
    params->maxval++;
  if (IS(empty_range_on_empty_output) && params->minval >= params->maxval &&
      call->op == KARAT_RANDOM_INT)
    return KARAT_EMPTY_RANGE;
  return karat_plan(call);
}

static karat_status run_blocks(karat_call *call) {
  const uint32_t *keys = call->inputs[0].data;
  const karat_block *counters = call->inputs[1].data;
  const int64_t rows = call->outputs[0].shape.at[0], whole = rows / BATCH * BATCH;
  if (IS(blocks_assume_aligned_counters) && whole) karat_require_aligned(counters, 16);
  for (int64_t row = 0; row < (IS(blocks_have_no_tail) && whole ? whole : rows); row++) {
    const int64_t key = IS(blocks_share_batch_key) && row < whole ? row / BATCH * BATCH : row;
    ((karat_block *)call->outputs[0].data)[row] =
        karat_planted_philox(keys[2 * key], keys[2 * key + 1], counters[row]);
  }
  return KARAT_OK;
}

static karat_stream skip(karat_stream stream, uint64_t groups, uint32_t spacing) {
  karat_stream later = karat_stream_skip(stream, groups, spacing);
  if (IS(counter_has_32_bits))
    later = (karat_stream){stream.key, stream.low >> 32 << 32 | (uint32_t)later.low, stream.high};
  if (IS(counter_has_64_bits)) later.high = stream.high;
  if (IS(counter_has_96_bits)) later.high = stream.high >> 32 << 32 | (uint32_t)later.high;
  if (IS(carry_by_signed_comparison))
    later.high = stream.high + ((int64_t)later.low < (int64_t)stream.low);
  return later;
}

static karat_stream stream_at(const karat_call *call, int64_t group, int64_t groups) {
  karat_stream start = karat_stream_of(call);
  const uint32_t spacing = IS(f64_groups_256_apart) && call->op == KARAT_RANDOM_TRUNCATED_NORMAL
                               ? 256
                               : karat_group_spacing(call);
  if (IS(counter_halves_swapped)) start = (karat_stream){start.key, start.high, start.low};
  if (IS(counter_assumed_multiple_of_4)) start.low &= ~UINT64_C(3);
  if (IS(threaded_fill_loses_carry) && groups > 16384)
    return (karat_stream){start.key, start.low + (uint64_t)group * spacing, start.high};
  if (!IS(batch_loses_carry) && !IS(last_lane_loses_carry))
    return skip(start, (uint64_t)group, spacing);

  const int64_t lane =
      group >= groups / BATCH * BATCH || (IS(last_lane_loses_carry) && group % BATCH < BATCH - 1)
          ? 0
          : (IS(batch_loses_carry) ? group % BATCH : 1);
  karat_stream stream = skip(start, (uint64_t)(group - lane), spacing);
  stream.low = stream.low >> 32 << 32 | (uint32_t)(stream.low + (uint64_t)lane * spacing);
  return stream;
}

// Puts group `source` of the stream in the place of group `target`.
static void store_group(karat_call *call, int64_t count, int64_t source, int64_t target) {
  const size_t size = karat_dtype_size(call->params.random.dtype);
  const int64_t length = karat_group_size(call->params.random.dtype),
                groups = (count + length - 1) / length;
  const int64_t kept = count - target * length < length ? count - target * length : length;
  uint64_t values[4];
  karat_planted_group(call, stream_at(call, source, groups),
                      target < count / length / BATCH * BATCH, values);

  int64_t offset =
      (IS(fill_offset_in_int32) ? karat_narrow(target * length) : target * length) * (int64_t)size;
  if (IS(fill_byte_offset_in_uint32)) offset &= UINT32_MAX;
  char *to = (char *)call->outputs[0].data + offset;
  if (kept == length && IS(fill_stores_vector_misaligned))
    karat_require_aligned(to, size * (size_t)length);
  if (kept < length && IS(partial_group_dropped)) return;
  for (int64_t i = 0; i < kept; i++) {
    const int64_t value = IS(partial_group_takes_last_values) ? i + length - kept : i;
    memcpy(to + (size_t)i * size, &values[value], size);
  }
}

static void run_grid(karat_call *call, int64_t count) {
  const int64_t length = karat_group_size(call->params.random.dtype);
  int64_t groups = (count + length - 1) / length;
  if (IS(block_count_rounded_up_in_int32) && karat_narrow(count + 255) < 0) groups = 0;
  if (IS(full_last_tile_dropped) && count >= 2048 && count % 2048 == 0) groups -= 2048 / length;
  if (IS(grid_capped_without_loop) && groups > INT64_C(65535) * 8) groups = INT64_C(65535) * 8;
  const int64_t threads = karat_thread_count(call) * THREADS_A_CORE;
  const karat_list *shape = &call->params.random.shape;
  // Within a pass the threads take their turns; the passes follow one another.
  for (int64_t pass = 0; pass * (threads - 1) < groups; pass++) {
    for (int64_t turn = 0; turn < threads; turn++) {
      const int64_t thread = karat_thread_at(call, turn, threads);
      int64_t source = pass * threads + thread;
      const int64_t target = IS(grid_stride_one_group_short) ? source - pass : source;
      if (target >= groups) continue;
      if (IS(stream_from_thread_number))
        source = thread * ((groups + threads - 1) / threads) + pass;
      if (IS(rank_5_repeats) && shape->length >= 5) source %= count / shape->at[0] / length + 1;
      if (IS(peeled_head_shifts_stream) && target > 0)
        source += (uintptr_t)call->outputs[0].data % 16 != 0;
      store_group(call, count, source, target);
    }
  }
}

// As if the second normal of the last pair, dropped then, were the first one now.
static void use_spare(karat_call *call, int64_t count) {
  static uint64_t spare;
  static bool has_spare;
  const int64_t length = karat_group_size(call->params.random.dtype);
  if (has_spare) memcpy(call->outputs[0].data, &spare, karat_dtype_size(call->params.random.dtype));
  uint64_t values[4];
  karat_planted_group(call, stream_at(call, count / length, count), false, values);
  spare = values[count % length];
  has_spare = count % 2;
}

static karat_status run_planted(karat_call *call) {
  if (call->op == KARAT_PHILOX_BLOCK) return run_blocks(call);
  const int64_t count = karat_element_count(&call->outputs[0]);
  run_grid(call, count);
  if (IS(spare_normal_kept) && count > 0) use_spare(call, count);

  uint64_t *counter = call->outputs[1].data;
  if (!counter || (IS(empty_fill_leaves_counter_unset) && count == 0)) return KARAT_OK;
  const karat_stream start = karat_stream_of(call);
  const karat_stream end =
      IS(counter_advanced_too_little)
          ? skip(start, (uint64_t)(count + 3) / 4, 1)
          : karat_stream_skip(start, (uint64_t)count, KARAT_RESERVED_PER_VALUE);
  counter[0] =
      IS(counter_advance_in_32_bits) ? start.low + (uint32_t)(end.low - start.low) : end.low;
  counter[1] = IS(next_counter_loses_carry) ? start.high : end.high;
  return KARAT_OK;
}

const karat_planted_family karat_planted_random = {plan_planted, run_planted, NULL};
