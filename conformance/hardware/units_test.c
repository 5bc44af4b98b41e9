// Designed inputs, whose results are worked out from each unit's description.
//
// measured_test.c also checks V100, A100, Ada, H100 and B200 against measurements, with an f32
// accumulator. These only follow a published description: NVIDIA's f16 accumulator, B200's 8-bit
// types, the length of a TF32 step on H100 and B200, NVIDIA's treatment of the ends of f32's range,
// and all of MI200, MI300, AMX, VDPBF16PS and both kinds of BFDOT.
#include "conformance/hardware/units.h"

#include <glib.h>
#include <math.h>

#include "reference/numerics/float.h"

#define TERMS 64
#define ROW(...) ((const float[TERMS]){__VA_ARGS__})
#define EXPECT(got, expected) g_assert_cmphex(karat_f32_bits(got), ==, karat_f32_bits(expected))

// Trailing zeros are left off, so that the unit does the padding.
static int64_t length_of(const float *a, const float *b) {
  int64_t count = TERMS;
  while (count > 1 && a[count - 1] == 0 && b[count - 1] == 0) count--;
  return count;
}

static float dot(karat_unit unit, karat_dtype type, const float *a, const float *b, float c) {
  return karat_unit_dot(unit, type, a, b, length_of(a, b), c);
}

static float bf16(karat_unit unit, const float *a, const float *b, float c) {
  return dot(unit, KARAT_BF16, a, b, c);
}

static float half(const float *a, const float *b, float c) {
  return karat_unit_dot_in_half(KARAT_H100, a, b, length_of(a, b), c);
}

static const struct {
  karat_unit unit;
  karat_dtype type;
  int length, fraction_bits;
} fused[] = {
    {KARAT_V100, KARAT_F16, 4, 23},  {KARAT_A100, KARAT_F16, 8, 24},
    {KARAT_A100, KARAT_BF16, 8, 24}, {KARAT_A100, KARAT_F32, 4, 24},
    {KARAT_ADA, KARAT_F16, 8, 24},   {KARAT_ADA, KARAT_BF16, 8, 24},
    {KARAT_ADA, KARAT_F32, 4, 24},   {KARAT_ADA, KARAT_F8_E5M2, 16, 13},
    {KARAT_H100, KARAT_F16, 16, 25}, {KARAT_H100, KARAT_BF16, 16, 25},
    {KARAT_H100, KARAT_F32, 8, 25},  {KARAT_H100, KARAT_F8_E5M2, 32, 13},
    {KARAT_B200, KARAT_F16, 16, 25}, {KARAT_B200, KARAT_BF16, 16, 25},
    {KARAT_B200, KARAT_F32, 8, 25},  {KARAT_B200, KARAT_F8_E5M2, 32, 25},
    {KARAT_MI300, KARAT_F16, 8, 24}, {KARAT_MI300, KARAT_BF16, 8, 24},
    {KARAT_MI300, KARAT_F32, 4, 24}, {KARAT_MI300, KARAT_F8_E5M2FNUZ, 16, 24},
};

static void each_unit_takes_its_own_types(void) {
  const uint64_t f16 = KARAT_TYPE(KARAT_F16), brain = KARAT_TYPE(KARAT_BF16);
  const uint64_t wide = f16 | brain | KARAT_TYPE(KARAT_F32);
  const uint64_t fp8 = wide | KARAT_TYPE(KARAT_F8_E4M3) | KARAT_TYPE(KARAT_F8_E5M2);
  const uint64_t fnuz = wide | KARAT_TYPE(KARAT_F8_E4M3FNUZ) | KARAT_TYPE(KARAT_F8_E5M2FNUZ);
  const uint64_t types[KARAT_UNIT_COUNT] = {f16,  wide,  fp8,   fp8,   fp8,  f16 | brain,
                                            fnuz, brain, brain, brain, brain};
  for (karat_unit unit = 0; unit < KARAT_UNIT_COUNT; unit++)
    for (karat_dtype type = 0; type < KARAT_DTYPE_COUNT; type++)
      g_assert_cmpint(karat_unit_takes(unit, type), ==, (types[unit] & KARAT_TYPE(type)) != 0);
}

