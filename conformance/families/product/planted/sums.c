// The sum of one output: in the spec's order, in other orders, and on models of real hardware.
#include "conformance/families/product/planted/kernels.h"
#include "conformance/hardware/units.h"

#define VECTOR KARAT_PLANTED_VECTOR
#define SPLIT_ABOVE 2048
#define CACHE_BLOCK 256

typedef struct terms {
  const float *x, *w;
  int64_t count;
  karat_dtype type;
} terms;

static terms part_of(terms all, int64_t first, int64_t end) {
  return (terms){all.x + first, all.w + first, (end < all.count ? end : all.count) - first,
                 all.type};
}

KARAT_WITH_FMA static float chain(terms of, float sum) {
  for (int64_t i = 0; i < of.count; i++) sum = fmaf(of.x[i], of.w[i], sum);
  return sum;
}

// A variant of the hardware, and what it has to declare. The faults among them declare too little.
typedef struct hardware {
  karat_change_id change;
  karat_unit unit;
  int operand_bits, accumulator_bits;
  bool flushes;
} hardware;

#define ON(name, ...) \
  { KARAT_CHANGE_##name, .unit = __VA_ARGS__ }
static const hardware models[] = {ON(product_on_v100, KARAT_V100),
                                  ON(product_on_a100, KARAT_A100),
                                  ON(product_on_a100_in_tf32, KARAT_A100, .operand_bits = 11),
                                  ON(product_on_a100_in_half, KARAT_A100, .accumulator_bits = 11),
                                  ON(product_on_ada_in_fp8, KARAT_ADA, .accumulator_bits = 14),
                                  ON(product_on_h100, KARAT_H100),
                                  ON(product_on_h100_in_tf32, KARAT_H100, .operand_bits = 11),
                                  ON(product_on_h100_in_fp8, KARAT_H100, .accumulator_bits = 14),
                                  ON(product_on_b200, KARAT_B200),
                                  ON(product_on_mi200, KARAT_MI200, .flushes = true),
                                  ON(product_on_mi300, KARAT_MI300),
                                  ON(product_on_mi300_in_xf32, KARAT_MI300, .operand_bits = 11),
                                  ON(product_on_amx, KARAT_AMX, .flushes = true),
                                  ON(product_on_vdpbf16ps, KARAT_VDPBF16PS, .flushes = true),
                                  ON(product_on_bfdot, KARAT_BFDOT, .flushes = true),
                                  ON(product_on_bfdot_with_ebf, KARAT_BFDOT_EBF),
                                  ON(product_hides_tf32, KARAT_A100),
                                  ON(product_hides_hoppers_fp8, KARAT_H100),
                                  ON(product_hides_flushing, KARAT_AMX),
                                  ON(product_hides_half_unit, KARAT_A100)};

static const hardware *model(void) {
  static const hardware *found;
  static bool searched;
  for (size_t i = 0; !searched && i < sizeof models / sizeof *models; i++) {
    if (models[i].change == karat_planted) found = &models[i];
  }
  searched = true;
  return found;
}

void karat_planted_declare_arithmetic(karat_kernel *kernel) {
  if (model()) {
    kernel->operand_bits = model()->operand_bits;
    kernel->accumulator_bits = model()->accumulator_bits;
    kernel->flushes_subnormals = model()->flushes;
  }
  if (IS(product_declares_tf32_and_has_bf16) || IS(product_rounds_to_tf32_as_declared))
    kernel->operand_bits = 11;
  if (IS(product_declares_14_bits_and_has_half)) kernel->accumulator_bits = 14;
  if (IS(product_sums_in_half_as_declared)) kernel->accumulator_bits = 11;
  kernel->batch_invariant = IS(product_splits_by_batch_and_denies_it) ||
                            IS(product_adds_atomically_and_denies_it) ||
                            IS(product_changes_at_256_rows) ||
                            IS(product_tail_rows_have_other_lanes) || IS(product_has_lanes);
}

bool karat_planted_sum_has_bias(const karat_product *product) {
  const karat_call *call = product->call;
  return (model() || IS(product_starts_from_bias)) && !product->block &&
         call->inputs[1].dtype != KARAT_I8 &&
         (call->op == KARAT_CONV2D || (!karat_has_input(call, 3) && !karat_has_input(call, 4)));
}

static float keep_bits(float value, int bits, bool rounds) {
  const uint32_t all = karat_f32_bits(value);
  if (!isfinite(value)) return value;
  return karat_f32_from_bits((rounds ? karat_shift_rounding(all, 24 - bits) : all >> (24 - bits))
                             << (24 - bits));
}

// One step of a sum whose arithmetic is narrower or coarser than fma.
static float step(karat_dtype type, float x, float w, float sum) {
  if (IS(product_skips_zero_factors) && x == 0) return sum;
  if (IS(product_rounds_each_term)) return sum + karat_round(type, x * w);
  if (IS(product_rounds_to_tf32) || IS(product_rounds_to_tf32_as_declared))
    return sum + keep_bits(x, 11, true) * keep_bits(w, 11, true);
  if (IS(product_declares_tf32_and_has_bf16))
    return sum + keep_bits(x, 8, true) * keep_bits(w, 8, true);
  if (IS(product_has_two_bf16_parts)) return sum + keep_bits(x, 16, true) * keep_bits(w, 16, true);
  if (IS(product_weights_pass_through_bf16)) return sum + x * keep_bits(w, 8, true);
  if (IS(product_sums_in_20_bits)) return keep_bits(sum + x * w, 20, true);
  if (IS(product_sums_in_half) || IS(product_sums_lanes_in_half) ||
      IS(product_declares_14_bits_and_has_half) || IS(product_sums_in_half_as_declared))
    return karat_round(KARAT_F16, sum + x * w);
  if (IS(product_cuts_each_sum_off)) {
    const double exact = sum + (double)x * w;
    return fabsf((float)exact) > fabs(exact) && fabs(exact) < FLT_MAX ? nextafterf((float)exact, 0)
                                                                      : (float)exact;
  }
  return sum + x * w;
}

static float in_lanes(terms of, int lanes, float start) {
  float sums[4 * VECTOR] = {start};
  for (int64_t i = 0; i < of.count; i++)
    sums[i % lanes] = step(of.type, of.x[i], of.w[i], sums[i % lanes]);
  for (int half = lanes / 2; half > 0; half /= 2) {
    for (int j = 0; j < half; j++) sums[j] += sums[j + half];
  }
  return sums[0];
}

// So many parts of a sum, each for a block of threads.
static float in_parts(const karat_product *product, terms of, int64_t parts, karat_spot spot) {
  static int64_t calls;
  static float left_over;
  const int64_t each =
      IS(product_split_drops_remainder) ? of.count / parts : (of.count + parts - 1) / parts;
  const int64_t first = IS(product_adds_atomically_and_denies_it) ? calls++ / 7 : 0;
  float sum = IS(product_clears_partial_sums_once) ? left_over : 0;
  for (int64_t turn = 0; turn < parts; turn++) {
    const int64_t part = IS(product_split_clears_late) ? karat_thread_at(product->call, turn, parts)
                                                       : (turn + first) % parts;
    float partial = chain(part_of(of, part * each, (part + 1) * each), 0);
    if (IS(product_split_in_storage_type)) partial = karat_round(of.type, partial);
    if (IS(product_split_adds_bias_to_each) && part > 0)
      partial += (float)karat_bias_of(product, spot);
    sum = IS(product_split_clears_late) && part == 0 ? partial : sum + partial;
  }
  return left_over = sum;
}

static int64_t parts_for(const karat_product *product) {
  const int64_t rows = product->lines[KARAT_ROW];
  if (IS(product_splits_by_batch) || IS(product_splits_by_batch_and_denies_it))
    return rows <= 8 ? 8 : 2;
  if (IS(product_changes_at_256_rows)) return rows < 256 ? 4 : 2;
  const bool splits = IS(product_split_drops_remainder) || IS(product_split_in_storage_type) ||
                      IS(product_split_adds_bias_to_each) || IS(product_split_clears_late) ||
                      IS(product_clears_partial_sums_once);
  return IS(product_adds_atomically_and_denies_it) || (splits && product->depth > SPLIT_ABOVE) ? 4
                                                                                               : 1;
}

static float in_other_order(terms of, float start) {
  double wide = start;
  float by_sign[2] = {0};
  for (int64_t i = of.count; i-- > 0;) {
    wide += (double)of.x[i] * of.w[i];
    by_sign[IS(product_sums_each_sign_apart) && of.x[i] * of.w[i] < 0] += of.x[i] * of.w[i];
  }
  return IS(product_sums_in_f64) ? (float)wide : by_sign[0] + by_sign[1];
}

static float in_cache_blocks(terms of, karat_dtype output) {
  float sum = 0;
  for (int64_t first = 0; first < of.count; first += CACHE_BLOCK) {
    const terms block = part_of(of, first, first + CACHE_BLOCK);
    sum = chain(block, IS(product_last_cache_block_overwrites) && block.count < VECTOR
                           ? 0
                           : karat_round(output, sum));
  }
  return sum;
}

static int lanes_for(const karat_product *product, karat_spot spot) {
  if (IS(product_tail_rows_have_other_lanes))
    return spot.row >= product->lines[KARAT_ROW] / 4 * 4 ? 4 * VECTOR : VECTOR;
  if (IS(product_has_lanes) || IS(product_sums_lanes_in_half)) return 4 * VECTOR;
  return IS(product_does_not_fuse) || IS(product_skips_zero_factors) ||
         IS(product_rounds_each_term) || IS(product_rounds_to_tf32) ||
         IS(product_rounds_to_tf32_as_declared) || IS(product_declares_tf32_and_has_bf16) ||
         IS(product_has_two_bf16_parts) || IS(product_weights_pass_through_bf16) ||
         IS(product_sums_in_20_bits) || IS(product_sums_in_half) ||
         IS(product_declares_14_bits_and_has_half) || IS(product_sums_in_half_as_declared) ||
         IS(product_cuts_each_sum_off);
}

static float sum_of_terms(const karat_product *product, terms of, karat_spot spot) {
  const float start = karat_planted_sum_has_bias(product) ? (float)karat_bias_of(product, spot) : 0;
  const int64_t whole = of.count / VECTOR * VECTOR, parts = parts_for(product);
  if (IS(product_drops_tail_of_sum) && whole) of.count = whole;
  if (IS(matmul_loads_past_last_weight)) of.count = (of.count + VECTOR - 1) / VECTOR * VECTOR;
  if (IS(product_tail_of_sum_overlaps) && whole && whole < of.count)
    return chain(part_of(of, of.count - VECTOR, of.count), chain(part_of(of, 0, whole), 0));
  if (model() && karat_unit_takes(model()->unit, of.type)) {
    return (IS(product_on_a100_in_half) || IS(product_hides_half_unit)) && of.type == KARAT_F16
               ? karat_unit_dot_in_half(model()->unit, of.x, of.w, of.count, start)
               : karat_unit_dot(model()->unit, of.type, of.x, of.w, of.count, start);
  }
  if (parts > 1) return in_parts(product, of, parts, spot);
  if (IS(product_sums_in_f64) || IS(product_sums_each_sign_apart)) return in_other_order(of, start);
  if (IS(product_cache_blocks_meet_in_output))
    return in_cache_blocks(of, product->call->outputs[0].dtype);
  if (IS(product_last_cache_block_overwrites)) return in_cache_blocks(of, KARAT_F32);
  const int lanes = lanes_for(product, spot);
  return lanes ? in_lanes(of, lanes, start) : chain(of, start);
}

// A block as a kernel takes it that dequantises the weights first.
static float add_dequantised(const karat_product *product, terms of, float scale, float sum) {
  const float g = karat_output_scale(product, KARAT_ROW, (karat_spot){0});
  const karat_dtype storage = karat_is_float(of.type) ? of.type : KARAT_F32;
  for (int64_t i = 0; i < of.count; i++) {
    const float weight = IS(quantized_matmul_rounds_scale_and_weight) &&
                                 product->formats[KARAT_COLUMN] >= KARAT_NVFP4
                             ? of.w[i] * karat_round(storage, scale * g)
                             : of.w[i] * scale * g;
    sum += of.x[i] *
           karat_round(IS(quantized_matmul_weights_in_fp8) ? KARAT_F8_E5M2 : storage, weight);
  }
  return sum;
}

static float block_sum(const karat_product *product, terms of) {
  if (IS(quantized_matmul_has_an_offset) && product->formats[KARAT_COLUMN] == KARAT_Q4_0) {
    float codes = 0, plain = 0;
    for (int64_t i = 0; i < of.count; i++) codes += of.x[i] * (of.w[i] + 8), plain += of.x[i];
    return codes - 8 * plain;
  }
  const float sum = chain(of, 0);
  if (IS(quantized_matmul_block_sum_in_16_bits) && of.type == KARAT_I8)
    return (float)(((int)sum + 32768 * 65) % 65536 - 32768);
  return IS(quantized_matmul_block_sum_in_half) ? karat_round(KARAT_F16, sum) : sum;
}

static float sum_of_blocks(const karat_product *product, terms all, karat_packed row,
                           karat_packed column) {
  const int64_t length = product->block;
  int64_t blocks = all.count / length;
  if (IS(quantized_matmul_takes_whole_tiles) && all.count > 64)
    blocks = all.count / 64 * 64 / length;
  const bool first = IS(quantized_matmul_rounds_weights) ||
                     IS(quantized_matmul_rounds_scale_and_weight) ||
                     IS(quantized_matmul_weights_in_fp8);
  float sum = 0;
  for (int64_t block = 0; block < blocks; block++) {
    const terms of = part_of(all, block * length, (block + 1) * length);
    const float scale = row.scales[block] * column.scales[block];
    sum = first ? add_dequantised(product, of, scale, sum)
                : fmaf(block_sum(product, of),
                       IS(quantized_matmul_scales_meet_in_half) ? karat_round(KARAT_F16, scale)
                                                                : scale,
                       sum);
    if (IS(quantized_matmul_sums_blocks_in_storage_type))
      sum = karat_round(product->call->outputs[0].dtype, sum);
  }
  return first ? sum / karat_output_scale(product, KARAT_ROW, (karat_spot){0}) : sum;
}

float karat_planted_sum(const karat_product *product, karat_packed row, karat_packed column,
                        karat_spot spot) {
  const terms all = {row.factors, column.factors, product->depth, product->call->inputs[0].dtype};
  return product->block ? sum_of_blocks(product, all, row, column)
                        : sum_of_terms(product, all, spot);
}

int32_t karat_planted_integer_sum(const karat_product *product, karat_packed row,
                                  karat_packed column) {
  const terms all = {row.factors, column.factors, product->depth, KARAT_F32};
  const int64_t count = IS(product_drops_tail_of_integers) && all.count > VECTOR
                            ? all.count / VECTOR * VECTOR
                            : all.count;
  if (IS(product_sums_integers_in_f32)) return (int32_t)chain(all, 0);
  int64_t sum = 0;
  for (int64_t i = 0; i < count; i += 2) {
    int32_t pair = (int32_t)(all.x[i] * all.w[i]) +
                   (i + 1 < count ? (int32_t)(all.x[i + 1] * all.w[i + 1]) : 0);
    if (IS(product_pairs_saturate))
      pair = pair > INT16_MAX ? INT16_MAX : (pair < INT16_MIN ? INT16_MIN : pair);
    if (IS(product_moves_sign_to_weight) && all.x[i] < 0 && all.w[i] == -128)
      pair -= 2 * (int32_t)(all.x[i] * all.w[i]);
    sum += pair;
  }
  return (int32_t)karat_narrow(sum);
}
