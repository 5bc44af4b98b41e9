#include <math.h>

#include "conformance/families/random/planted/kernel.h"
#include "conformance/planted/machine.h"
#include "conformance/planted/planted.h"
#include "reference/element.h"
#include "reference/numerics/elementary.h"

#define TWO_PI 0x1.921fb54442d18p+2

karat_block karat_planted_philox(uint32_t key0, uint32_t key1, karat_block counter) {
  if (IS(key_bumped_before_first_round)) key0 += KARAT_PHILOX_KEY_STEP_0;
  if (IS(key_cut_to_32_bits)) key1 = 0;
  // The high half of a product by zero, taken from the wrong register.
  if (IS(zero_word_skips_multiply) && counter.word[0] == 0) counter.word[3] ^= counter.word[2];
  return karat_philox(key0, key1, counter);
}

static karat_block next_block(karat_stream *stream) {
  const karat_block counter = {{(uint32_t)stream->low, (uint32_t)(stream->low >> 32),
                                (uint32_t)stream->high, (uint32_t)(stream->high >> 32)}};
  if (++stream->low == 0 && !IS(retry_loses_carry)) stream->high++;
  return karat_planted_philox((uint32_t)stream->key, (uint32_t)(stream->key >> 32), counter);
}

static uint64_t bits_of(const karat_block *block, size_t size, size_t i) {
  if (size == 4) return block->word[i];
  const uint64_t low = block->word[2 * i], high = block->word[2 * i + 1];
  if (IS(first_word_is_high)) return low << 32 | high;
  return high << 32 | (IS(low_word_sign_extended) ? (uint64_t)karat_narrow((int64_t)low) : low);
}

static uint64_t remainder_of(uint64_t bits, uint64_t range, size_t size, bool batched) {
  if (IS(signed_remainder))
    return size == 4 ? (uint64_t)(karat_narrow((int64_t)bits) % (int64_t)range)
                     : (bits & INT64_MAX) % range;
  if (IS(range_includes_maxval) && range < UINT64_MAX) range++;
  if (IS(small_range_uses_low_word) && range <= UINT32_MAX) bits &= UINT32_MAX;
  if (IS(power_of_two_test_in_32_bits) && (uint32_t)(range & (range - 1)) == 0)
    return bits & (range - 1);
  // A quotient by a reciprocal is one too small on a multiple of the range.
  if (IS(remainder_can_equal_range) && batched && bits % range == 0 && bits > 0 && range >> 20)
    return range;
  if (IS(remainder_through_double) && range >> 53 == 0)
    return (uint64_t)fmod((double)bits, (double)range);
  return bits % range;
}

static uint64_t encode(karat_dtype dtype, double value) {
  if (dtype == KARAT_F64) return karat_f64_bits(value);
  const float narrow =
      IS(normal_chopped_to_16_bits) ? karat_chop(dtype, (float)value) : (float)value;
  if (dtype == KARAT_F32) return karat_f32_bits(narrow);
  return dtype == KARAT_F16 ? karat_f16_from_f32(narrow) : karat_bf16_from_f32(narrow);
}

static double uniform_of(karat_dtype dtype, karat_block block, size_t i, bool batched) {
  if (IS(uniform_rounds_up_to_one) && karat_dtype_size(dtype) == 2) dtype = KARAT_F32;
  if (IS(uniform_from_high_bits)) block.word[i] >>= 9;
  if (IS(two_halves_from_one_word) && i % 2) block.word[i] = block.word[i - 1] >> 16;
  if (IS(f64_uniform_has_32_bits)) block.word[(2 * i + 1) % 4] &= 0xfff00000;
  const double value = karat_uniform(dtype, &block, i);
  if (value != 0 || !batched) return value;
  return IS(batch_avoids_uniform_zero) ? 0x1p-24 : (IS(batch_gives_minus_zero) ? -0.0 : 0.0);
}

static double radius_of(bool wide, double u, bool batched) {
  const bool clamps = !IS(no_clamp) && !(IS(batch_has_no_clamp) && batched);
  const double least = IS(clamp_at_epsilon) ? 0x1p-23 : (wide ? 1e-7 : 1e-7f);
  if (clamps && u < least) u = least;
  double logarithm = wide ? karat_log_f64(u) : karat_log_f32((float)u);
  if (u == 0 || IS(libm_normals)) logarithm = wide ? log(u) : logf((float)u);
  if (IS(log_from_base_two)) logarithm = wide ? log2(u) * M_LN2 : log2f((float)u) * (float)M_LN2;
  if (IS(log_has_absolute_error)) logarithm = -0x1p-21 * ceil(-logarithm * 0x1p21);
  if (IS(normals_in_f64)) return sqrt(-2 * log(u));
  return wide ? sqrt(-2 * logarithm) : sqrtf(-2 * (float)logarithm);
}