static void check_what_all_units_share(karat_unit unit, karat_dtype type) {
  const float nan = karat_f32_from_bits(unit <= KARAT_B200 ? 0x7fffffff : 0x7fc00000);
  EXPECT(karat_unit_dot(unit, type, NULL, NULL, 0, 3), 3);
  EXPECT(karat_unit_dot(unit, type, ROW(1, 2, 3, 4), ROW(4, -1, 2, 4), 3, 1), 9);
  EXPECT(dot(unit, type, ROW(1, [62] = 2), ROW(4, [62] = 3), 1), 11);
  EXPECT(dot(unit, type, ROW(-1), ROW(1), 1), 0);
  EXPECT(dot(unit, type, ROW(1, NAN), ROW(1, 0), 1), nan);
  EXPECT(dot(unit, type, ROW(1), ROW(1), NAN), nan);
  EXPECT(dot(unit, type, ROW(1), ROW(1), -INFINITY), -INFINITY);
  if (type == KARAT_F8_E4M3 || type == KARAT_F8_E4M3FNUZ || type == KARAT_F8_E5M2FNUZ) return;
  EXPECT(dot(unit, type, ROW(INFINITY), ROW(-1), 1), -INFINITY);
  EXPECT(dot(unit, type, ROW(INFINITY), ROW(0), 1), nan);
  EXPECT(dot(unit, type, ROW(INFINITY, INFINITY), ROW(1, -1), 1), nan);
  if (type == KARAT_BF16) EXPECT(bf16(unit, ROW(0x1p127f), ROW(1), 0x1p127f), INFINITY);
}

static void exact_sums_and_special_values_come_through(void) {
  for (karat_unit unit = 0; unit < KARAT_UNIT_COUNT; unit++)
    for (karat_dtype type = 0; type < KARAT_DTYPE_COUNT; type++)
      if (karat_unit_takes(unit, type)) check_what_all_units_share(unit, type);
}

// 2^10 - 2^10 + sign * 2^(10 - below), with the last term at `place`.
static float after_cancelling(size_t row, int place, int below, float sign) {
  float a[TERMS] = {32, 0, 32}, b[TERMS] = {32, 0, -32};
  a[place] = sign * 0x1p-8f;
  b[place] = karat_f32_power(18 - below);
  return dot(fused[row].unit, fused[row].type, a, b, 0);
}

static void a_fused_step_has_its_length_and_its_bits(void) {
  for (size_t row = 0; row < G_N_ELEMENTS(fused); row++) {
    const int length = fused[row].length, bits = fused[row].fraction_bits;
    // MI300 aligns 8-bit terms only with those of the same parity.
    const int last = length - (fused[row].type == KARAT_F8_E5M2FNUZ ? 2 : 1);
    EXPECT(after_cancelling(row, last, bits, 1), karat_f32_power(10 - bits));
    EXPECT(after_cancelling(row, last, bits + 1, 1), 0);
    EXPECT(after_cancelling(row, last, bits + 1, -1), 0);
    EXPECT(after_cancelling(row, length, bits + 1, 1), karat_f32_power(9 - bits));
    if (fused[row].type == KARAT_F32)
      EXPECT(dot(fused[row].unit, KARAT_F32, ROW(0x1.007ffep0f), ROW(-0x1.003ffep0f), 0),
             -0x1.004p0f);
  }
}

