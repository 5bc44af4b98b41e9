// Uniform and normal values from a block, in f64 if that is the program's TYPE and otherwise in
// f32. No f32 subnormal affects a result here, so a device that flushes them is exact too.

#if TYPE == F64
typedef double2 real2;
#define GROUP 2  // RAND-3.
#define LEAST_UNIFORM 0x1.ad7f29abcaf48p-24

// RAND-6: the first word is the high part.
word bits_for(uint4 block, int j) {
  return j == 0 ? upsample(block.x, block.y) : upsample(block.z, block.w);
}
real angle_of(real v) { return 0x1.921fb54442d18p+2 * v; }
real root_of(real x) { return sqrt(x); }  // OpenCL does require this one to be correctly rounded.
element4 packed(const real *values) { return as_uint4((double2)(values[0], values[1])); }
#else
typedef float2 real2;
#define GROUP 4
#define LEAST_UNIFORM 0x1.ad7f2ap-24f

word bits_for(uint4 block, int j) {
  return j == 0 ? block.x : j == 1 ? block.y : j == 2 ? block.z : block.w;
}
real angle_of(real v) { return fma(v, 0x1.921fb6p+2f, v * -0x1.777a5cp-23f); }
real root_of(real x) { return exact_sqrt(x); }
element4 packed(const real *values) {
  return narrow((float4)(values[0], values[1], values[2], values[3]));
}
#endif

__constant real two_over_pi[] = TWO_OVER_PI_TERMS, half_pi[] = HALF_PI_TERMS;
__constant real sin_terms[] = SIN_TERMS, cos_terms[] = COS_TERMS;

// RAND-6: the low bits become the top of the fraction of a number from 1 up to 2.
real uniform_of(uint4 block, int j, int bits) {
  const word fraction = (bits_for(block, j) & (((word)1 << bits) - 1)) << (FRACTION_BITS - bits);
  return as_real(as_word((real)1) | fraction) - 1;
}

// RAND-9.
real2 sine_and_cosine(real angle) {
  const real one = 1, magic = (word)3 << (FRACTION_BITS - 1);
  const real k = fma(angle, two_over_pi[0], magic) - magic;
  const real a = fma(-k, half_pi[0], angle), r = fma(-k, half_pi[1], a);
  const real low = fma(-k, half_pi[2], fma(-k, half_pi[1], a - r));
  const real z = r * r, n = -0.5f * r, head = fma(n, r, one);
  const real s = r + fma(r * z, POLY(sin_terms, z), low);
  const real c = head + fma(z * z, POLY(cos_terms, z), fma(-r, low, fma(n, r, one - head)));

  const int quadrant = (int)k;
  const real2 turned = quadrant & 1 ? (real2)(c, -s) : (real2)(s, c);
  return quadrant & 2 ? -turned : turned;
}

// RAND-7.
void normals_of(uint4 block, real *values) {
  for (int j = 0; j < GROUP; j += 2) {
    const real u = uniform_of(block, j, FRACTION_BITS), v = uniform_of(block, j + 1, FRACTION_BITS);
    const real radius = root_of(-2 * log_of(u < LEAST_UNIFORM ? LEAST_UNIFORM : u));
    const real2 pair = sine_and_cosine(angle_of(v)) * radius;
    values[j] = pair.x;
    values[j + 1] = pair.y;
  }
}
