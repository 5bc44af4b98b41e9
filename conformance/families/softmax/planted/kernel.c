// Softmax, in three passes or with an online sum.
#include <stdlib.h>

#include "conformance/planted/functions.h"
#include "conformance/planted/planted.h"
#include "reference/element.h"
#include "reference/numerics/parts.h"

#define VECTOR 8
#define TILE 64
#define SPLIT 4096

typedef struct row {
  karat_dtype type;
  float *scores;  // With room for a vector more.
  int64_t width;
  float largest, sum;
} row;

static bool in_base_2(void) { return IS(softmax_works_in_base_2) || IS(softmax_has_whole_maximum); }

static inline float exponential(float x) {
  if (karat_planted == KARAT_UNCHANGED) return karat_exp_f32(x);
  if (in_base_2()) return karat_approximate_exp2(x);
  if (IS(softmax_exp_is_rough) || IS(softmax_declares_rough_exp))
    return karat_cubic_exp2(x * KARAT_LOG2E);
  if (IS(softmax_exp_is_not_clamped) && x < -100 && x > -1e6f)
    return karat_reduce(x * KARAT_LOG2E).power;
  if (IS(softmax_exp_stops_at_minus_20) && x < -20 && isfinite(x)) x = -20;
  return x > 0 || IS(softmax_sums_from_left) ? expf(x) : karat_exp_f32(x);
}

static float largest_of(const float *scores, int64_t count, float largest) {
  for (int64_t i = 0; i < count; i++) largest = scores[i] > largest ? scores[i] : largest;
  return largest;
}

KARAT_WITH_FMA static float sum_of(const row *of, int64_t first, int64_t end, float largest) {
  float parts[KARAT_PARTS_OF_SUM] = {0};
  for (int64_t i = first; i < end; i++) {
    float *part = &parts[IS(softmax_sums_from_left) || in_base_2() ? 0 : i % KARAT_PARTS_OF_SUM];
    if (!IS(softmax_skips_nan) || !isnan(of->scores[i]))
      *part += exponential(of->scores[i] - largest);
    if (IS(softmax_sums_in_storage_type)) *part = karat_round(of->type, *part);
  }
  return karat_add_parts(parts);
}

static void sum_online(row *of, int64_t tile) {
  of->largest = -INFINITY, of->sum = 0;
  for (int64_t first = 0; first < of->width; first += tile) {
    const int64_t count = of->width - first < tile ? of->width - first : tile;
    const float largest = largest_of(of->scores + first, count, of->largest),
                base = largest == -INFINITY && !IS(softmax_online_meets_empty_tile) ? 0 : largest,
                part = sum_of(of, first, first + count, base);
    if (!IS(softmax_online_forgets_rescale) || count == tile)
      of->sum *= exponential(of->largest - base);
    of->sum += IS(softmax_split_sums_in_bf16) ? karat_round(KARAT_BF16, part) : part;
    of->largest = largest;
  }
}

static void sum_in_passes(row *of, float scale) {
  const int64_t whole = of->width / VECTOR * VECTOR;
  int64_t count = of->width;
  while (IS(softmax_pads_with_zeros) && count % VECTOR) of->scores[count++] = 0;
  const float start = IS(softmax_maximum_starts_at_minus_10000) ? -10000 : -INFINITY;
  of->largest = largest_of(of->scores, IS(softmax_maximum_drops_tail) && whole ? whole : count,
                           IS(softmax_maximum_starts_at_zero) ? 0 : start);
  if (IS(softmax_has_no_maximum)) of->largest = 0;
  if (IS(softmax_maximum_is_unscaled) && scale > 0) of->largest /= scale;
  if (IS(softmax_has_whole_maximum)) of->largest = ceilf(of->largest);
  if (IS(softmax_split_drops_last) && count > 65536) count = count / SPLIT * SPLIT;
  of->sum = sum_of(of, 0, count, of->largest) + (IS(softmax_adds_epsilon) ? 1e-4f : 0);
}