static void nvidia_cuts_results_toward_zero(void) {
  EXPECT(bf16(KARAT_H100, ROW(0x1.cp-23f), ROW(1), 1), 0x1.000002p0f);
  EXPECT(bf16(KARAT_H100, ROW(0x1.cp-23f), ROW(-1), -1), -0x1.000002p0f);
  // The carry moves 2^-13 beyond the 13 bits that the result keeps.
  EXPECT(dot(KARAT_ADA, KARAT_F8_E4M3, ROW(1), ROW(1), 0x1.0008p0f), 2);
  EXPECT(dot(KARAT_H100, KARAT_F8_E4M3, ROW(1), ROW(1), 0x1.0008p0f), 2);
  EXPECT(dot(KARAT_B200, KARAT_F8_E4M3, ROW(1), ROW(1), 0x1.0008p0f), 0x1.0004p1f);
  EXPECT(bf16(KARAT_H100, ROW(0x1p103f), ROW(1.5f), FLT_MAX), FLT_MAX);
  EXPECT(bf16(KARAT_H100, ROW(0x1.cp-100f), ROW(0x1p-49f), 0), 0x1p-149f);
  EXPECT(bf16(KARAT_H100, ROW(0x1p-100f), ROW(-0x1p-50f), 0), 0);
}

static void nvidia_aligns_by_the_operands_exponents(void) {
  // 1.5 * 1.5 has the exponent 0 and 2.25 * 1 has 1.
  EXPECT(dot(KARAT_V100, KARAT_F16, ROW(1.5f, 1.5f), ROW(1.5f, -1.5f), 0x1p-23f), 0x1p-23f);
  EXPECT(dot(KARAT_V100, KARAT_F16, ROW(2.25f, 2.25f), ROW(1, -1), 0x1p-23f), 0);
  // 2^-24 counts as 2^-14 in f16, and as itself in bf16.
  EXPECT(dot(KARAT_A100, KARAT_F16, ROW(0x1p-24f), ROW(1), 0x1p-39f), 0x1p-24f);
  EXPECT(dot(KARAT_A100, KARAT_F16, ROW(0x1p-24f), ROW(1), 0x1p-38f), 0x1.0004p-24f);
  EXPECT(bf16(KARAT_A100, ROW(0x1p-24f), ROW(1), 0x1p-39f), 0x1.0002p-24f);
  EXPECT(dot(KARAT_H100, KARAT_F8_E4M3, ROW(0x1p-9f), ROW(1), 0x1.8p-19f), 0x1.004p-9f);
  EXPECT(bf16(KARAT_H100, ROW(0), ROW(0x1p127f), 0x1p-100f), 0x1p-100f);
  EXPECT(bf16(KARAT_H100, ROW(0x1p127f, 0x1p127f), ROW(4, -4), 0), 0);
}

static void an_f16_accumulator_rounds_to_even_at_each_step(void) {
  EXPECT(half(ROW(0x1p-11f), ROW(1), 1), 1);
  EXPECT(half(ROW(0x1p-11f), ROW(1), 0x1.004p0f), 0x1.008p0f);
  EXPECT(half(ROW(0x1p-11f, 0x1p-11f), ROW(1, 0x1p-14f), 1), 0x1.004p0f);
  EXPECT(half(ROW(0x1p-11f, [15] = 0x1p-11f), ROW(1, [15] = 1), 1), 0x1.004p0f);
  EXPECT(half(ROW(0x1p-11f, [16] = 0x1p-11f), ROW(1, [16] = 1), 1), 1);
  EXPECT(half(ROW(0x1p-14f), ROW(0x1.8p-10f), 0), 0x1p-23f);
  EXPECT(half(ROW(15), ROW(1), 65504), 65504);
  EXPECT(half(ROW(16), ROW(1), 65504), INFINITY);
  EXPECT(half(ROW(INFINITY), ROW(0), 1), karat_f32_from_f16(0x7fff));
}