static void turn_of(bool wide, double v, double *sine, double *cosine) {
  if (IS(last_quadrant_not_wrapped) && v > 0.875) v -= 0.25;
  const float angle = IS(angle_in_plain_f32)
                          ? (float)TWO_PI * (float)v
                          : fmaf((float)v, 0x1.921fb6p+2f, (float)v * -0x1.777a5cp-23f);
  float s, c;
  karat_sincos_f32(angle, &s, &c);
  *sine = IS(libm_normals) ? sinf(angle) : s;
  *cosine = IS(libm_normals) ? cosf(angle) : c;
  if (wide) karat_sincos_f64(TWO_PI * v, sine, cosine);
  if (IS(normals_in_f64) || (wide && IS(libm_normals)))
    *sine = sin(TWO_PI * v), *cosine = cos(TWO_PI * v);
  if (IS(cosine_from_sine)) {
    const double square = wide ? 1 - *sine * *sine : 1 - (float)*sine * (float)*sine;
    *cosine = copysign(sqrt(square), *cosine);
  }
}

static void normals_of(karat_dtype dtype, const karat_block *block, bool batched,
                       double normals[4]) {
  const bool wide = dtype == KARAT_F64 && !IS(f64_normal_in_f32);
  const karat_dtype source =
      dtype == KARAT_F64 || IS(half_normal_from_half_uniforms) ? dtype : KARAT_F32;
  for (int i = 0; i < karat_group_size(dtype); i += 2) {
    double radius = radius_of(wide, karat_uniform(source, block, i), batched), turn[2];
    if (IS(radius_rounded_to_16_bits)) radius = karat_round(dtype, (float)radius);
    turn_of(wide, karat_uniform(source, block, i + 1), &turn[IS(cosine_first)],
            &turn[!IS(cosine_first)]);
    for (int j = 0; j < 2; j++) {
      // GCC 12 drops the rounding of an f64 to f32 and back when it vectorises a pair of them.
      const volatile float narrow = (float)(turn[j] * radius);
      normals[i + j] = wide ? turn[j] * radius : narrow;
    }
  }
}

static bool is_kept(karat_dtype dtype, const double normals[4], int i, bool batched) {
  const double size =
      fabs(IS(limit_tested_after_rounding) ? karat_round(dtype, (float)normals[i]) : normals[i]);
  if (IS(pair_rejected_together) && fabs(normals[i ^ 1]) >= 2) return false;
  if (IS(limit_on_one_side) && normals[i] < 0) return true;
  if (size == 2) return IS(keeps_exactly_two) || (IS(batch_keeps_exactly_two) && batched);
  return !(size >= 2);
}

static void truncated_of(karat_dtype dtype, karat_stream stream, bool batched, uint64_t values[4]) {
  for (int kept = 0, blocks = 1; kept < karat_group_size(dtype); blocks++) {
    const karat_block block = next_block(&stream);
    double normals[4] = {0};
    normals_of(dtype, &block, batched, normals);
    for (int i = 0; i < karat_group_size(dtype) && kept < karat_group_size(dtype); i++) {
      const bool gives_up = IS(gives_up_after_three_blocks) && blocks > 3;
      if (gives_up || is_kept(dtype, normals, i, batched))
        values[kept++] = encode(dtype, gives_up ? 0 : normals[i]);
    }
  }
}

void karat_planted_group(const karat_call *call, karat_stream stream, bool batched,
                         uint64_t values[4]) {
  const karat_random_params *params = &call->params.random;
  if (call->op == KARAT_RANDOM_TRUNCATED_NORMAL) {
    truncated_of(params->dtype, stream, batched, values);
    return;
  }
  const size_t size = karat_dtype_size(params->dtype);
  const karat_block block = next_block(&stream);
  double normals[4] = {0};
  if (call->op == KARAT_RANDOM_NORMAL) normals_of(params->dtype, &block, batched, normals);
  for (int i = 0; i < karat_group_size(params->dtype); i++) {
    if (call->op == KARAT_RANDOM_BITS) {
      values[i] = bits_of(&block, size, i);
    } else if (call->op == KARAT_RANDOM_INT) {
      const uint64_t range = (uint64_t)params->maxval - (uint64_t)params->minval;
      values[i] = (uint64_t)params->minval +
                  (range ? remainder_of(bits_of(&block, size, i), range, size, batched) : 0);
    } else {
      values[i] = encode(params->dtype, call->op == KARAT_RANDOM_NORMAL
                                            ? normals[i]
                                            : uniform_of(params->dtype, block, i, batched));
    }
  }
}
