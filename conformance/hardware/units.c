#include "conformance/hardware/units.h"

#include <assert.h>

#include "conformance/hardware/steps.h"

typedef enum operand_kind { F16, BF16, TF32, FP8, FP8_FNUZ, KIND_COUNT } operand_kind;

typedef struct unit_model {
  karat_step *step;
  int lengths[KIND_COUNT];  // Of a step, or 0 if the unit does not take that kind.
  int fraction_bits, fp8_fraction_bits;
} unit_model;

static const unit_model models[KARAT_UNIT_COUNT] = {
    [KARAT_V100] = {karat_nvidia_step, {[F16] = 4}, 23, 0},
    [KARAT_A100] = {karat_nvidia_step, {[F16] = 8, [BF16] = 8, [TF32] = 4}, 24, 0},
    [KARAT_ADA] = {karat_nvidia_step, {[F16] = 8, [BF16] = 8, [TF32] = 4, [FP8] = 16}, 24, 13},
    [KARAT_H100] = {karat_nvidia_step, {[F16] = 16, [BF16] = 16, [TF32] = 8, [FP8] = 32}, 25, 13},
    [KARAT_B200] = {karat_nvidia_step, {[F16] = 16, [BF16] = 16, [TF32] = 8, [FP8] = 32}, 25, 25},
    [KARAT_MI200] = {karat_mi200_step, {[F16] = 4, [BF16] = 4}, 0, 0},
    [KARAT_MI300] = {karat_mi300_step,
                     {[F16] = 8, [BF16] = 8, [TF32] = 4, [FP8_FNUZ] = 16},
                     24,
                     24},
    [KARAT_AMX] = {karat_amx_step, {[BF16] = 32}, 0, 0},
    [KARAT_VDPBF16PS] = {karat_vdpbf16ps_step, {[BF16] = 2}, 0, 0},
    [KARAT_BFDOT] = {karat_bfdot_step, {[BF16] = 2}, 0, 0},
    [KARAT_BFDOT_EBF] = {karat_bfdot_ebf_step, {[BF16] = 2}, 0, 0},
};

static karat_step_params params_for(karat_unit unit, operand_kind kind, int min_exponent) {
  const unit_model *model = &models[unit];
  return (karat_step_params){
      .length = model->lengths[kind],
      .fraction_bits = kind >= FP8 ? model->fp8_fraction_bits : model->fraction_bits,
      .min_exponent = min_exponent,
      .operand_mask = kind == TF32 ? UINT32_MAX << 13 : UINT32_MAX};
}

// The length is 0 if the unit does not take the type.
static karat_step_params params_of(karat_unit unit, karat_dtype type) {
  assert((unsigned)unit < KARAT_UNIT_COUNT);
  if (type == KARAT_F16) return params_for(unit, F16, -14);
  if (type == KARAT_BF16) return params_for(unit, BF16, KARAT_F32_MIN_EXPONENT);
  if (type == KARAT_F32) return params_for(unit, TF32, KARAT_F32_MIN_EXPONENT);
  if (type == KARAT_F8_E4M3) return params_for(unit, FP8, -6);
  if (type == KARAT_F8_E5M2) return params_for(unit, FP8, -14);
  if (type == KARAT_F8_E4M3FNUZ) return params_for(unit, FP8_FNUZ, -7);
  if (type == KARAT_F8_E5M2FNUZ) return params_for(unit, FP8_FNUZ, -15);
  return (karat_step_params){0};
}

static float run_steps(karat_step *step, karat_step_params params, const float *a, const float *b,
                       int64_t count, float c) {
  assert(params.length > 0 && count >= 0);
  int64_t done = 0;
  for (; count - done >= params.length; done += params.length)
    c = step(&params, a + done, b + done, c);
  if (done == count) return c;
  float last_a[KARAT_LONGEST_STEP] = {0}, last_b[KARAT_LONGEST_STEP] = {0};
  memcpy(last_a, a + done, (size_t)(count - done) * sizeof *a);
  memcpy(last_b, b + done, (size_t)(count - done) * sizeof *b);
  return step(&params, last_a, last_b, c);
}

bool karat_unit_takes(karat_unit unit, karat_dtype type) {
  return params_of(unit, type).length > 0;
}

float karat_unit_dot(karat_unit unit, karat_dtype type, const float *a, const float *b,
                     int64_t count, float c) {
  const karat_step_params params = params_of(unit, type);
  const float result = run_steps(models[unit].step, params, a, b, count, c);
  if (!isnan(result)) return result;
  // NVIDIA's units and Arm's have one NaN each. The others get Arm's, so that no result depends on
  // the host's way of passing a payload on.
  return karat_f32_from_bits(models[unit].step == karat_nvidia_step ? 0x7fffffff : 0x7fc00000);
}

float karat_unit_dot_in_half(karat_unit unit, const float *a, const float *b, int64_t count,
                             float c) {
  const karat_step_params params = params_of(unit, KARAT_F16);
  assert(models[unit].step == karat_nvidia_step);
  const float start = karat_f32_from_f16(karat_f16_from_f32(c));
  const float result = run_steps(karat_nvidia_half_step, params, a, b, count, start);
  return isnan(result) ? karat_f32_from_f16(0x7fff) : result;
}