static int64_t online_tile(int64_t rows, int64_t width) {
  if (IS(softmax_is_online_by_element)) return 1;
  if (IS(softmax_split_sums_in_bf16)) return width > 8192 ? SPLIT : 0;
  return IS(softmax_is_online_in_tiles) || IS(softmax_online_forgets_rescale) ||
                 IS(softmax_online_meets_empty_tile) ||
                 (IS(softmax_splits_small_batches) && rows < 8)
             ? TILE
             : 0;
}

static inline float result_of(const row *of, float score, float log_sum, bool logs) {
  const float below = score - of->largest;
  if (IS(softmax_empty_row_gives_zeros) && of->largest == -INFINITY) return logs ? -INFINITY : 0;
  if (IS(softmax_goes_through_lse))
    return logs ? score - (of->largest + log_sum) : expf(score - (of->largest + log_sum));
  if (logs && !IS(softmax_takes_log_of_probability))
    return (in_base_2() ? below / KARAT_LOG2E : below) - log_sum;
  const float term = IS(softmax_stores_exponentials) || IS(softmax_declares_narrow_steps)
                         ? karat_round(of->type, exponential(below))
                         : exponential(below),
              share = IS(softmax_sums_from_left) ? term / of->sum : term * (1 / of->sum);
  return logs ? logf(share) : share;
}

KARAT_WITH_FMA static void run_row(karat_call *call, row *of, int64_t number, int64_t rows) {
  const float scale = (float)call->params.softmax.scale, earlier_sum = of->sum;
  const int64_t size = (int64_t)karat_dtype_size(call->inputs[0].dtype);
  const int64_t start = IS(softmax_row_offset_in_uint32)
                            ? (uint32_t)(number * of->width * size) / size
                            : number * of->width;
  for (int64_t i = 0; i < of->width; i++) {
    of->scores[i] =
        karat_load_input(call, 0, start + i) * (in_base_2() ? scale * KARAT_LOG2E : scale);
    if (IS(softmax_scales_in_storage_type) || IS(softmax_declares_narrow_steps))
      of->scores[i] = karat_round(of->type, of->scores[i]);
  }
  if (online_tile(rows, of->width)) {
    sum_online(of, online_tile(rows, of->width));
  } else {
    sum_in_passes(of, scale);
  }
  if (IS(softmax_pairs_rows) && number % 2) of->sum = earlier_sum;
  float log_sum =
      isnormal(of->sum) && !IS(softmax_sums_from_left) ? karat_log_f32(of->sum) : logf(of->sum);
  if (IS(softmax_log_is_in_base_2)) log_sum *= KARAT_LOG2E;
  for (int64_t i = 0; i < of->width; i++) {
    const float y = result_of(of, of->scores[i], log_sum, call->params.softmax.log);
    karat_store_output(call, 0, start + i,
                       IS(softmax_store_truncates) ? karat_chop(of->type, y) : y);
  }
}

static karat_status run_planted(karat_call *call) {
  const karat_tensor *input = &call->inputs[0];
  if (karat_element_count(input) == 0) return KARAT_OK;
  const int64_t width = input->shape.at[input->shape.length - 1],
                rows = karat_element_count(input) / width;
  row each = {input->dtype, calloc((size_t)width + VECTOR, sizeof(float)), .width = width};
  if (!each.scores) return KARAT_FAILED;
  for (int64_t number = 0; number < rows && (number < 65535 || !IS(softmax_grid_has_16_bits));
       number++)
    run_row(call, &each, number, rows);
  free(each.scores);
  return KARAT_OK;
}

static karat_status plan_planted(karat_call *call) {
  const double scale = call->params.softmax.scale;
  if (IS(softmax_accepts_infinite_scale) && isinf(scale)) call->params.softmax.scale = 1;
  const karat_status status = karat_plan(call);
  call->params.softmax.scale = scale;
  return status;
}

static void declare(karat_kernel *kernel) {
  kernel->strided = kernel->in_place = true;
  kernel->batch_invariant = IS(softmax_splits_small_batches) || IS(softmax_is_online_in_tiles);
  if (IS(softmax_declares_rough_exp)) kernel->function_bits = 13;
  if (IS(softmax_declares_narrow_steps)) kernel->operand_bits = 8;
}

const karat_planted_family karat_planted_softmax = {plan_planted, run_planted, declare};
