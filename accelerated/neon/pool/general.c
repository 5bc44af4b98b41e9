// Windows of any shape. These kernels differ in what lies side by side in memory: the lanes, the
// columns of a window, or nothing.
#include "accelerated/neon/pool/sweep.h"

// The channels of NHWC, or a row of NCHW at stride 1: a tap is a plain load.
SPECIALISED void read_adjacent(variant form, windows from, tally *fours) {
  const size_t vector_step = karat_dtype_size(form.dtype) * LANES;
  for (ptrdiff_t y = 0; y < from.rows.count; y++) {
    const char *tap = from.first + y * from.rows.input;
    for (ptrdiff_t x = 0; x < from.columns.count; x++) {
      UNROLLED for (int i = 0; i < from.vectors; i++) {
        take(form, &fours[i], load_four(form.dtype, tap + x * from.columns.input + i * vector_step),
             y * from.rows.place + x * from.columns.place);
      }
    }
  }
}

// Four elements, each at its own offset in bytes.
SPECIALISED float32x4_t gather_four(karat_dtype dtype, const char *from, const ptrdiff_t at[4]) {
  const void *a = from + at[0], *b = from + at[1], *c = from + at[2], *d = from + at[3];
  if (dtype == KARAT_F32)
    return vld1q_lane_f32(d, vld1q_lane_f32(c, vld1q_lane_f32(b, vld1q_dup_f32(a), 1), 2), 3);
  return widen(dtype,
               vld1_lane_u16(d, vld1_lane_u16(c, vld1_lane_u16(b, vld1_dup_u16(a), 1), 2), 3));
}

// Row y from column x on, a lane at a time.
SPECIALISED void gather_row(variant form, windows from, tally *four, ptrdiff_t y, ptrdiff_t x) {
  const char *row = from.first + y * from.rows.input;
  for (; x < from.columns.count; x++) {
    take(form, four, gather_four(form.dtype, row + x * from.columns.input, from.apart->input),
         y * from.rows.place + x * from.columns.place);
  }
}

SPECIALISED void read_gathered(variant form, windows from, tally *four) {
  for (ptrdiff_t y = 0; y < from.rows.count; y++) gather_row(form, from, four, y, 0);
}

// Takes four taps of each window, given as a vector a window, by transposing them.
SPECIALISED void take_block(variant form, tally *four, const float32x4_t block[LANES],
                            int64_t place) {
  const float32x4x2_t even = vzipq_f32(block[0], block[2]), odd = vzipq_f32(block[1], block[3]);
  UNROLLED for (int x = 0; x < LANES; x += 2) {
    const float32x4x2_t columns = vzipq_f32(even.val[x / 2], odd.val[x / 2]);
    take(form, four, columns.val[0], place + x);
    take(form, four, columns.val[1], place + x + 1);
  }
}

SPECIALISED void read_in_order(variant form, windows from, tally *four) {
  const ptrdiff_t size = (ptrdiff_t)karat_dtype_size(form.dtype);
  for (ptrdiff_t y = 0; y < from.rows.count; y++) {
    const char *row = from.first + y * from.rows.input;
    ptrdiff_t x = 0;
    for (; x + LANES <= from.columns.count; x += LANES) {
      float32x4_t block[LANES];
      UNROLLED for (int i = 0; i < LANES; i++) {
        block[i] = load_four(form.dtype, row + from.apart->input[i] + x * size);
      }
      take_block(form, four, block, y * from.rows.place + x);
    }
    gather_row(form, from, four, y, x);
  }
}

SPECIALISED void raise_block(variant form, windows from, const char *taps,
                             float32x4_t block[LANES]) {
  UNROLLED for (int i = 0; i < LANES; i++) {
    block[i] = vmaxq_f32(block[i], load_four(form.dtype, taps + from.apart->input[i]));
  }
}

// A maximum without its index may take taps in any order, and twice. So it transposes only once.
SPECIALISED void read_in_any_order(variant form, windows from, tally *four) {
  const ptrdiff_t size = (ptrdiff_t)karat_dtype_size(form.dtype), last = from.columns.count - LANES;
  float32x4_t block[LANES] = {four->value, four->value, four->value, four->value};
  for (ptrdiff_t y = 0; y < from.rows.count; y++) {
    const char *row = from.first + y * from.rows.input;
    for (ptrdiff_t x = 0; x < last; x += LANES) raise_block(form, from, row + x * size, block);
    raise_block(form, from, row + last * size, block);
  }
  take_block(form, four, block, 0);
}

// Global pooling in NCHW, and other long rows: each load is four columns of one window.
SPECIALISED void read_wide(variant form, windows from, tally *four) {
  if (form.kind == MAXIMUM) {
    read_in_any_order(form, from, four);
  } else {
    read_in_order(form, from, four);
  }
}

void karat_neon_pool_adjacent(const sheet *outputs) {
  sweep(outputs, read_adjacent, MOST_VECTORS, true);
}
void karat_neon_pool_wide(const sheet *outputs) { sweep(outputs, read_wide, 1, false); }
void karat_neon_pool_gathered(const sheet *outputs) { sweep(outputs, read_gathered, 1, false); }
