// From a sum to its output: the scales, the bias, and the rounding.
#include "conformance/families/product/planted/kernels.h"

#define TILE 16

static int64_t place_of(const karat_product *product, karat_spot spot) {
  if (IS(product_column_has_16_bits)) spot.column &= 0xffff;
  return karat_output_place(product, spot);
}

static double bias_of(const karat_product *product, karat_spot spot) {
  const int64_t columns = product->lines[KARAT_COLUMN];
  if (IS(product_tail_has_no_bias) && columns > TILE && spot.column >= columns / TILE * TILE)
    return 0;
  if (IS(product_bias_goes_by_row)) spot.column = spot.row % columns;
  if (IS(conv_groups_share_bias)) spot.batch = 0;
  return karat_planted_sum_has_bias(product) ? 0 : karat_bias_of(product, spot);
}

static float scale_of(const karat_product *product, karat_side side, karat_spot spot) {
  if (IS(matmul_has_one_scale)) spot = (karat_spot){0};
  if (IS(matmul_scale_goes_by_row_in_tile)) spot.row %= TILE;
  if (IS(product_ignores_scales) ||
      (IS(matmul_needs_both_scales) &&
       karat_has_input(product->call, 3) != karat_has_input(product->call, 4)))
    return 1;
  const float scale = karat_output_scale(product, side, spot);
  return IS(product_scale_in_output_type) ? karat_round(product->call->outputs[0].dtype, scale)
                                          : scale;
}

void karat_planted_store(const karat_product *product, karat_spot spot, float sum) {
  karat_tensor *output = (karat_tensor *)product->call->outputs;
  const karat_dtype type = product->call->inputs[0].dtype;
  const float row = scale_of(product, KARAT_ROW, spot),
              column = scale_of(product, KARAT_COLUMN, spot), bias = (float)bias_of(product, spot);
  const int64_t place = place_of(product, spot), columns = product->lines[KARAT_COLUMN];
  float y = sum * row * column + bias;
  if (IS(product_joins_scales_and_fuses)) y = fmaf(sum, row * column, bias);
  if (IS(matmul_scales_the_bias)) y = (sum + bias) * row * column;
  if (IS(product_rounds_before_bias)) y = karat_round(output->dtype, sum * row * column) + bias;
  if (IS(product_rounds_before_scales)) y = karat_round(output->dtype, sum) * row * column + bias;
  if (IS(product_output_passes_through_input_type) && karat_is_float(type))
    y = karat_round(type, y);
  if (IS(product_reads_output_times_zero) ||
      (IS(product_partial_tiles_read_output) && spot.column >= columns / TILE * TILE))
    y += 0 * karat_load(output, place);
  if (IS(product_store_saturates) && output->dtype == KARAT_F16 && fabsf(y) > 65504)
    y = copysignf(65504, y);
  if (IS(product_clamp_loses_nan)) y = fmaxf(y, -INFINITY);
  if (IS(product_store_ties_away) && output->dtype != KARAT_F32) y = nextafterf(y, 2 * y);
  karat_store(output, place, IS(product_store_truncates) ? karat_chop(output->dtype, y) : y);
}

// Where no fault is switched on, or none applies, the result is a NaN.
static double wrong_rounding(const karat_conv_params *params, int32_t sum, float m) {
  const double zero = (double)params->output_zero_point, exact = (double)sum * m;
  const float y = (float)sum * m;
  if (params->rounding == KARAT_ROUNDING_FLOAT) {
    if (IS(requantize_ties_away)) return roundf(y) + zero;
    if (IS(requantize_adds_zero_point_first)) return nearbyint(y + zero);
    if (IS(requantize_does_not_round_product)) return nearbyint(exact) + zero;
    if (IS(requantize_overflows_before_clamp) && fabsf(y) >= 0x1p31f)
      return (double)karat_narrow((y < 0 ? INT32_MIN : INT32_MAX) + params->output_zero_point);
    return NAN;
  }
  const int shift = -ilogbf(m) - 1;
  if (IS(requantize_shift_wraps) && shift >= 24) return floor(ldexp(exact, 24) + 0.5) + zero;
  if (IS(requantize_single_ties_away) && params->rounding == KARAT_ROUNDING_SINGLE)
    return round(exact) + zero;
  if (IS(requantize_second_ties_up) && params->rounding == KARAT_ROUNDING_DOUBLE && shift > 0)
    return floor(ldexp(floor(ldexp(exact, shift) + 0.5), -shift) + 0.5) + zero;
  if (IS(requantize_has_no_left_shift) && shift < 0) return floor(ldexp(exact, shift) + 0.5) + zero;
  return NAN;
}

static int8_t requantize(const karat_product *product, karat_spot spot, int32_t sum) {
  const karat_conv_params *params = &product->call->params.conv;
  float m = karat_load(&product->call->inputs[2],
                       IS(requantize_has_one_multiplier) ? 0 : karat_channel_of(product, spot));
  if (IS(requantize_multiplier_has_15_bits))
    m = karat_f32_from_bits(karat_shift_rounding(karat_f32_bits(m), 9) << 9);
  const double wrong = wrong_rounding(params, sum, m);
  const int8_t y =
      isnan(wrong) ? karat_requantize(params, sum, m) : (int8_t)fmin(fmax(wrong, -128), 127);
  if (IS(requantize_clamps_before_zero_point)) {
    karat_conv_params centred = *params;
    centred.output_zero_point = 0;
    return (int8_t)fmin(
        fmax((double)(karat_requantize(&centred, sum, m) + params->output_zero_point), -128), 127);
  }
  return (int8_t)(IS(requantize_is_symmetric) && y == -128 ? -127 : y);
}

void karat_planted_store_integer(const karat_product *product, karat_spot spot, int32_t sum) {
  const karat_tensor *output = product->call->outputs;
  if (karat_is_float(output->dtype)) {
    karat_planted_store(product, spot, (float)sum);
    return;
  }
  sum = (int32_t)karat_narrow(sum + (int64_t)bias_of(product, spot));
  if (output->dtype == KARAT_I32) {
    ((int32_t *)output->data)[place_of(product, spot)] = sum;
  } else {
    ((int8_t *)output->data)[place_of(product, spot)] = requantize(product, spot, sum);
  }
}