static void mi200_adds_a_tree_of_four_and_flushes(void) {
  const float tie = 0x1p-24f;
  EXPECT(bf16(KARAT_MI200, ROW(1, 0, tie, tie), ROW(1, 0, 1, 1), 0), 0x1.000002p0f);
  EXPECT(bf16(KARAT_MI200, ROW(1, tie, tie), ROW(1, 1, 1), 0), 1);
  EXPECT(bf16(KARAT_MI200, ROW(tie, [3] = tie), ROW(1, [3] = 1), 1), 0x1.000002p0f);
  EXPECT(bf16(KARAT_MI200, ROW(tie, [4] = tie), ROW(1, [4] = 1), 1), 1);
  EXPECT(bf16(KARAT_MI200, ROW(tie), ROW(3), 1), 0x1.000004p0f);
  EXPECT(dot(KARAT_MI200, KARAT_F16, ROW(0x1p-15f, 0x1p-14f), ROW(1, 1), 0), 0x1p-14f);
}

static void mi300_aligns_downward_and_rounds_to_even(void) {
  EXPECT(bf16(KARAT_MI300, ROW(1), ROW(1), -0x1p-60f), 0x1.fffffep-1f);
  EXPECT(bf16(KARAT_MI300, ROW(-1), ROW(1), 0x1p-60f), -1);
  EXPECT(bf16(KARAT_MI300, ROW(0x1p-24f), ROW(3), 1), 0x1.000004p0f);
  // The 31st bit breaks a tie. The 32nd does so only downward.
  EXPECT(bf16(KARAT_MI300, ROW(0x1p-24f, 0x1p-31f), ROW(1, 1), 1), 0x1.000002p0f);
  EXPECT(bf16(KARAT_MI300, ROW(0x1p-24f, 0x1p-32f), ROW(1, 1), 1), 1);
  EXPECT(bf16(KARAT_MI300, ROW(0x1p-24f, 0x1p-32f), ROW(-1, -1), -1), -0x1.000002p0f);
  EXPECT(bf16(KARAT_MI300, ROW(0x1p127f), ROW(2), -0x1p127f), INFINITY);
  EXPECT(bf16(KARAT_MI300, ROW(0x1p-130f), ROW(1), 0), 0x1p-130f);
  // An odd term is not cut with the even ones, but rounded down when the two sums meet.
  const karat_dtype fp8 = KARAT_F8_E5M2FNUZ;
  EXPECT(dot(KARAT_MI300, fp8, ROW(1, 0x1p-15f), ROW(1, -0x1p-15f), 0), 0x1.fffffep-1f);
  EXPECT(dot(KARAT_MI300, fp8, ROW(1, 0, 0x1p-15f), ROW(1, 0, -0x1p-15f), 0), 1);
  EXPECT(dot(KARAT_MI300, fp8, ROW(1), ROW(1), -0x1p-25f), 0x1.fffffep-1f);
  EXPECT(dot(KARAT_MI300, fp8, ROW(1), ROW(1), -0x1p-26f), 1);
}

static void x86_fuses_each_term_in_its_own_order(void) {
  const float tie = 0x1p-24f;
  EXPECT(bf16(KARAT_VDPBF16PS, ROW(-1, tie), ROW(1, 1), 1), 0);
  EXPECT(bf16(KARAT_VDPBF16PS, ROW(tie, -1), ROW(1, 1), 1), tie);
  EXPECT(bf16(KARAT_VDPBF16PS, ROW(tie), ROW(3), 1), 0x1.000004p0f);
  EXPECT(bf16(KARAT_VDPBF16PS, ROW(0x1p127f), ROW(2), -0x1p127f), 0x1p127f);
  EXPECT(bf16(KARAT_VDPBF16PS, ROW(0x1p-100f), ROW(-0x1p-51f), FLT_MIN), FLT_MIN);
  EXPECT(bf16(KARAT_VDPBF16PS, ROW(0x1p-100f), ROW(-0x1p-50f), FLT_MIN), 0);
  EXPECT(bf16(KARAT_AMX, ROW(1, tie, -1), ROW(1, 1, 1), 0), tie);
  EXPECT(bf16(KARAT_AMX, ROW(1, -1, tie), ROW(1, 1, 1), 0), 0);
  EXPECT(bf16(KARAT_AMX, ROW(tie, [31] = tie), ROW(1, [31] = 1), 1), 0x1.000002p0f);
  EXPECT(bf16(KARAT_AMX, ROW(tie, [32] = tie), ROW(1, [32] = 1), 1), 1);
}

