// RAND-7 to RAND-9 on vectors. It is included once for each precision, with these defined:
//
//   REAL, REALS, BITS  The scalar, its vector, and a vector of unsigned integers as wide
//   NAMED(name)        name_f32 or name_f64
//   TERMS(name)        That table of coefficients
//   ON_REALS(name)     That intrinsic
//   FRACTION_BITS, ROOT_HALF
#include "accelerated/x86/vector.h"
#include "reference/numerics/coefficients.h"

#define ALL(value) ON_REALS(set1)(value)
#define FMA ON_REALS(fmadd)
#define FNMA ON_REALS(fnmadd)
#define POLYNOMIAL(name, x) NAMED(horner)(TERMS(name), sizeof TERMS(name) / sizeof(REAL), x)
#define SIGN_BIT (8 * sizeof(REAL) - 1)
// Adding it rounds to an integer, which is then the low bits.
#define INTEGER_SHIFT ALL((REAL)(UINT64_C(3) << (FRACTION_BITS - 1)))

SPECIALISED REALS NAMED(horner)(const REAL *terms, size_t count, REALS x) {
  REALS sum = ALL(terms[0]);
  UNROLLED for (size_t i = 1; i < count; i++) sum = FMA(sum, x, ALL(terms[i]));
  return sum;
}

SPECIALISED REALS NAMED(radius)(REALS uniform) {
  const BITS one = (BITS)ALL(1), root_half = (BITS){0} + ROOT_HALF;
  const BITS shifted = (BITS)ON_REALS(max)(uniform, ALL((REAL)1e-7)) + (one - root_half);
  const BITS biased = shifted >> FRACTION_BITS;
  const REALS exponent =
      (REALS)(biased | (BITS)INTEGER_SHIFT) - (REALS)(one >> FRACTION_BITS | (BITS)INTEGER_SHIFT);
  const REALS f = (REALS)((shifted & ((BITS)ALL(2) - one - 1)) + root_half) - 1;
  const REALS head = FMA(exponent, ALL(TERMS(ln2)[0]), f);
  const REALS tail = FMA(POLYNOMIAL(log, f), f * f, exponent * TERMS(ln2)[1]);
  return ON_REALS(sqrt)(-2 * (head + tail));
}

SPECIALISED void NAMED(turn)(REALS radius, REALS angle, REALS *first, REALS *second) {
  const REAL *half_pi = TERMS(half_pi);
  const REALS shifted = FMA(angle, ALL(TERMS(two_over_pi)[0]), INTEGER_SHIFT),
              k = shifted - INTEGER_SHIFT;
  const REALS coarse = FNMA(k, ALL(half_pi[0]), angle), r = FNMA(k, ALL(half_pi[1]), coarse);
  const REALS low = FNMA(k, ALL(half_pi[2]), FNMA(k, ALL(half_pi[1]), coarse - r)), z = r * r;
  const BITS s = (BITS)(r + FMA(r * z, POLYNOMIAL(sin, z), low));

  const REALS minus_half_r = (REAL)-0.5 * r, head = FMA(minus_half_r, r, ALL(1));
  const REALS lost = FMA(minus_half_r, r, 1 - head);
  const BITS c = (BITS)(head + FMA(z * z, POLYNOMIAL(cos, z), FNMA(r, low, lost)));

  // An odd quadrant swaps the two. Bit 1 of k negates the sine, and bit 1 of k + 1 the cosine.
  const BITS quadrant = (BITS)shifted, sign = (BITS)ALL((REAL)-0.0),
             swap = (s ^ c) & -(quadrant & 1);
  *first = (REALS)(s ^ swap ^ (quadrant << (SIGN_BIT - 1) & sign)) * radius;
  *second = (REALS)(c ^ swap ^ ((quadrant + 1) << (SIGN_BIT - 1) & sign)) * radius;
}

#undef ALL
#undef FMA
#undef FNMA
#undef POLYNOMIAL
#undef SIGN_BIT
#undef INTEGER_SHIFT
#undef REAL
#undef REALS
#undef BITS
#undef NAMED
#undef TERMS
#undef ON_REALS
#undef FRACTION_BITS
#undef ROOT_HALF
