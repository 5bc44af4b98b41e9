// The logarithm and its polynomial, in f64 if that is the program's TYPE and otherwise in f32.

#if TYPE == F64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
typedef long word;
#define as_real as_double
#define as_word as_long
#define FRACTION_BITS 52
#define ROOT_HALF 0x1.6a09e667f3bcdp-1
#else
typedef float real;
typedef int word;
#define as_real as_float
#define as_word as_int
#define FRACTION_BITS 23
#define ROOT_HALF 0x1.6a09e6p-1f
#endif

__constant real ln2[] = LN2_TERMS, log_terms[] = LOG_TERMS;

real horner(__constant real *terms, int count, real x) {
  real sum = terms[0];
  for (int i = 1; i < count; i++) sum = fma(sum, x, terms[i]);
  return sum;
}
#define POLY(terms, x) horner(terms, sizeof terms / sizeof(real), x)

// RAND-8, for a normal x. The exponent's field steps up wherever the significand passes ROOT_HALF.
real log_of(real x) {
  const word exponent = (as_word(x) - as_word(ROOT_HALF)) >> FRACTION_BITS;
  const real e = (int)exponent;
  const real f = as_real(as_word(x) - exponent * ((word)1 << FRACTION_BITS)) - 1;
  return fma(e, ln2[0], f) + fma(POLY(log_terms, f), f * f, e * ln2[1]);
}
