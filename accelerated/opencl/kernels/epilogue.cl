// From a product's sums to its outputs: the scales, the bias and the rounding.

// Every kernel for products has these parameters.
#define PRODUCT                                                                        \
  karat_items items, karat_product_arguments p, TENSOR(a), TENSOR(b), TENSOR(output),  \
      TENSOR(bias), TENSOR(row_scales), TENSOR(column_scales), TENSOR(a_block_scales), \
      TENSOR(b_block_scales)

typedef struct {
  tensor output, bias;
  tensor row_scales, column_scales;  // The second are the multipliers of an output of i8.
} destination;

#define DESTINATION                                                                  \
  {                                                                                  \
    TYPED(output, p.out.type), TYPED(bias, p.out.bias_type), TYPED(row_scales, F32), \
        TYPED(column_scales, F32)                                                    \
  }

#define FAR 512  // From here on, every y of PROD-9 gives the same output.

long with_ties_up(long value, int shift) { return (value + (1L << (shift - 1))) >> shift; }

// PROD-9's y, or one that gives the same output.
long requantized(long rounding, int sum, float multiplier) {
  if (rounding == KARAT_ROUNDING_FLOAT || !isfinite(multiplier)) {
    const float y = (float)sum * multiplier;
    if (isnan(y)) return 0;
    return y < -FAR ? -FAR : y > FAR ? FAR : (long)(y + 0x1.8p23f - 0x1.8p23f);
  }
  // The multiplier is a whole number of 24 bits, over 2^shift.
  const int bits = as_int(multiplier), shift = 150 - (bits >> 23 & 0xff);
  if (shift > 56) return 0;
  const long significand = 0x800000 | (bits & 0x7fffff);
  const long product = sum * (bits < 0 ? -significand : significand);
  if (shift <= 0) return product;
  if (shift <= 24 || rounding == KARAT_ROUNDING_SINGLE) return with_ties_up(product, shift);
  const long t = with_ties_up(product, 24);
  return with_ties_up(t - (t < 0), shift - 24);  // Ties away from zero.
}

uint8 requantize(const karat_epilogue *out, uint8 sums, float8 multipliers) {
  for (int i = 0; i < KARAT_LANES; i++, sums = sums.s12345670) {
    const long y = requantized(out->rounding, as_int(sums.s0), multipliers.s0);
    sums.s0 = (uint)clamp(y + out->zero_point, -128L, 127L);
    multipliers = multipliers.s12345670;
  }
  return sums;
}

// The first of some outputs, which are neighbouring columns, or else rows of one image.
typedef struct {
  long batch, row, column;
  int lanes, along_columns;
} output_run;

// Takes the bits of the sums, which are floats or integers.
void put_sums(const karat_product_arguments *p, const destination *to, output_run run, uint8 sums) {
  const karat_epilogue *out = &p->out;
  const long channel = run.batch * out->channels_per_batch + run.column;
  const uint8 bias =
      to->bias.start ? fetch(to->bias, channel, run.along_columns, run.lanes) : (uint8)(0);
  const long step = out->column_scale_pitch;
  const float8 scales =
      to->column_scales.start
          ? as_float8(fetch(to->column_scales, channel * step, run.along_columns * step, run.lanes))
          : (float8)(1);
  uint8 bits;
  if (out->type == KARAT_I32) {  // PROD-3.
    bits = sums + bias;
  } else if (out->type == KARAT_I8) {
    bits = requantize(out, sums + bias, scales);
  } else {  // PROD-4.
    float8 s = p->bytes && p->block_length == 0 ? convert_float8(as_int8(sums)) : as_float8(sums);
    if (to->row_scales.start) s *= load_one(to->row_scales, run.row * out->row_scale_pitch);
    bits = narrow(out->type, s * scales + widen(out->type, bias));
  }

  ulong image = run.row;
  const ulong row = split(&image, out->area);
  const ulong place = run.batch * out->batch_pitch + image * out->image_pitch +
                      row * out->row_pitch + run.column * out->column_pitch;
  put_bits(to->output, place, run.along_columns ? out->column_pitch : out->row_pitch, run.lanes,
           bits);
}
