// Correctly rounded f32 division and square root (GEN-1). OpenCL allows the device's own to be off
// by 2.5 and 3 ULP, so they serve only as first guesses, on every device.

// Tests put worse ones in their place.
#ifndef ROUGH_DIVIDE
#define ROUGH_DIVIDE(a, b) ((a) / (b))
#endif
#ifndef ROUGH_SQRT
#define ROUGH_SQRT(x) sqrt(x)
#endif

// For a normal x above 2^-64, where no residual is subnormal. A Newton step leaves the root within
// one ULP. Then a root r is the nearest one exactly if below(r) * r < x <= r * above(r), and fma
// gives the signs of those differences without error.
float exact_sqrt(float x) {
  const float guess = ROUGH_SQRT(x);
  const float root = fma(fma(-guess, guess, x), ROUGH_DIVIDE(0.5f, guess), guess);
  const float below = as_float(as_int(root) - 1), above = as_float(as_int(root) + 1);
  if (fma(-below, root, x) <= 0.0f) return below;
  return fma(-above, root, x) > 0.0f ? above : root;
}

// The same for any x that is not negative.
float any_exact_sqrt(float x) {
  if (x == 0.0f || !isfinite(x)) return x;
  return x < 0x1p-63f ? exact_sqrt(x * 0x1p96f) * 0x1p-48f : exact_sqrt(x);
}

// The significand of a finite number other than zero, from 2^23 up to 2^24, and the biased exponent
// that goes with it. That of a subnormal is below 1.
int significand_of(float x, int *exponent) {
  const int magnitude = as_int(x) & 0x7fffffff, shift = max(clz(magnitude) - 8, 0);
  *exponent = max(magnitude >> 23, 1) - shift;
  return (magnitude << shift & 0x7fffff) | 0x800000;
}

// For any a and b. The significands are divided as integers, so that a subnormal quotient too is
// rounded only once.
float exact_divide(float a, float b) {
  if (isnan(b)) return b;
  if (b == 0.0f || isinf(b)) return a * copysign(b == 0.0f ? INFINITY : 0.0f, b);
  if (a == 0.0f || !isfinite(a)) return a * copysign(1.0f, b);
  const int negative = (as_int(a) ^ as_int(b)) & INT_MIN;
  int exponent, divisor_exponent;
  int dividend = significand_of(a, &exponent);
  const int divisor = significand_of(b, &divisor_exponent);
  exponent += 127 - divisor_exponent;
  if (dividend < divisor) {
    dividend *= 2;
    exponent--;
  }
  if (exponent > 254) return as_float(negative | as_int(INFINITY));

  // 25 bits: the result's, and one to round with.
  int quotient = (int)(ROUGH_DIVIDE((float)dividend, (float)divisor) * 0x1p24f);
  long rest = ((long)dividend << 24) - (long)quotient * divisor;
  for (; rest < 0; rest += divisor) quotient--;
  for (; rest >= divisor; rest -= divisor) quotient++;

  // A subnormal has fewer. From 26 dropped bits on, it is zero.
  const int dropped = min(1 + max(1 - exponent, 0), 26), tie = 1 << (dropped - 1);
  const int kept = quotient >> dropped, tail = quotient & (2 * tie - 1);
  const int up = tail > tie || (tail == tie && (rest != 0 || (kept & 1)));
  // The leading bit of a normal adds the missing 1 to the exponent.
  return as_float(negative | ((max(exponent - 1, 0) << 23) + kept + up));
}

// Eight quotients whose divisors are from 1 to 2, or NaNs. The best line through 1 / b and two
// Newton steps give 16 bits, and one more step on the quotient leaves that within one ULP. Then its
// remainder is exact, and so is that of the neighbour on the other side. There are no ties.
float8 exact_quotients(float8 a, float8 b) {
  const float8 size = fabs(a);
  float8 inverse = fma(b, (float8)(-8.0f / 17), (float8)(24.0f / 17));
  inverse = fma(fma(-b, inverse, (float8)(1)), inverse, inverse);
  inverse = fma(fma(-b, inverse, (float8)(1)), inverse, inverse);
  const float8 guess = size * inverse, near = fma(fma(-guess, b, size), inverse, guess);
  const float8 rest = fma(-near, b, size);
  const float8 other = as_float8(as_int8(near) + (as_int8(rest) >> 31 | 1));
  const float8 nearest = fabs(fma(-other, b, size)) < fabs(rest) ? other : near;

  const int8 unchanged = (b == 1.0f) | ((a == 0.0f) & (b == b));
  if (all(unchanged | ((size > 0x1p-64f) & (size < 0x1p64f))))
    return unchanged ? a : copysign(nearest, a);
  // A remainder could underflow, or a guess overflow.
  float dividends[8], divisors[8];
  vstore8(a, 0, dividends);
  vstore8(b, 0, divisors);
  for (int i = 0; i < 8; i++) dividends[i] = exact_divide(dividends[i], divisors[i]);
  return vload8(0, dividends);
}
