// exp2 and the functions that are made from it, in eight lanes. Each gives a NaN for a NaN.

__constant float log2e[] = LOG2E_TERMS, exp2_terms[] = EXP2_TERMS;

float8 horner_in_lanes(__constant float *terms, int count, float8 x) {
  float8 sum = terms[0];
  for (int i = 1; i < count; i++) sum = fma(sum, x, (float8)(terms[i]));
  return sum;
}
#define POLY8(terms, x) horner_in_lanes(terms, sizeof terms / sizeof(float), x)

// SOFT-2's f, and in `power` its 2^n.
float8 reduced(float8 x, float8 *power) {
  const float8 shifted = x + 0x1.8p23f;  // Its last bits are n.
  *power = as_float8((as_uint8(shifted) + 127u) << 23);
  return x - (shifted - 0x1.8p23f);
}

// SOFT-2, for x <= 0.
float8 exp2_of(float8 x) {
  float8 power;
  const float8 f = reduced(x, &power);
  return x < -126.0f ? (float8)(0) : fma(POLY8(exp2_terms, f), f, (float8)(1)) * power;
}

float8 exp_of(float8 x) { return exp2_of(x * log2e[0]); }

// SOFT-4.
float log_of_sum(float sum) { return isnan(sum) ? sum : log_of(sum); }

// ATT-4. At 10, t is already -1, so larger magnitudes are taken as that.
float8 tanh_of(float8 x) {
  float8 power;
  const float8 f = reduced(limited(fabs(x), 0, 10) * (-2 * log2e[0]), &power);
  const float8 t = fma(POLY8(exp2_terms, f) * f, power, power - 1.0f);
  return copysign(exact_quotients(t, 2.0f + t), x);
}