static void bfdot_rounds_to_odd_unless_extended(void) {
  EXPECT(bf16(KARAT_BFDOT, ROW(0x1p-100f), ROW(1), 1), 0x1.000002p0f);
  EXPECT(bf16(KARAT_BFDOT, ROW(0x1p-100f), ROW(-1), 1), 0x1.fffffep-1f);
  EXPECT(bf16(KARAT_BFDOT, ROW(0x1p-24f), ROW(1), 0x1.000002p0f), 0x1.000002p0f);
  EXPECT(bf16(KARAT_BFDOT, ROW(1, 0x1p-30f), ROW(1, 1), -1), 0x1p-23f);
  EXPECT(bf16(KARAT_BFDOT, ROW(1, 0, 0x1p-30f), ROW(1, 0, 1), -1), 0x1p-30f);
  EXPECT(bf16(KARAT_BFDOT, ROW(0x1p127f, 0x1p127f), ROW(2, -1), 0), INFINITY);
  EXPECT(bf16(KARAT_BFDOT_EBF, ROW(0x1p-100f), ROW(1), 1), 1);
  EXPECT(bf16(KARAT_BFDOT_EBF, ROW(1, 0x1p-30f), ROW(1, 1), -1), 0);
  EXPECT(bf16(KARAT_BFDOT_EBF, ROW(0x1p127f, 0x1p127f), ROW(2, -1), 0), 0x1p127f);
  // The second product breaks a tie between subnormals from 100 bits below it.
  EXPECT(bf16(KARAT_BFDOT_EBF, ROW(0x1p-75f, 0x1p-125f), ROW(0x1p-75f, 0x1p-125f), 0), 0x1p-149f);
}

static void only_some_units_flush_subnormals(void) {
  for (karat_unit unit = KARAT_A100; unit < KARAT_UNIT_COUNT; unit++) {
    const bool flushes =
        unit == KARAT_MI200 || unit == KARAT_AMX || unit == KARAT_VDPBF16PS || unit == KARAT_BFDOT;
    EXPECT(bf16(unit, ROW(0x1p-127f), ROW(0x1p127f), 0), flushes ? 0 : 1);
    EXPECT(bf16(unit, ROW(FLT_MIN), ROW(1), 0x1p-127f), flushes ? FLT_MIN : 0x1.8p-126f);
    EXPECT(bf16(unit, ROW(FLT_MIN), ROW(-1.5f), FLT_MIN), flushes ? -0.0f : -0x1p-127f);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/units/types", each_unit_takes_its_own_types);
  g_test_add_func("/units/special_values", exact_sums_and_special_values_come_through);
  g_test_add_func("/units/fused_steps", a_fused_step_has_its_length_and_its_bits);
  g_test_add_func("/units/nvidia_results", nvidia_cuts_results_toward_zero);
  g_test_add_func("/units/nvidia_alignment", nvidia_aligns_by_the_operands_exponents);
  g_test_add_func("/units/nvidia_half", an_f16_accumulator_rounds_to_even_at_each_step);
  g_test_add_func("/units/mi200", mi200_adds_a_tree_of_four_and_flushes);
  g_test_add_func("/units/mi300", mi300_aligns_downward_and_rounds_to_even);
  g_test_add_func("/units/x86", x86_fuses_each_term_in_its_own_order);
  g_test_add_func("/units/arm", bfdot_rounds_to_odd_unless_extended);
  g_test_add_func("/units/subnormals", only_some_units_flush_subnormals);
  return g_test_run();
}
