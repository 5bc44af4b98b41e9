// The signed floating-point types of 8 and 4 bits (QUANT-1), eight codes at a time.

typedef struct {
  uint dropped_bits;  // Of an f32's fraction.
  uint bias, sign_bit;
  uint last;      // The code of the largest number.
  uint nan_code;  // If that is `sign_bit`, there is no -0.
  uint overflow;  // The code of the infinity, or else `nan_code`.
} minifloat;

minifloat minifloat_of(int type) {
  const minifloat e4m3 = {20, 7, 0x80, 0x7e, 0x7f, 0x7f}, e5m2 = {21, 15, 0x80, 0x7b, 0x7e, 0x7c};
  const minifloat e4m3fnuz = {20, 8, 0x80, 0x7f, 0x80, 0x80};
  const minifloat e5m2fnuz = {21, 16, 0x80, 0x7f, 0x80, 0x80};
  const minifloat e2m1 = {22, 1, 8, 7, 7, 7};  // QUANT-6 sends a NaN to +6.
  if (type == KARAT_F8_E4M3) return e4m3;
  if (type == KARAT_E2M1) return e2m1;
  if (type == KARAT_F8_E5M2) return e5m2;
  if (type == KARAT_F8_E4M3FNUZ) return e4m3fnuz;
  return e5m2fnuz;
}

// In an f32's fields, a normal code differs only by the bias. A subnormal one is taken as if its
// exponent were 1, and then loses the leading bit that this gave it.
float8 widen_minifloat(minifloat f, uint8 codes) {
  const uint least_normal = (128 - f.bias) << 23;
  const uint8 magnitude = codes & (f.sign_bit - 1), fields = magnitude << f.dropped_bits;
  float8 value = fields < 0x800000u ? as_float8(fields + least_normal) - as_float(least_normal)
                                    : as_float8(fields + (least_normal - 0x800000u));
  value = magnitude > f.last ? (float8)(NAN) : value;
  if (f.overflow != f.nan_code) value = magnitude == f.overflow ? (float8)(INFINITY) : value;
  if (f.nan_code == f.sign_bit) value = codes == f.sign_bit ? (float8)(NAN) : value;
  return codes >= f.sign_bit ? -value : value;
}

// QUANT-2 and QUANT-3, without saturation.
uint8 narrow_minifloat(minifloat f, float8 values) {
  const uint least_normal = (128 - f.bias) << 23;
  // Next to this number, an f32 has the spacing of the type's subnormals.
  const uint anchor = least_normal + (f.dropped_bits << 23);
  const uint8 bits = as_uint8(values) & 0x7fffffffu;
  const uint8 tie = (1u << (f.dropped_bits - 1)) - 1 + (bits >> f.dropped_bits & 1u);
  uint8 codes = bits < least_normal ? as_uint8(as_float8(bits) + as_float(anchor)) - anchor
                                    : (bits - (least_normal - 0x800000u) + tie) >> f.dropped_bits;
  codes = codes > f.last ? (uint8)(f.overflow) : codes;
  int8 negative = as_int8(values) < 0;
  if (f.nan_code == f.sign_bit) negative &= codes != 0u;
  codes = negative ? codes | f.sign_bit : codes;
  return values != values ? (uint8)(f.nan_code) : codes;
}
