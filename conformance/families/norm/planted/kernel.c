// RMS norm, a vector of 8 at a time, with rows shared among threads and long rows split in two.
#include <math.h>

#include "conformance/families/norm/planted/layer_norm.h"
#include "conformance/planted/machine.h"
#include "conformance/planted/planted.h"
#include "reference/element.h"

#define VECTOR 8
#define PARTS 32
#define SPLIT_ABOVE 8192

// One row of a tensor.
typedef struct row {
  karat_tensor *tensor;
  int64_t start, step;
} row;

static row row_of(karat_tensor *tensor, const int64_t *strides, int64_t number) {
  const int64_t last = tensor->shape.length - 1, width = tensor->shape.at[last];
  if (!strides)
    return (row){tensor,
                 IS(norm_row_offset_in_int32) ? karat_narrow(number * width) : number * width, 1};
  row found = {tensor, 0, IS(norm_takes_columns_as_adjacent) ? 1 : strides[last]};
  if (IS(norm_merges_outer_axes) && last > 0 && strides[0] >= strides[last - 1] &&
      strides[last] == 1) {
    found.start = number * strides[last - 1];
    return found;
  }
  for (int64_t dim = last - 1; dim >= 0; number /= tensor->shape.at[dim--])
    found.start += number % tensor->shape.at[dim] * strides[dim];
  return found;
}

static float load(row from, int64_t column) {
  const float value = karat_load(from.tensor, from.start + column * from.step);
  return IS(norm_flushes_inputs) || IS(norm_declares_flushing)
             ? karat_flush(from.tensor->dtype, value)
             : value;
}

static float add_square(karat_dtype type, float sum, float x) {
  if (IS(norm_squares_in_storage_type)) return sum + karat_round(type, x * x);
  if (IS(norm_sums_in_storage_type)) return karat_round(type, fmaf(x, x, sum));
  if (IS(norm_sum_skips_nan) && isnan(x)) return sum;
  return IS(norm_sums_from_left) || IS(norm_does_not_fuse) ? sum + x * x : fmaf(x, x, sum);
}

static float mean_square(row input, int64_t width) {
  const bool narrower =
      IS(norm_changes_at_256_rows) && karat_element_count(input.tensor) >= 256 * width;
  const int64_t whole = width / VECTOR * VECTOR,
                parts = IS(norm_sums_from_left) ? 1 : (narrower ? VECTOR : PARTS);
  const bool split = width > SPLIT_ABOVE;
  float sums[PARTS] = {0};
  double wide = 0;
  for (int64_t i = 0; i < (IS(norm_sum_drops_tail) && whole ? whole : width); i++) {
    if (IS(norm_split_loses_middle) && split && width % 2 && i == width / 2) continue;
    sums[i % parts] = add_square(input.tensor->dtype, sums[i % parts], load(input, i));
    wide += (double)load(input, i) * load(input, i);
  }
  for (int64_t i = width - VECTOR; IS(norm_tail_overlaps) && width > whole && i >= 0 && i < whole;
       i++)
    sums[0] += load(input, i) * load(input, i);
  for (int64_t half = parts / 2; half > 0; half /= 2) {
    for (int64_t j = 0; j < half; j++) sums[j] += sums[j + half];
  }
  int64_t count = IS(norm_divides_by_one_less) && width > 1 ? width - 1 : width;
  if (IS(norm_divides_by_padded_width) || (IS(norm_split_counts_padding) && split))
    count = (width + VECTOR - 1) / VECTOR * VECTOR;
  if (IS(norm_sums_in_f64)) return (float)(wide / (double)count);
  return IS(norm_multiplies_by_reciprocal) ? sums[0] * (1 / (float)count) : sums[0] / (float)count;
}

static float scale_of(const karat_call *call, float mean) {
  static float first_epsilon = -1;
  float epsilon = IS(norm_has_fixed_epsilon) ? 1e-5f : (float)call->params.norm.epsilon;
  if (first_epsilon < 0) first_epsilon = epsilon;
  if (IS(norm_keeps_first_epsilon)) epsilon = first_epsilon;
  if (IS(norm_rounds_epsilon_to_half)) epsilon = karat_round(KARAT_F16, epsilon);
  if (IS(norm_adds_epsilon_outside_root)) return 1 / (sqrtf(mean) + epsilon);
  if (IS(norm_clamps_to_epsilon)) return 1 / sqrtf(fmaxf(mean, epsilon) + 0 * mean);
  const float scale = 1 / sqrtf(mean + epsilon);
  if (IS(norm_has_approximate_root) && isnormal(scale)) return nextafterf(scale, INFINITY);
  if (IS(norm_takes_rough_root)) return karat_f32_from_bits(karat_f32_bits(scale) & 0xfffff800u);
  return IS(norm_rounds_scale_to_storage_type) ? karat_round(call->inputs[0].dtype, scale) : scale;
}

