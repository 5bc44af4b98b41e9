// cast, quantize and dequantize.

// QUANT-3. Whatever is above the largest number would round to it, or overflow.
float8 saturated(int type, float8 values) {
  const float largest = type == F32                 ? FLT_MAX
                        : type == F16               ? 65504.0f
                        : type == BF16              ? 0x1.fep127f
                        : type == KARAT_E2M1        ? 6.0f
                        : type == KARAT_F8_E4M3     ? 448.0f
                        : type == KARAT_F8_E4M3FNUZ ? 240.0f
                                                    : 57344.0f;
  return limited(values, -largest, largest);
}

// QUANT-2, a vector to a work item. Widening is exact, so the store is the one rounding.
__kernel void cast_vectors(karat_items items, karat_cast_arguments c, TENSOR(input),
                           TENSOR(output)) {
  if (item_of(items) >= items.end) return;
  const long place = item_of(items) * KARAT_LANES;
  const int lanes = lanes_within(c.count - place);
  const float8 x = load(TYPED(input, c.from), place, lanes);
  store(TYPED(output, c.to), place, lanes, c.saturate ? saturated(c.to, x) : x);
}

#define MOST_VECTORS 4  // Of a block.

// QUANT-5's m. As integers, magnitudes keep their order, and a NaN's is the largest.
float extreme_of(const float8 *x) {
  int8 most = 0;
  for (int i = 0; i < MOST_VECTORS; i++) most = max(most, as_int8(x[i]) & INT_MAX);
  const int4 four = max(most.lo, most.hi);
  const int magnitude = max(max(four.x, four.y), max(four.z, four.w));

  // The place of the first such element, above a byte for its sign.
  int8 firsts = INT_MAX;
  for (int i = MOST_VECTORS - 1; i >= 0; i--) {
    const int8 bits = as_int8(x[i]), key = 256 * (i * KARAT_LANES + LANE_NUMBERS) - (bits >> 31);
    firsts = (bits & INT_MAX) == magnitude ? key : firsts;
  }
  const int4 keys = min(firsts.lo, firsts.hi);
  const int first = min(min(keys.x, keys.y), min(keys.z, keys.w));
  return (first & 1) && magnitude != 0 ? -as_float(magnitude) : as_float(magnitude);
}

// QUANT-5: e + 127. Adding to a fraction carries into the exponent just where the rule rounds up.
uint mx_scale(const karat_block_arguments *b, float a) {
  const bool wide = b->codes == KARAT_F8_E4M3;
  if (!isfinite(a)) return 0xff;
  if (b->scale_rule == KARAT_SCALE_RCEIL) {
    const float product = a * (wide ? 0x1.24924ap-9f : 0x1.555556p-3f);  // 1 / 448, or 1 / 6.
    return product <= 0x1p-127f ? 0 : (as_uint(product) + 0x7fffff) >> 23;
  }
  const uint added = b->scale_rule == KARAT_SCALE_CEIL   ? 0x7fffff
                     : b->scale_rule == KARAT_SCALE_EVEN ? 0x400000 >> (wide ? 3 : 1)
                                                         : 0;
  return sub_sat((as_uint(a) + added) >> 23, wide ? 8u : 2u);
}

// The factor for a block's elements (QUANT-6), and in `bits` its scale (QUANT-5).
float scale_block(const karat_block_arguments *b, float m, float g, uint8 *bits) {
  if (b->scales == KARAT_F8_E8M0) {
    const uint code = mx_scale(b, fabs(m));
    *bits = code;
    return widen(KARAT_F8_E8M0, (uint8)(code == 0xff ? code : 254 - code)).s0;
  }
  if (b->scales == KARAT_F8_E4M3) {
    const float s = exact_divide(exact_divide(fabs(m), 6), g);
    *bits = narrow(KARAT_F8_E4M3, limited((float8)(s), 0x1p-6f, 448));
    return exact_divide(exact_divide(1, g), widen(KARAT_F8_E4M3, *bits).s0);
  }
  const float d = b->codes == KARAT_I8 ? exact_divide(fabs(m), 127) : m * -0.125f;
  *bits = narrow(F16, (float8)(d));
  return d == 0.0f ? 0.0f : exact_divide(1, d);
}

// QUANT-6.
uint8 codes_of(int type, float8 quotients) {
  if (type != KARAT_I8 && type != KARAT_Q4) return narrow(type, saturated(type, quotients));
  const float8 numbers = quotients != quotients ? (float8)(0) : quotients;
  if (type == KARAT_Q4) return as_uint8(convert_int8(limited(numbers + 8.5f, 0, 15)));
  const float8 within = limited(numbers, -127, 127);
  const int8 whole = convert_int8(within);
  return as_uint8(whole + convert_int8(2.0f * (within - convert_float8(whole))));
}

// A block to a work item.
__kernel void quantize_blocks(karat_items items, karat_block_arguments b, TENSOR(numbers),
                              TENSOR(codes), TENSOR(scales), TENSOR(tensor_scale)) {
  const long block = item_of(items), first = block * b.vectors * KARAT_LANES;
  if (block >= items.end) return;
  float8 x[MOST_VECTORS];
  for (int i = 0; i < MOST_VECTORS; i++) {
    x[i] = i < b.vectors ? load(TYPED(numbers, b.numbers), first + i * KARAT_LANES, KARAT_LANES)
                         : (float8)(0);
  }
  uint8 scale;
  const float g = tensor_scale_buffer ? *AT(float, tensor_scale) : 1.0f;
  const float factor = scale_block(&b, extreme_of(x), g, &scale);
  put_bits(TYPED(scales, b.scales), block, 1, 1, scale);
  for (int i = 0; i < MOST_VECTORS && i < b.vectors; i++) {
    put_bits(TYPED(codes, b.codes), first + i * KARAT_LANES, 1, KARAT_LANES,
             codes_of(b.codes, x[i] * factor));
  }
}

// QUANT-7, a vector to a work item.
__kernel void dequantize_vectors(karat_items items, karat_block_arguments b, TENSOR(numbers),
                                 TENSOR(codes), TENSOR(scales), TENSOR(tensor_scale)) {
  const long vector = item_of(items), place = vector * KARAT_LANES;
  if (vector >= items.end) return;
  const float scale = load_one(TYPED(scales, b.scales), b.vectors == 2 ? vector / 2 : vector / 4);
  const float g = tensor_scale_buffer ? *AT(float, tensor_scale) : 1.0f;
  store(TYPED(numbers, b.numbers), place, KARAT_LANES,
        load(TYPED(codes, b.codes), place, KARAT_LANES) * scale * g);
}