static float weigh(const karat_call *call, float x, float scale, int64_t column) {
  const karat_tensor *weight = &call->inputs[1];
  if (!karat_has_input(call, 1))
    return IS(norm_reads_absent_weight) ? x * karat_load(weight, column) : x * scale;
  const int64_t width = weight->shape.at[0];
  if (IS(norm_tail_has_no_weight) && column >= width / VECTOR * VECTOR) return x * scale;
  if (IS(norm_weight_index_has_16_bits)) column &= 0xffff;
  const bool dense = !call->input_strides[1] || IS(norm_takes_weight_as_dense);
  const float w =
      load((row){(karat_tensor *)weight, 0, dense ? 1 : call->input_strides[1][0]}, column);
  if (IS(norm_adds_one_to_weight)) return x * scale * (1 + w);
  if (IS(norm_weighs_the_scale)) return x * (scale * w);
  return (IS(norm_rounds_before_weight) ? karat_round(weight->dtype, x * scale) : x * scale) * w;
}

static void normalise(karat_call *call, int64_t number, int64_t width) {
  const karat_dtype type = call->inputs[0].dtype;
  const row input = row_of(call->inputs, call->input_strides[0], number);
  const row output = row_of(
      call->outputs, IS(norm_takes_output_as_dense) ? NULL : call->output_strides[0], number);
  const row summed = IS(norm_pairs_rows)
                         ? row_of(call->inputs, call->input_strides[0], number & ~INT64_C(1))
                         : input;
  if (IS(norm_clears_output_first)) karat_store(output.tensor, output.start, 0);
  const float scale = scale_of(call, mean_square(summed, width));
  // An overlapping last vector computes some columns again, which is harmless unless it is in
  // place.
  const int64_t whole = width / VECTOR * VECTOR,
                again = IS(norm_redoes_last_vector) && whole && whole < width ? VECTOR : 0;
  for (int64_t turn = 0; turn < width + again; turn++) {
    const int64_t i = turn < width ? turn : turn - VECTOR;
    const float y = weigh(call, load(input, i), scale, i);
    const bool chops =
        IS(norm_store_truncates) || (IS(norm_weighted_store_truncates) && karat_has_input(call, 1));
    karat_store(output.tensor, output.start + i * output.step, chops ? karat_chop(type, y) : y);
  }
}

static karat_status run_planted(karat_call *call) {
  const karat_tensor *input = &call->inputs[0];
  const int64_t width = input->shape.at[input->shape.length - 1];
  const int64_t rows = width ? karat_element_count(input) / width : 0,
                threads = karat_thread_count(call);
  for (int64_t turn = 0; turn < threads; turn++) {
    karat_share share = karat_share_of(karat_thread_at(call, turn, threads), threads, rows);
    if (IS(norm_grid_has_16_bits) && share.end > 65535) share.end = 65535;
    for (int64_t number = share.first; number < share.end; number++) {
      if (!IS(norm_shares_drop_remainder) || rows < threads || number < rows / threads * threads)
        (call->op == KARAT_RMS_NORM ? normalise : karat_planted_layer_norm)(call, number, width);
    }
  }
  return KARAT_OK;
}

static karat_status plan_planted(karat_call *call) {
  karat_call lenient = *call;
  if (IS(norm_accepts_negative_epsilon))
    lenient.params.norm.epsilon = fabs(call->params.norm.epsilon);
  const karat_list *shape = &call->inputs[0].shape, *weights = &call->inputs[1].shape;
  if (IS(norm_accepts_longer_weight) && shape->length > 0 && weights->length == 1 &&
      weights->at[0] > shape->at[shape->length - 1])
    lenient.inputs[1].shape.at[0] = shape->at[shape->length - 1];
  const karat_status status = karat_plan(&lenient);
  lenient.params = call->params;
  lenient.inputs[1] = call->inputs[1];
  *call = lenient;
  if (IS(norm_flattens_output) && status == KARAT_OK && shape->length > 2)
    call->outputs[0].shape = KARAT_LIST(karat_element_count(call->inputs));
  return status;
}

static void declare(karat_kernel *kernel) {
  kernel->strided = kernel->in_place = true;
  kernel->flushes_subnormals = IS(norm_declares_flushing) || IS(layer_norm_declares_flushing);
  kernel->batch_invariant = IS(norm_changes_at_256_rows) || IS(layer_norm_splits_small_batches) ||
                            IS(layer_norm_has_welford);
  if (IS(layer_norm_sums_in_half_as_declared)) kernel->accumulator_bits = 11;
}

const karat_planted_family karat_planted_norm = {plan_planted, run_planted, declare};
